package gpurt

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
	"github.com/gpurepl/gpurepl/internal/gpurt/hostcopy"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// A queue has the launches of a context that no wait has covered yet.
type queue struct {
	status      statusTable
	pending     []launch // in order
	seq         uint64   // the number of the last launch
	lastDefault uint64   // and of the last one in the default stream
	printing    int      // how many pending launches may print
	graphSlots  int      // how many status records are held by graphs
	stack       int      // the largest stack that a kernel has asked for
}

// A launch is a kernel that was handed to the driver.
type launch struct {
	fn        *function
	joined    *joinedSteps // set if it is the replay of a graph, for which fn stands in
	shape     kernel.Shape
	site      site
	stream    *lane // nil for the default stream
	try       *try
	seq       uint64
	slot      slot
	originals hostcopy.Originals // of the pointers that it may print
	failure   *error             // where the simulator leaves its verdict
}

func (l launch) String() string {
	if l.joined != nil {
		return fmt.Sprintf("a kernel of the graph captured at %v", l.site)
	}
	if where := l.site.String(); where != "" {
		return fmt.Sprintf("kernel %s (launched at %s)", l.fn.name, where)
	}
	return "kernel " + l.fn.name
}

// like reports whether a report about either launch would read the same.
func (l *launch) like(other *launch) bool {
	return l.fn == other.fn && l.site == other.site && l.stream == other.stream && l.try == other.try
}

// fault words the first fault in a status record.
func (l *launch) fault(out output, r *status.Record) *gpu.Error {
	code, first := out.Code, r.First()
	if first.Site >= len(code.Faults) {
		return gpu.Fault(fmt.Errorf("%v overwrote its status record", l))
	}
	block := l.shape.Block
	threads := uint64(block[0] * block[1] * block[2])
	who := fmt.Sprintf("block %s, thread %s",
		coordinates(first.Key/threads, l.shape.Grid), coordinates(first.Key%threads, block))
	if l.fn.indexed {
		who = fmt.Sprintf("index %d (%s)", first.Key, who)
	}
	if r.Faults > 1 {
		who += fmt.Sprintf(", the first of %d threads that faulted", r.Faults)
	}
	text := fmt.Sprintf("\n  %v: in kernel %s, %s", code.Faults[first.Site].Pos, l.fn.name, who)
	if where := l.site.String(); where != "" {
		text += "\n  " + where + ": launched here"
	}
	message := out.Message(first, out.data)
	return gpu.Fault(&lateError{sync.OnceValue(func() string { return message() + text })})
}

// A lateError makes its text when it is asked, and so when no context is locked.
type lateError struct{ text func() string }

func (e *lateError) Error() string { return e.text() }

func coordinates(number uint64, dim [3]int) string {
	n := int(number)
	return report.Coordinates([3]int{n % dim[0], n / dim[0] % dim[1], n / dim[0] / dim[1]}, dim)
}

// enqueue launches l through drv, which is the context's driver or a view of it.
func (c *context) enqueue(drv driver.Driver, l *launch, shared int, params []byte) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if why := c.lost.Load(); why != nil {
		return *why
	}
	fn := l.fn
	if err := c.makeWay(l); err != nil {
		return err
	}
	if l.slot, err = c.takeSlot(fn.prints); err != nil {
		return err
	}
	if fn.statusAt >= 0 {
		binary.LittleEndian.PutUint64(params[fn.statusAt:], uint64(c.status.addr(l.slot)))
	}
	if l.joined != nil {
		err = drv.GraphLaunch(c.handle, l.joined.exec, l.stream.id())
	} else {
		err = drv.LaunchKernel(c.handle, fn.handle, l.shape.Grid, l.shape.Block, shared, l.stream.id(), params)
	}
	if err != nil {
		c.status.putSlot(l.slot, fn.prints)
		return err
	}
	c.seq++
	l.seq = c.seq
	if l.stream == nil {
		c.lastDefault = c.seq
	} else {
		l.stream.behind.all = max(l.stream.behind.all, c.lastDefault)
	}
	if fn.prints {
		c.printing++
	}
	c.pending = append(c.pending, *l)
	return nil
}

// makeWay does what must precede a launch of unusual code.
func (c *context) makeWay(l *launch) error {
	image := l.fn.image
	if image.stack > c.stack {
		if err := c.raiseStack(image.stack); err != nil {
			return err
		}
	}
	// Linked Go functions have one record for all launches, which must then be alike.
	if len(image.watches) > 0 && slices.ContainsFunc(c.pending, func(p launch) bool {
		return p.fn.image == image && (!p.like(l) || p.shape != l.shape)
	}) {
		return c.drainLocked()
	}
	if l.fn.unchecked && c.dev.kind.crashesAnonymously() {
		return c.mark(l)
	}
	return nil
}

