// Package doctor looks at the machine, for gpurepl devices and gpurepl doctor:
//
//	platform, toolkit, hsa -> (this package) -> a list, JSON or a diagnosis
package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/platform"
	"github.com/gpurepl/gpurepl/internal/toolkit"
	"github.com/gpurepl/gpurepl/stdlib/hsa"
	"github.com/gpurepl/gpurepl/stdlib/hsa/rt"
)

// A Device is one entry of gpurepl devices. Programs depend on its JSON form.
type Device struct {
	ID           string `json:"id"`   // for the kinds cuda and sim, a value of --device
	Kind         string `json:"kind"` // "cuda", "sim" or "hsa"
	Name         string `json:"name"`
	Architecture string `json:"architecture,omitempty"`
	Processors   int    `json:"processors"` // multiprocessors, or compute units
	MemoryBytes  int    `json:"memoryBytes,omitempty"`
	Default      bool   `json:"default"`           // what a script gets without --device
	Problem      string `json:"problem,omitempty"` // why it cannot be used

	failure error // that problem
	target  toolkit.Target
}

// Devices lists the GPUs, the simulator and the HSA agents. Each note says why some are missing.
// It runs a small kernel on each of the first two kinds.
func Devices() (devices []Device, notes []string, err error) { return list(platform.Options{}) }

func list(options platform.Options) (devices []Device, notes []string, err error) {
	options.Stderr = io.Discard
	p, err := platform.New(options)
	if err != nil {
		return nil, nil, err
	}
	defer p.Close()
	chosen, ordinal, _ := p.Default() // if GPUREPL_DEVICE names a missing one, none is the default

	if d, err := p.CUDA(); err != nil {
		notes = append(notes, "no NVIDIA GPU: "+err.Error()+"; see gpurepl doctor")
	} else {
		devices = gpus(d)
		if d == chosen {
			devices[ordinal].Default = true
		}
	}
	d, err := p.Sim()
	if err != nil {
		return nil, nil, err
	}
	sim := describe(d, 0)
	sim.ID, sim.Kind, sim.Default = "sim", "sim", d == chosen
	devices = append(devices, sim)

	agents, err := hsa.Agents()
	if err != nil && !errors.Is(err, rt.ErrNoRuntime) {
		notes = append(notes, "no HSA agent: "+err.Error())
	}
	for i, a := range agents {
		devices = append(devices, Device{
			ID: fmt.Sprint("hsa:", i), Kind: "hsa", Name: cmp.Or(a.Product, a.Name),
			Architecture: cmp.Or(a.ISA, a.Kind), Processors: a.ComputeUnits,
		})
	}
	return devices, notes, nil
}

func gpus(d driver.Driver) (list []Device) {
	count, _ := d.DeviceGetCount() // it succeeded when the driver was opened
	for ordinal := range count {
		list = append(list, describe(d, driver.Device(ordinal)))
	}
	return list
}

func describe(d driver.Driver, dev driver.Device) Device {
	name, nameErr := d.DeviceGetName(dev)
	major, minor, archErr := d.DeviceComputeCapability(dev)
	processors, countErr := d.DeviceGetAttribute(driver.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, dev)
	memory, memoryErr := d.DeviceTotalMem(dev)
	device := Device{
		ID: fmt.Sprint("cuda:", dev), Kind: "cuda", Name: name,
		Architecture: fmt.Sprintf("sm_%d%d", major, minor), Processors: processors, MemoryBytes: memory,
	}
	version, _ := d.DriverGetVersion() // it succeeded when the driver was opened
	device.target = toolkit.Target{SM: 10*major + minor, Driver: version}
	if device.failure = cmp.Or(nameErr, archErr, countErr, memoryErr, platform.Trial(d, dev)); device.failure != nil {
		device.Problem = device.failure.Error()
	}
	return device
}

// Table formats devices, one a line, with a star before the default.
func Table(devices []Device) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, d := range devices {
		mark := " "
		if d.Default {
			mark = "*"
		}
		_, _ = fmt.Fprintf(w, "%s %s\t%s\t%s\n", mark, d.ID, d.Name, d.details())
	}
	_ = w.Flush() // a Builder does not fail
	return text.String()
}

func (d Device) details() string {
	if d.Kind == "hsa" {
		return fmt.Sprintf("%s, %d compute units; for package hsa", d.Architecture, d.Processors)
	}
	if d.Problem != "" {
		return d.size() + "; not usable: " + d.Problem
	}
	return d.size()
}

func (d Device) size() string {
	return fmt.Sprintf("%s, %d multiprocessors, %.1f GiB", d.Architecture, d.Processors, float64(d.MemoryBytes)/(1<<30))
}
