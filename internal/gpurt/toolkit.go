package gpurt

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/toolkit"
	"github.com/gpurepl/gpurepl/internal/toolkit/nvvm"
)

func (d *Device) toolkitTarget() toolkit.Target {
	version, _ := d.drv.DriverGetVersion() // it succeeded when the driver was opened
	return toolkit.Target{SM: d.limits.sm, Driver: version}
}

// CompileCUDA compiles CUDA C for the current device with NVRTC, and loads it.
func (rt *Runtime) CompileCUDA(filename, src string, options []string) (*Module, error) {
	const op = "CompileCUDA"
	c, err := rt.context(op)
	if err != nil {
		return nil, err
	}
	defer rt.timers.pause()()
	source := toolkit.Source{Filename: filename, Text: src, Options: slices.Concat(options, c.dev.kind.cudaOptions())}
	target := c.dev.toolkitTarget()
	text, log, err := source.PTX(target)
	if err != nil {
		return nil, refused(op, err)
	}
	text, clash := target.Fit(text)
	p := piece{name: filepath.Base(filename) + " as PTX", kind: driver.CU_JIT_INPUT_PTX, data: []byte(text)}
	m, err := (&Module{rt: rt, pieces: []piece{p}, log: log}).load(op)
	if clash == nil || driver.CodeOf(err) != driver.CUDA_ERROR_INVALID_PTX {
		return m, err
	}
	// The code needs more than the driver's compiler knows. The driver may still run what the toolkit makes of it.
	if cubin, cubinErr := source.Cubin(target); cubinErr == nil {
		machineCode := piece{name: filepath.Base(filename), kind: driver.CU_JIT_INPUT_CUBIN, data: cubin}
		if m, err := (&Module{rt: rt, pieces: []piece{machineCode}, twin: p.data, log: log}).load(op); err == nil {
			return m, nil
		}
	}
	return nil, refused(op, fmt.Errorf("%w\n%w", clash, withoutCall(err)))
}

// nvidiaMath returns a piece that defines the named functions of NVIDIA's math library.
func (d *Device) nvidiaMath(names []string) (piece, error) {
	text, err := nvvm.PTX(names, d.limits.sm)
	text, clash := d.toolkitTarget().Fit(text)
	p := piece{name: "libdevice", kind: driver.CU_JIT_INPUT_PTX, data: []byte(text)}
	if clash != nil {
		p.name = fmt.Sprintf("libdevice (%v)", clash) // for the linker's errors
	}
	return p, err
}
