// Package simdriver is driver.Driver over the PTX simulator:
//
//	driver.Driver -> (this package: contexts, streams, events, modules, memory) -> sim
//
// Work is asynchronous, as on a GPU, but all of it goes through one queue in the order of issue.
// That order is legal for every use of streams and the same in every run. The engine finds
// races between streams from what orders them, not from what happened to overlap.
package simdriver

import (
	"cmp"
	"io"
	"math/rand/v2"
	"sync"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/hostmem"
	"github.com/gpurepl/gpurepl/internal/sim"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// Options configures a simulator. The zero value gives one device with the checkers on.
type Options struct {
	Devices        int
	Memory         int // bytes on each device
	NoCheck        bool
	Stdout, Stderr io.Writer // for PTX that prints or asserts
	// OnReport is given the races and uninitialized reads of work that is not Described.
	OnReport func(*report.Report)
}

const defaultMemory = 8 << 30

// A Driver is a set of simulated devices.
type Driver struct {
	*machine
	call    report.Call
	done    func(report.Result, error)
	unseen  bool
	dryRun  bool // launches, copies and fills are checked, and not queued
	inGraph bool // the calls are the steps of one, so their faults are left for the next
}

var _ driver.Driver = (*Driver)(nil)

// A machine is the state that a Driver shares with its views.
type machine struct {
	options Options
	engine  *sim.Machine

	mu          sync.Mutex // guards all below, and every object; waits release it
	queue       queue
	fault       *driver.Error // sticky
	faultMet    bool          // some call has returned it
	devices     []*device
	objects     map[uintptr]any // by handle
	lastHandle  uintptr
	allocations map[uint64]*allocation // by device address
	pinned      hostmem.Ranges[*allocation]
	pinnedBytes int
}

// New returns a simulator. It takes no memory or goroutine until it is given work.
func New(o Options) *Driver {
	o.Devices, o.Memory = max(o.Devices, 1), cmp.Or(o.Memory, defaultMemory)
	m := &machine{
		options:     o,
		engine:      sim.New(sim.Options{NoCheck: o.NoCheck, Stdout: o.Stdout, Stderr: o.Stderr}),
		objects:     map[uintptr]any{},
		allocations: map[uint64]*allocation{},
		// A handle of one simulator should mean nothing to another.
		lastHandle: uintptr(1+rand.N(1<<20)) << 32,
	}
	m.queue.init(&m.mu)
	for i := range o.Devices {
		m.devices = append(m.devices, &device{ordinal: driver.Device(i)})
	}
	return &Driver{machine: m}
}

// Described returns a view of d whose launches, copies and fills carry a description.
// Each, unless it is refused, ends with a call of done, before any wait for it returns.
// A fault goes to done alone and leaves the devices usable. Done must not wait for the driver.
func (d *Driver) Described(call report.Call, done func(report.Result, error)) *Driver {
	return &Driver{machine: d.machine, call: call, done: done}
}

// Unseen returns a view of d whose copies and waits order nothing for the checkers. It is for
// a runtime's own chores, which a program cannot rely on and which would hide its races.
func (d *Driver) Unseen() *Driver { return &Driver{machine: d.machine, unseen: true} }

// Settle waits for all work and clears a sticky fault. It returns that fault, unless a call has.
func (m *machine) Settle() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.queue.wait(m.queue.issued)
	fault := m.fault
	if m.fault = nil; fault == nil || m.faultMet {
		return nil
	}
	return fault
}

// Recover clears a sticky fault, which a GPU cannot do. Memory and modules stay.
func (m *machine) Recover() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.fault != nil {
		m.queue.wait(m.queue.issued)
		m.fault = nil
	}
}

// Close stops all work and frees all memory.
func (m *machine) Close() {
	m.Cancel()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.queue.wait(m.queue.issued)
	for _, o := range m.objects {
		if c, ok := o.(*context); ok {
			m.empty(c)
		}
	}
}

// RecordTimeline starts to record which work could overlap.
func (m *machine) RecordTimeline() { m.engine.RecordTimeline() }

// Timeline returns what has been recorded, and clears it.
func (m *machine) Timeline() *report.Timeline { return m.engine.Timeline() }

// newHandle records an object.
func (m *machine) newHandle(object any) uintptr {
	m.lastHandle++
	m.objects[m.lastHandle] = object
	return m.lastHandle
}

// A request is one call in progress. It holds the machine's lock. Its first failure stands, so a
// method can look up all its arguments and then check once.
type request struct {
	*Driver
	name string
	ctx  *context // nil for a call that has none
	err  error
}

// begin starts a call that needs no context. The caller must end it.
func (d *Driver) begin(name string) *request {
	d.mu.Lock()
	return &request{Driver: d, name: name}
}

// beginIn starts a call in a context.
func (d *Driver) beginIn(name string, ctx driver.Context) *request {
	r := d.begin(name)
	r.ctx = r.context(ctx)
	r.checkFault()
	return r
}

func (r *request) end() { r.mu.Unlock() }

// fail records a failure, unless there is one already, and returns the one that stands.
func (r *request) fail(code driver.Result, format string, args ...any) error {
	if r.err == nil {
		r.err = driver.Fail(r.name, code, format, args...)
	}
	return r.err
}

// require fails with CUDA_ERROR_INVALID_VALUE unless ok, and reports whether all is well so far.
func (r *request) require(ok bool, format string, args ...any) bool {
	if !ok {
		_ = r.fail(driver.CUDA_ERROR_INVALID_VALUE, format, args...)
	}
	return r.err == nil
}

// checkFault fails if the devices have faulted.
func (r *request) checkFault() {
	if r.fault != nil && r.err == nil && !r.inGraph {
		e := *r.fault
		e.Call = r.name
		r.err, r.faultMet = &e, true
	}
}

// find returns the object of type T that has this handle, or fails.
func find[T any, H ~uintptr](r *request, handle H, kind string) *T {
	object, ok := r.objects[uintptr(handle)].(*T)
	if !ok {
		_ = r.fail(driver.CUDA_ERROR_INVALID_HANDLE, "%s %#x does not exist, or was destroyed", kind, uintptr(handle))
	}
	return object
}

// own records an object that ends with the request's context.
func (r *request) own(object any) uintptr {
	handle := r.newHandle(object)
	r.ctx.owned[handle] = true
	return handle
}

// disown forgets an object that c owns.
func (m *machine) disown(c *context, handle uintptr) {
	delete(c.owned, handle)
	delete(m.objects, handle)
}
