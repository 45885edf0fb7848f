package gpurt

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/simdriver"
	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
	"github.com/gpurepl/gpurepl/internal/gpurt/pool"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// An Observer watches the program's launches on the simulator.
type Observer struct {
	// Prepare may ask for more from a launch, such as a profile or a budget.
	Prepare func(*report.Call)
	// Done gets each launch's outcome, before any wait for it returns. It runs on the
	// simulator's goroutine, and must not use the device.
	Done func(report.Call, report.Result, error)
	// Quiet keeps the launches' reports off stderr and out of Reported.
	Quiet bool

	debugging *Debugging
}

type observers struct {
	mu   sync.Mutex
	list atomic.Pointer[[]*Observer]
}

func (o *observers) all() []*Observer {
	if list := o.list.Load(); list != nil {
		return *list
	}
	return nil
}

func (o *observers) any() bool { return len(o.all()) > 0 }

// Observe adds an observer for the launches made until stop is called. Meanwhile Go kernels
// are compiled as for the checkers.
func (rt *Runtime) Observe(observer Observer) (stop func()) {
	update := func(change func([]*Observer) []*Observer) {
		rt.observers.mu.Lock()
		defer rt.observers.mu.Unlock()
		list := change(slices.Clone(rt.observers.all()))
		rt.observers.list.Store(&list)
	}
	update(func(list []*Observer) []*Observer { return append(list, &observer) })
	return func() {
		update(func(list []*Observer) []*Observer {
			return slices.DeleteFunc(list, func(o *Observer) bool { return o == &observer })
		})
	}
}

// simulator is the deviceKind of the simulator's devices.
type simulator struct{ *simdriver.Driver }

func (simulator) label(ordinal int) string {
	if ordinal == 0 {
		return "sim"
	}
	return fmt.Sprintf("sim:%d", ordinal)
}

func (s simulator) equip(c *context) {
	const idle = 64 << 20 // it is the host's memory, and is never reused
	c.chores = s.Unseen()
	c.pool = pool.New(c.chores, c.handle, idle, true)
}

func (s simulator) revive() bool {
	s.Recover()
	return true
}

func (simulator) starting()                    {}
func (simulator) stagesCopies() bool           { return false }
func (simulator) crashesAnonymously() bool     { return false }
func (simulator) helperThreads(int) int        { return 1 << 12 }                          // it is quicker with few
func (simulator) cudaOptions() []string        { return []string{"--generate-line-info"} } // for the checkers' reports
func (s simulator) retire(p driver.DevicePtr)  { s.Retire(p) }
func (s simulator) recordTimeline()            { s.RecordTimeline() }
func (s simulator) timeline() *report.Timeline { return s.Timeline() }

func (a *Array) describe(name string) report.Array {
	return report.Array{Name: name, Addr: uint64(a.ptr), Len: a.n, ElemSize: a.elem.size, Part: partOf(a.elem.typ)}
}

func (s simulator) forCopy(c *context, op string, arrays []*Array) driver.Driver {
	call := report.Call{Name: op, Pos: site{pos: c.rt.host.Caller()}.String()}
	for _, a := range arrays {
		call.Arrays = append(call.Arrays, a.describe("array"))
	}
	try := c.rt.tries.current()
	return s.Described(call, func(result report.Result, err error) {
		c.rt.outbox.addReports(try, &result)
		if err != nil {
			c.rt.outbox.addFault(try, gpu.Fault(fmt.Errorf("%s: gpu: %s: %w", call.Pos, op, err)))
		}
	})
}

func (s simulator) forLaunch(j *job, c *context, fn *function) (driver.Driver, *error) {
	call := report.Call{Name: fn.name, Pos: j.site.String(), Indexed: fn.indexed}
	for _, a := range j.arrays {
		array := a.describe(a.name)
		array.ReadOnly = !a.written && !fn.image.foreign
		call.Arrays = append(call.Arrays, array)
	}
	call.Arrays = append(call.Arrays, j.describeHosts(fn.image.foreign)...)
	if fn.code != nil {
		for _, v := range fn.code.Shared {
			call.Shared = append(call.Shared, describeShared(v.Symbol, v.Name, v.Type))
		}
	}
	var watching []*Observer
	if !fn.builtIn {
		watching = c.rt.observers.all()
	}
	for _, o := range watching {
		if o.Prepare != nil {
			o.Prepare(&call)
		}
		if o.debugging != nil {
			call.Debugger = o.debugging.Watch(fn.code)
		}
	}
	failure, try := new(error), c.rt.tries.current()
	return s.Described(call, func(result report.Result, err error) {
		if !slices.ContainsFunc(watching, func(o *Observer) bool { return o.Quiet }) {
			c.rt.outbox.addReports(try, &result)
		}
		for _, o := range watching {
			if o.Done != nil {
				o.Done(call, result, err)
			}
		}
		if *failure = err; errors.Is(err, simdriver.ErrCancelled) {
			*failure = fmt.Errorf("kernel %s (launched at %s) was %w", call.Name, call.Pos, errInterrupted)
		}
	}), failure
}

func partOf(t types.Type) report.Part {
	if t == nil {
		return nil
	}
	return func(offset int) string { return value.PartAt(t, offset) }
}

func describeShared(symbol, name string, t types.Type) report.Shared {
	shared := report.Shared{Symbol: symbol, Name: name}
	for {
		switch u := t.Underlying().(type) {
		case *types.Slice:
			shared.Dims, t = append(shared.Dims, 0), u.Elem()
		case *types.Array:
			shared.Dims, t = append(shared.Dims, int(u.Len())), u.Elem()
		default:
			shared.ElemSize, shared.Part = value.Size(t), partOf(t)
			return shared
		}
	}
}
