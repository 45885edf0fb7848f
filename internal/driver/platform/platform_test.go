package platform

import (
	"errors"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/simdriver"
)

func TestBadNames(t *testing.T) {
	for _, name := range []string{"gpu", "cuda:", "cuda:-1", "cuda:x", "sim:0", "auto:1", "cuda:99999999999", " sim"} {
		if _, err := New(Options{Device: name}); err == nil || !strings.Contains(err.Error(), `"`+name+`"`) {
			t.Errorf("%q: got %v", name, err)
		}
	}
	for variable, value := range map[string]string{"GPUREPL_DEVICE": "tpu", "GPUREPL_SIM_DEVICES": "1000000"} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, value)
			if _, _, err := build(Options{}).Default(); err == nil || !strings.Contains(err.Error(), variable) {
				t.Errorf("got %v", err)
			}
		})
	}
}

// gpus stands for NVIDIA's driver, with GPUs of these major versions, or with these troubles.
type gpus struct {
	driver.Driver
	majors []int
}

const busy, noCompiler = -1, -2

func newGPUs(majors ...int) *gpus {
	return &gpus{simdriver.New(simdriver.Options{Devices: len(majors)}), majors}
}

func (g *gpus) DeviceComputeCapability(dev driver.Device) (int, int, error) {
	if major := g.majors[dev]; major > 0 {
		return major, 1, nil
	}
	return 9, 0, nil
}

func (g *gpus) DevicePrimaryCtxRetain(dev driver.Device) (driver.Context, error) {
	if g.majors[dev] == busy {
		return 0, errors.New("busy")
	}
	return g.Driver.DevicePrimaryCtxRetain(dev)
}

func (g *gpus) ModuleLoadDataEx(
	ctx driver.Context, image []byte, o driver.JITOptions,
) (driver.Module, driver.JITLog, error) {
	if dev, _ := g.CtxGetDevice(ctx); g.majors[dev] == noCompiler {
		return 0, driver.JITLog{}, errors.New("no compiler")
	}
	return g.Driver.ModuleLoadDataEx(ctx, image, o)
}

func (g *gpus) started(dev driver.Device) bool {
	_, active, _ := g.DevicePrimaryCtxGetState(dev)
	return active
}

// Package gpu takes the trial's context over. Package cu must find the device as a C program would.
func TestTheTrialLeavesNoHold(t *testing.T) {
	for _, next := range []func(*Platform, *gpus){
		func(p *Platform, g *gpus) {
			ctx, _ := g.DevicePrimaryCtxRetain(1)
			p.SetCurrent(g, ctx)
			_ = g.DevicePrimaryCtxRelease(1)
		},
		func(p *Platform, _ *gpus) { _, _, _ = p.Current() },
		func(p *Platform, _ *gpus) { p.Close() },
	} {
		p, g := build(Options{Device: "auto"}), newGPUs(noCompiler, 9)
		_, _ = p.cuda.get(func() (driver.Driver, error) { return g, nil })
		if _, _, _ = p.Default(); g.started(0) || !g.started(1) {
			t.Errorf("after the choice, the GPUs are started: %v, %v", g.started(0), g.started(1))
		}
		if next(p, g); g.started(1) {
			t.Error("the context is still held")
		}
	}
}

func TestChoice(t *testing.T) {
	const simulator, refused = -1, -2
	for _, c := range []struct {
		device string
		majors []int
		want   int
		words  string // of the error, or else of all that is printed
	}{
		{"auto", []int{9}, 0, ""},
		{"auto", []int{6, 8}, 1, ""},
		{"auto", []int{6}, simulator, "gpurepl: using the simulator: the GPU is sm_61, and sm_70 or later is needed\n"},
		{"auto", []int{busy, noCompiler, 9}, 2, ""},
		{"auto", []int{busy}, simulator, "gpurepl: using the simulator: busy\n"},
		{"auto", []int{
			busy, noCompiler,
		}, simulator, "gpurepl: using the simulator: cuda:0: busy; cuda:1: no compiler\n"},
		{"auto", nil, simulator, "gpurepl: using the simulator: no driver\n"},
		{"sim", []int{9}, simulator, ""},
		{"cuda:1", []int{9, 9}, 1, ""},
		{"cuda:2", []int{9, 9}, refused, "device cuda:2 is not available: the last GPU is cuda:1; see gpurepl doctor"},
		{"cuda", nil, refused, "device cuda:0 is not available: no driver; see gpurepl doctor"},
	} {
		var stderr strings.Builder
		p := build(Options{Device: c.device, Stderr: &stderr})
		if p.sim.peek() != nil || p.cuda.peek() != nil {
			t.Error("a driver was opened before it was needed")
		}
		_, _ = p.cuda.get(func() (driver.Driver, error) {
			if c.majors == nil {
				return nil, errors.New("no driver")
			}
			return newGPUs(c.majors...), nil
		})
		_, _, _ = p.Default() // the line is printed once
		d, dev, err := p.Default()
		got, words := int(dev), stderr.String()
		if _, ok := d.(*simdriver.Driver); ok && dev == 0 {
			got = simulator
		} else if err != nil {
			got, words = refused, words+err.Error()
		}
		if got != c.want || words != c.words {
			t.Errorf("%s with %v: got %d, %q; want %d, %q", c.device, c.majors, got, words, c.want, c.words)
		}
	}
}
