package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/libcuda"
	"github.com/gpurepl/gpurepl/internal/driver/platform"
	"github.com/gpurepl/gpurepl/internal/toolkit"
	"github.com/gpurepl/gpurepl/stdlib/hsa"
	"github.com/gpurepl/gpurepl/stdlib/hsa/rt"
)

// settings lists the environment variables that change what is found.
var settings = []string{
	"GPUREPL_DEVICE", "GPUREPL_SIM_DEVICES", "CUDA_VISIBLE_DEVICES",
	"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "LD_LIBRARY_PATH",
}

type diagnosis struct{ strings.Builder }

func (d *diagnosis) section(title string) { fmt.Fprintf(&d.Builder, "\n%s\n", title) }

func (d *diagnosis) line(label, format string, args ...any) {
	fmt.Fprintf(&d.Builder, "  %-10s %s\n", label, fmt.Sprintf(format, args...))
}

// Diagnose says what was found, where it looked, and what to do about what is missing.
// It runs a small kernel on each device.
func Diagnose() string {
	var d diagnosis
	fmt.Fprintf(&d.Builder, "gpurepl on %s/%s\n", runtime.GOOS, runtime.GOARCH)
	for _, name := range settings {
		if value, ok := os.LookupEnv(name); ok {
			d.line("set", "%s=%s", name, value)
		}
	}
	devices, _, err := Devices()
	if err != nil { // the environment is wrong, but the machine can still be looked at
		devices, _, _ = list(platform.Options{Device: "auto", SimDevices: 1})
	}
	d.driver(devices)
	d.simulator(devices)
	d.toolkit(devices)
	d.hsa()
	d.verdict(devices, err)
	return d.String()
}

func (d *diagnosis) driver(devices []Device) {
	d.section("NVIDIA driver (needed to run on a GPU)")
	lib, err := libcuda.Open()
	if why, ok := errors.AsType[*driver.UnavailableError](err); ok {
		d.line("missing", "%s", why.Reason)
		if places := libcuda.Places(); places != nil {
			d.line("looked for", "%s", strings.Join(places, ", "))
		}
		d.line("to do", "%s", why.Advice)
		return
	}
	version, _ := lib.DriverGetVersion() // it succeeded when the driver was opened
	d.line("found", "%s, which supports CUDA %s", lib.Path(), driver.Release(version))
	for _, gpu := range devices {
		if gpu.Kind == "cuda" {
			d.line("found", "%s: %s, %s", gpu.ID, gpu.Name, gpu.size())
			d.trial(gpu)
		}
	}
}

func (d *diagnosis) simulator(devices []Device) {
	d.section("Simulator (built in)")
	for _, device := range devices {
		if device.Kind == "sim" {
			d.trial(device)
		}
	}
}

// remedies says what to do about the failures of a trial that have a usual cause.
var remedies = map[driver.Result]string{
	driver.CUDA_ERROR_JIT_COMPILER_NOT_FOUND:   "install the driver's PTX compiler, libnvidia-ptxjitcompiler",
	driver.CUDA_ERROR_JIT_COMPILATION_DISABLED: "unset CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT",
	driver.CUDA_ERROR_OUT_OF_MEMORY:            "see with nvidia-smi which processes hold the GPU's memory",
	driver.CUDA_ERROR_DEVICE_UNAVAILABLE:       "see with nvidia-smi whether another process holds the GPU in exclusive mode",
}

func (d *diagnosis) trial(device Device) {
	if device.failure == nil {
		d.line("works", "a kernel ran on %s", device.ID)
		return
	}
	d.line("failed", "a kernel did not run on %s: %v", device.ID, device.failure)
	if remedy := remedies[driver.CodeOf(device.failure)]; remedy != "" {
		d.line("to do", "%s", remedy)
	}
}

func (d *diagnosis) toolkit(devices []Device) {
	d.section("CUDA toolkit (optional: only CUDA C and --libdevice=nvidia use it)")
	var absent *toolkit.NotFoundError
	part := func(name, where string, err error) {
		if missing, ok := errors.AsType[*toolkit.NotFoundError](err); ok {
			d.line("missing", "%s", name)
			absent = cmp.Or(absent, missing)
		} else if err != nil {
			d.line("failed", "%v", err)
		} else {
			d.line("found", "%s: %s", name, where)
		}
	}
	path, release, err := toolkit.NVRTC()
	part(strings.TrimSpace("NVRTC "+release), path, err)
	nvvm, err := toolkit.OpenNVVM()
	if err == nil {
		path = nvvm.Path
	}
	part("libNVVM", path, err)
	path, err = toolkit.Libdevice()
	part("libdevice", path, err)
	for _, device := range devices {
		if clash := device.target.Clash(); device.Kind == "cuda" && clash != nil {
			d.line("clash", "on %s, %v", device.ID, clash)
		}
	}
	if absent != nil {
		d.line("looked in", "%s", strings.Join(absent.Looked, ", "))
		d.line("to do", "if you want these, install the CUDA toolkit or set CUDA_HOME to where it is")
	}
}

func (d *diagnosis) hsa() {
	d.section("HSA runtime (optional: only package hsa uses it)")
	if path, err := rt.Library(); err == nil {
		d.line("found", "%s", path)
	}
	agents, err := hsa.Agents()
	if err != nil {
		d.line("missing", "%v", err)
	}
	for i, a := range agents {
		d.line("found", "hsa:%d: %v", i, a)
	}
}

func (d *diagnosis) verdict(devices []Device, err error) {
	i := slices.IndexFunc(devices, func(device Device) bool { return device.Default })
	switch {
	case err != nil:
	case i < 0:
		err = errors.New("GPUREPL_DEVICE names a device that is not available")
	case devices[i].failure != nil:
		err = fmt.Errorf("%s does not work", devices[i].ID)
	default:
		d.section(fmt.Sprintf("Kernels will run on %s (%s).", devices[i].ID, devices[i].Name))
		return
	}
	d.section(fmt.Sprintf("Kernels will not run without --device: %v.", err))
}