func (c *context) raiseStack(bytes int) error {
	have, err := c.drv.CtxGetLimit(c.handle, driver.CU_LIMIT_STACK_SIZE)
	if err == nil && have < bytes {
		err = c.drv.CtxSetLimit(c.handle, driver.CU_LIMIT_STACK_SIZE, bytes)
	}
	if err != nil {
		return fmt.Errorf("cannot give each thread a stack of %s: %w", words.Bytes(bytes), err)
	}
	c.stack = bytes
	return nil
}

// A launchSet is a set of launches that are known to end before some point.
type launchSet struct {
	all   uint64                   // every launch up to this number
	lanes map[driver.Stream]uint64 // and those of each stream up to its number
}

func (set launchSet) covers(l *launch) bool {
	return l.seq <= set.all || l.seq <= set.lanes[l.stream.id()]
}

func (set launchSet) union(other launchSet) launchSet {
	sum := launchSet{max(set.all, other.all), map[driver.Stream]uint64{}}
	maps.Copy(sum.lanes, set.lanes)
	for id, seq := range other.lanes {
		sum.lanes[id] = max(sum.lanes[id], seq)
	}
	maps.DeleteFunc(sum.lanes, func(_ driver.Stream, seq uint64) bool { return seq <= sum.all })
	return sum
}

// retire takes finished launches off the queue. The caller holds c.mu.
func (c *context) retire(set launchSet) error {
	kept := 0
	var err error
	for i := range c.pending {
		l := &c.pending[i]
		if err == nil && set.covers(l) {
			if err = c.retireOne(l); err == nil {
				continue
			}
		}
		c.pending[kept] = *l
		kept++
	}
	clear(c.pending[kept:])
	c.pending = c.pending[:kept]
	return err
}

func (c *context) retireOne(l *launch) error {
	fn := l.fn
	if fn.code != nil {
		if err := c.harvest(l, watch{l.slot, fn.code, fn.host}); err != nil {
			return err
		}
	}
	if l.joined != nil {
		if err := l.joined.harvest(c, l.try); err != nil {
			return err
		}
	}
	for _, w := range fn.image.watches {
		if err := c.harvest(l, w); err != nil {
			return err
		}
	}
	if l.failure != nil && *l.failure != nil {
		c.rt.outbox.addFault(l.try, gpu.Fault(*l.failure))
	}
	if fn.prints {
		c.printing--
	}
	c.status.putSlot(l.slot, fn.prints)
	return nil
}

func (c *context) drainLocked() error {
	if err := c.chores.CtxSynchronize(c.handle); err != nil {
		return err
	}
	return c.retire(launchSet{all: c.seq})
}

// drain waits for all the work of the context, and leaves what it finds in the outbox.
func (c *context) drain() error {
	c.mu.Lock()
	set := launchSet{all: c.seq}
	c.mu.Unlock()
	if err := c.drv.CtxSynchronize(c.handle); err != nil {
		return err
	}
	return cmp.Or(c.reached(set), c.sweep(), c.pool.Tidy())
}

// reached retires the launches that a wait has covered.
func (c *context) reached(set launchSet) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if why := c.lost.Load(); why != nil {
		return *why
	}
	// Output is in launch order, so a printer that has ended waits for the earlier ones.
	waiting := false
	for i := 0; i < len(c.pending) && c.printing > 1; i++ {
		if l := &c.pending[i]; l.fn.prints && !set.covers(l) {
			waiting = true
		} else if l.fn.prints && waiting {
			return c.drainLocked()
		}
	}
	return c.retire(set)
}

// wait waits for all the work of the context, and panics with the faults that this brings out.
func (c *context) wait(op string) { c.surface(op, c.drain()) }

// waitForLaunches is wait for an operation that the driver itself orders after the context's work.
func (c *context) waitForLaunches(op string) {
	c.mu.Lock()
	busy := len(c.pending) > 0
	c.mu.Unlock()
	if busy {
		c.wait(op)
	} else {
		c.surface(op, nil)
	}
}

// surface ends an operation that waited, with err as the outcome of the wait.
func (c *context) surface(op string, err error) {
	c.rt.refuseInCapture(op, needsAnswer)
	var failure *gpu.Error
	if err != nil {
		failure = c.explain(op, err)
	}
	c.rt.deliver()
	faults := c.rt.outbox.takeFaults(c.rt.tries.current())
	if failure != nil || len(faults) > 0 {
		panic(gpu.Join(append(faults, failure)))
	}
}
