package gpurt

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/compiler"
	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
	"github.com/gpurepl/gpurepl/internal/gpurt/hostcopy"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/system/bug"
)

// A job is a launch on its way to the driver. Jobs are reused, so that a launch allocates little.
type job struct {
	rt   *Runtime
	op   string
	name string // the kernel's
	site site

	call    kernel.Call
	storage []argStorage // one for each argument
	counts  [3]int       // of a loop's indices

	params  []byte
	arrays  []namedArray
	hosts   hostcopy.Set
	unit    *unit // whose plan they follow, for a Go kernel
	factsAt int   // the offset of its kernel.Facts, or 0
	regions []region
	waits   bool // host memory is involved, so the launch waits

	destination destination

	captured bool // a graph has taken it, so it is not reused
	last     memo
}

// An argStorage has what an argument needs besides its interface value.
type argStorage struct {
	array  *Array // given for a slice
	word   unsafe.Pointer
	boxed  any          // given for an interface
	slice  []struct{}   // made from a value.Span
	number value.Number // converted
}

// A memo is the variant of the last launch that a job made, which the next often repeats.
type memo struct {
	unit   *unit
	target compiler.Target
	shape  kernel.Shape
	params []byte
	fn     *function
}

// variant returns the code of a unit for the job's parameters.
func (j *job) variant(u *unit, c *context, shape kernel.Shape) (*function, error) {
	m, target := &j.last, c.target()
	if m.unit == u && m.fn.image.ctx == c && m.target == target && m.shape == shape && bytes.Equal(m.params, j.params) {
		return m.fn, nil
	}
	fn, err := u.function(c, target, shape, j.params)
	if err == nil {
		*m = memo{u, target, shape, append(m.params[:0], j.params...), fn}
	}
	return fn, err
}

type namedArray struct {
	*Array
	name    string
	written bool
}

var jobs = sync.Pool{New: func() any { return new(job) }}

func (rt *Runtime) newJob(op string, pc uintptr) *job {
	j := jobs.Get().(*job)
	j.rt, j.op, j.site = rt, op, site{pc: pc}
	if pc == 0 {
		j.site.pos = rt.host.Caller()
	}
	return j
}

// release ends the job. Until then it keeps the launch's arrays from the garbage collector.
// It must be deferred, since it also tells a fault of the runtime from the program's own.
func (j *job) release() {
	if j.rt.opts.Host != nil { // in a compiled program, Go's own trace shows whose fault it is
		switch r := recover().(type) {
		case nil:
		case runtime.Error:
			panic(gpu.CallError(j.site.position(), j.op, bug.New("the GPU runtime", r)))
		default:
			defer panic(r)
		}
	}
	if j.captured {
		return
	}
	for _, r := range j.regions {
		r.ctx.pool.Put(r.block)
	}
	j.clearInputs()
	j.regions = emptied(j.regions)
	j.call, j.storage, j.rt = kernel.Call{Args: emptied(j.call.Args)}, emptied(j.storage), nil
	jobs.Put(j)
}

func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

func (j *job) clearInputs() {
	j.hosts.Reset()
	j.arrays, j.unit, j.factsAt, j.waits = emptied(j.arrays), nil, 0, false
}

// reserve makes room for n arguments.
func (j *job) reserve(n int) {
	j.call.Args = slices.Grow(j.call.Args, n+1)[:n] // never nil, which would mean unknown arguments
	j.storage = slices.Grow(j.storage, n)[:n]
}

// startParams clears the parameter buffer.
func (j *job) startParams(size int) {
	j.clearInputs()
	j.params = slices.Grow(j.params[:0], size)[:size]
	clear(j.params)
}

func (j *job) put(offset int, v uint64) { binary.LittleEndian.PutUint64(j.params[offset:], v) }

func (j *job) must(err error) {
	if err != nil {
		panic(gpu.CallError(j.site.position(), j.op, err))
	}
}

// putArray passes the address of an array.
func (j *job) putArray(offset int, a *Array, name string, written bool) error {
	if err := a.gone(); err != nil {
		return err
	}
	j.arrays = append(j.arrays, namedArray{a, name, written})
	j.put(offset, uint64(a.ptr))
	return nil
}

// context chooses where the job runs: with its stream, or else with its arrays, or else on the
// current device. It also returns the other contexts whose arrays the job uses as a peer.
func (j *job) context(s *Stream) (c *context, l *lane, peers []*context) {
	if s == nil {
		s = j.rt.scope().stream
	}
	switch {
	case s != nil:
		l = s.open(j.op)
		c = l.ctx
	case len(j.arrays) > 0:
		c = j.arrays[0].mem.ctx
	default:
		return j.rt.open(j.op), nil, nil
	}
	unreachable := j.unreachableFrom(c)
	for i := 1; unreachable != nil && l == nil && i < len(j.arrays); i++ {
		if other := j.arrays[i].mem.ctx; j.unreachableFrom(other) == nil {
			c, unreachable = other, nil
		}
	}
	if unreachable != nil {
		with := "the stream"
		if l == nil {
			with = j.arrays[0].name
		}
		j.must(fmt.Errorf("%s of %s is an array of another device, %v, while %s is on %v: "+
			"copy it with gpu.Copy, or enable peer access",
			unreachable.name, j.name, unreachable.mem.ctx.dev, with, c.dev))
	}
	if c.rt != j.rt {
		j.must(fmt.Errorf("the arrays or the stream of %s belong to another session", j.name))
	}
	for _, a := range j.arrays {
		if a.mem.ctx != c && !slices.Contains(peers, a.mem.ctx) {
			peers = append(peers, a.mem.ctx)
		}
	}
	return c, l, peers
}

// unreachableFrom returns an array that kernels in c cannot reach.
func (j *job) unreachableFrom(c *context) *namedArray {
	for i := range j.arrays {
		if home := j.arrays[i].mem.ctx; home != c {
			if _, reachable := c.peers.Load(home); !reachable {
				return &j.arrays[i]
			}
		}
	}
	return nil
}

// A functionFinder returns the code for a launch whose parameters are complete.
type functionFinder func(c *context, shape kernel.Shape) (*function, error)

// run launches a job whose inputs are filled in.
func (j *job) run(cfg *Config, c *context, stream *lane, peers []*context, shape kernel.Shape, find functionFinder) {
	if j.waits {
		j.rt.refuseInCapture(j.op, j.name+" is given a slice or a pointer of the host, or writes a variable there")
	}
	// A peer's own work is not ordered with this device's, so the host orders them.
	for _, peer := range peers {
		peer.wait(j.op)
		j.waits = true
	}
	c.check(j.op, j.upload(c))
	fn, err := find(c, shape)
	c.check(j.op, err)
	c.check(j.op, fn.admit(shape, cfg.Shared))

	j.params = fn.placeMaps(j.params)
	step := kernelStep{j, fn, shape, cfg.Shared}
	if capture := j.rt.scope().capture; capture != nil {
		capture.addLaunch(step)
		return
	}
	step.queue(stream)
	if j.waits {
		err := c.drain()
		if err == nil {
			err = j.hosts.Download(hostCopier{j, c})
		}
		c.surface(j.op, err)
	}
}
