package gpurt

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/gpurepl/gpurepl/internal/compiler"
	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// Codes returns the variants of a Go kernel's present definition that have been loaded,
// oldest first, or else its general code.
func (k *Kernel) Codes() (ran []*kernel.Code, general *kernel.Code, err error) {
	if k.must("PTX").entry != nil {
		return nil, nil, errors.New(k.name + " is not written in Go")
	}
	p, _, err := k.resolve()
	if err != nil {
		return nil, nil, err
	}
	p.mu.Lock()
	for _, u := range *p.units.Load() {
		if u.current() {
			ran = append(ran, u.ran...)
		}
	}
	p.mu.Unlock()
	if len(ran) == 0 {
		general, err = k.generalCode()
	}
	return ran, general, err
}

func (k *Kernel) generalCode() (*kernel.Code, error) {
	u, err := k.general(frontend.Launch)
	if err != nil {
		return nil, err
	}
	d, err := k.rt.device()
	if err != nil {
		return nil, err
	}
	return u.General(compiler.Target{SM: d.limits.sm})
}

// A KernelTime is the device time of the launches of one kernel.
type KernelTime struct {
	Kernel   string
	Launches int
	Time     time.Duration
}

// A stopwatch puts a pair of events around each launch.
type stopwatch struct {
	mu     sync.Mutex
	laps   []lap
	totals []KernelTime
}

type lap struct {
	kernel     string
	start, end *Event
}

// TimeLaunches runs f and times each of its launches. It raises no fault, and leaves out
// the launches of a context that was lost.
func (rt *Runtime) TimeLaunches(f func()) []KernelTime {
	w := new(stopwatch)
	defer rt.stopwatch.Store(rt.stopwatch.Swap(w))
	f()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.total()
	return w.totals
}

// A timedDriver is a view of a driver that times the launches of one kernel.
type timedDriver struct {
	driver.Driver
	watch  *stopwatch
	ctx    *context
	kernel string
}

// timed returns drv, or while launches are being timed a view of it.
func (c *context) timed(drv driver.Driver, kernel string) driver.Driver {
	if w := c.rt.stopwatch.Load(); w != nil {
		return timedDriver{drv, w, c, kernel}
	}
	return drv
}

func (t timedDriver) LaunchKernel(
	ctx driver.Context, f driver.Function, grid, block [3]int, shared int, stream driver.Stream, params []byte,
) error {
	return t.lap(stream, func() error { return t.Driver.LaunchKernel(ctx, f, grid, block, shared, stream, params) })
}

func (t timedDriver) GraphLaunch(ctx driver.Context, exec driver.GraphExec, stream driver.Stream) error {
	return t.lap(stream, func() error { return t.Driver.GraphLaunch(ctx, exec, stream) })
}

func (t timedDriver) lap(stream driver.Stream, launch func() error) error {
	const maxLaps = 1024
	w, ctx := t.watch, t.ctx.handle
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.laps) == maxLaps {
		w.total()
	}
	start, startErr := t.ctx.newEvent()
	end, endErr := t.ctx.newEvent()
	if err := cmp.Or(startErr, endErr); err != nil {
		return err
	}
	if err := t.EventRecord(ctx, start.handle, stream); err != nil {
		return err
	}
	if err := launch(); err != nil {
		return err
	}
	// The launch is queued, so a failure from here on is for the next wait to report.
	if t.EventRecord(ctx, end.handle, stream) == nil {
		w.laps = append(w.laps, lap{t.kernel, start, end})
	}
	return nil
}

// total waits for the laps and adds them up.
func (w *stopwatch) total() {
	for _, l := range w.laps {
		c := l.end.ctx
		if c.lost.Load() != nil || c.drv.EventSynchronize(c.handle, l.end.handle) != nil {
			continue
		}
		elapsed, err := l.end.since(l.start)
		if cmp.Or(err, c.destroy(l.start.resource), c.destroy(l.end.resource)) != nil {
			continue
		}
		i := slices.IndexFunc(w.totals, func(t KernelTime) bool { return t.Kernel == l.kernel })
		if i < 0 {
			i, w.totals = len(w.totals), append(w.totals, KernelTime{Kernel: l.kernel})
		}
		w.totals[i].Launches++
		w.totals[i].Time += elapsed
	}
	w.laps = nil
}
