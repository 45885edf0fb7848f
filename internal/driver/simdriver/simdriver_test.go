package simdriver_test

// Package cu tests what the simulator has in common with a GPU. Here is what only it has.

import (
	"errors"
	"slices"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/simdriver"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

var one = [3]int{1, 1, 1}

func must[T any](v T, err error) T { return drivertest.Must(v, err) }

type rig struct {
	*simdriver.Driver
	t     *testing.T
	ctx   driver.Context
	add   driver.Function
	word  driver.DevicePtr // zero at first
	kinds []report.Kind    // of what OnReport was given
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t}
	r.Driver = simdriver.New(simdriver.Options{Memory: 1 << 20, OnReport: func(found *report.Report) {
		r.kinds = append(r.kinds, found.Kind)
	}})
	t.Cleanup(r.Close)
	r.ctx = must(r.DevicePrimaryCtxRetain(0))
	r.add, r.word = drivertest.Kernel(t, r, r.ctx, "add"), must(r.MemAlloc(r.ctx, 4))
	r.ok(r.MemsetD8(r.ctx, r.word, 0, 4), r.CtxSynchronize(r.ctx))
	return r
}

func (r *rig) ok(errs ...error) {
	r.t.Helper()
	if err := errors.Join(errs...); err != nil {
		r.t.Fatal(err)
	}
}

// increment adds one to the word at p.
func (r *rig) increment(d *simdriver.Driver, stream driver.Stream, p driver.DevicePtr) error {
	return d.LaunchKernel(r.ctx, r.add, one, one, 0, stream, drivertest.Params(p, 1, 1))
}

func (r *rig) wantWord(want byte) {
	r.t.Helper()
	got := make([]byte, 4)
	if r.ok(r.MemcpyDtoH(r.ctx, got, r.word)); got[0] != want {
		r.t.Errorf("the word is %d, want %d", got[0], want)
	}
}

func TestADescribedFaultGoesToItsCallerAlone(t *testing.T) {
	r := newRig(t)
	var fault error
	d := r.Described(report.Call{Name: "overrun", Pos: "main.go:3:4"}, func(_ report.Result, err error) { fault = err })
	r.ok(r.increment(d, 0, r.word+4), r.increment(r.Driver, 0, r.word))
	r.wantWord(1)
	if got, ok := errors.AsType[*report.Report](fault); !ok || got.Kind != report.OutOfBounds ||
		got.Kernel != "overrun" || got.Pos != "main.go:3:4" {
		t.Errorf("got %v", fault)
	}
}

func TestRecoverKeepsMemoryAndDropsWhatFollowedTheFault(t *testing.T) {
	r := newRig(t)
	r.ok(r.increment(r.Driver, 0, r.word), r.increment(r.Driver, 0, r.word+4))
	_ = r.increment(r.Driver, 0, r.word) // refused, or dropped later
	err := r.CtxSynchronize(r.ctx)
	if _, ok := errors.AsType[*report.Report](err); !ok || !driver.Fatal(err) {
		t.Errorf("got %v", err)
	}
	r.Recover()
	r.wantWord(1)
}

func TestCancelStopsRunningAndQueuedKernels(t *testing.T) {
	r := newRig(t)
	var faults []error
	d := r.Described(report.Call{}, func(_ report.Result, err error) { faults = append(faults, err) })
	flag := must(r.MemHostGetDevicePointer(r.ctx, must(r.MemHostAlloc(r.ctx, 4, 0)), 0))
	r.ok(d.LaunchKernel(r.ctx, drivertest.Kernel(t, r, r.ctx, "spin"), one, one, 0, 0, drivertest.Params(flag)),
		r.increment(d, 0, r.word))
	r.Cancel()
	r.ok(r.increment(d, 0, r.word))
	r.wantWord(1)
	if !slices.EqualFunc(faults, []error{simdriver.ErrCancelled, simdriver.ErrCancelled, nil}, errors.Is) {
		t.Errorf("got %v", faults)
	}
}

func TestStreamsRaceUnlessSomethingOrdersThem(t *testing.T) {
	for name, order := range map[string]func(r *rig, first, second driver.Stream){
		"nothing": nil,
		"an event": func(r *rig, first, second driver.Stream) {
			e := must(r.EventCreate(r.ctx, 0))
			r.ok(r.EventRecord(r.ctx, e, first), r.StreamWaitEvent(r.ctx, second, e, 0))
		},
		"the default stream": func(r *rig, _, _ driver.Stream) {
			r.ok(r.MemsetD8(r.ctx, must(r.MemAlloc(r.ctx, 1)), 0, 1))
		},
		"a wait for the stream": func(r *rig, first, _ driver.Stream) { r.ok(r.StreamSynchronize(r.ctx, first)) },
		"a wait for all": func(r *rig, first, _ driver.Stream) {
			r.ok(r.StreamDestroy(r.ctx, first), r.CtxSynchronize(r.ctx))
		},
	} {
		r := newRig(t)
		first, second := must(r.StreamCreate(r.ctx, 0)), must(r.StreamCreate(r.ctx, 0))
		r.ok(r.increment(r.Driver, first, r.word))
		if order != nil {
			order(r, first, second)
		}
		r.ok(r.increment(r.Driver, second, r.word))
		r.wantWord(2)
		if raced := slices.Contains(r.kinds, report.DataRace); raced != (order == nil) {
			t.Errorf("ordered by %s: got %v", name, r.kinds)
		}
	}
}

func TestMemoryIsCounted(t *testing.T) {
	r := newRig(t)
	other := must(r.CtxCreate(0, 0))
	must(r.MemAlloc(other, 1<<20-4))
	if _, err := r.MemAlloc(r.ctx, 1); driver.CodeOf(err) != driver.CUDA_ERROR_OUT_OF_MEMORY {
		t.Errorf("a full device gave %v", err)
	}
	r.ok(r.CtxDestroy(other), r.MemFree(r.ctx, r.word))
	if free, total, err := r.MemGetInfo(r.ctx); free != total || err != nil {
		t.Errorf("%d of %d bytes are free: %v", free, total, err)
	}
}

func FuzzLoad(f *testing.F) {
	d := simdriver.New(simdriver.Options{})
	ctx := must(d.DevicePrimaryCtxRetain(0))
	link := must(d.LinkCreate(ctx, nil))
	must(d.LinkAddData(ctx, link, driver.CU_JIT_INPUT_PTX, drivertest.Kernels, "kernels.ptx", nil))
	image, _, err := d.LinkComplete(ctx, link)
	for _, seed := range [][]byte{must(image, err), image[:len(image)/2], drivertest.Kernels} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, image []byte) {
		module, _, err := d.ModuleLoadDataEx(ctx, image, nil)
		if err == nil {
			err = d.ModuleUnload(ctx, module)
		}
		if code := driver.CodeOf(err); driver.Fatal(err) || code == driver.CUDA_ERROR_UNKNOWN ||
			code == driver.CUDA_ERROR_INVALID_HANDLE {
			t.Error(err)
		}
	})
}
