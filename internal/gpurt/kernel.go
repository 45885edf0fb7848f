package gpurt

import (
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/geometry"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/script/load"
)

// A Kernel is a Go function or an entry of a module, or both where a Go function was linked.
type Kernel struct {
	rt   *Runtime
	name string

	fn     any      // a function value of the program's,
	source *program // or a function of source text

	module *Module
	entry  *entry // unless it is Go
	linked *unit  // if it is

	last  atomic.Pointer[function] // what ran last
	cache atomic.Int32             // its driver.FuncCache
}

// Compile analyzes a function value of the program's.
func (rt *Runtime) Compile(fn any) (*Kernel, error) {
	k := &Kernel{rt: rt, fn: fn}
	if err := k.check(); err != nil {
		return nil, refused("Compile", err)
	}
	return k, nil
}

// CompileSource analyzes a function of a Go file.
func (rt *Runtime) CompileSource(filename, src, name string) (*Kernel, error) {
	p, err := rt.loadSource(filename, src, name)
	if err != nil {
		return nil, refused("", err)
	}
	k := &Kernel{rt: rt, source: p}
	if err := k.check(); err != nil {
		return nil, refused("", err)
	}
	return k, nil
}

func (rt *Runtime) loadSource(filename, src, name string) (*program, error) {
	defer rt.timers.pause()()
	pkg, err := load.Source(filename, src)
	if err != nil {
		return nil, err
	}
	fn, err := frontend.Find(pkg, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filename, err)
	}
	if fn.Blocks == nil || len(fn.FreeVars) > 0 {
		return nil, fmt.Errorf("%v: %s must have a body and capture no variables",
			pkg.Prog.Fset.Position(fn.Pos()), name)
	}
	return rt.newProgram(fn, value.NewSource(pkg, rt.host)), nil
}

// resolve returns the program of a Go kernel, and the address of its function value if it has one.
func (k *Kernel) resolve() (*program, unsafe.Pointer, error) {
	switch {
	case k.source != nil:
		return k.source, nil, nil
	case k.linked != nil:
		return k.linked.program, value.FuncAddr(k.fn), nil
	}
	return k.rt.program(k.fn)
}

// general analyzes a Go function without its arguments.
func (k *Kernel) general(mode frontend.Mode) (*unit, error) {
	if k.linked != nil {
		return k.linked, nil
	}
	p, addr, err := k.resolve()
	if err != nil {
		return nil, err
	}
	return p.unit(mode, false, &kernel.Call{Host: p.host, Func: addr})
}

// check finds a Go kernel's mistakes, unless it takes functions or interfaces, which only a launch supplies.
func (k *Kernel) check() error {
	if p, _, err := k.resolve(); err == nil && value.HoldsCode(p.fn.Signature.Params()) &&
		p.fn.Signature.Results().Len() == 0 {
		k.name = p.name()
		return nil
	}
	u, err := k.general(frontend.Launch)
	if err == nil {
		k.name = u.Plan.Name
	}
	return err
}

// fillLinked fills a job for the one analysis that a linked kernel has, if that suits it.
func (j *job) fillLinked(k *Kernel, byAddress bool) error {
	switch {
	case byAddress:
		return fmt.Errorf("the linked kernel %s reads an outer variable that it also writes through an argument",
			k.name)
	case !k.linked.serves(&j.call):
		return fmt.Errorf("a function value that %s calls, or a type in an interface, has changed since it was linked: "+
			"link it again", k.name)
	}
	if err := j.fill(k.linked); err != nil || j.findings().Empty() {
		return err
	}
	return fmt.Errorf("the linked kernel %s cannot be compiled again, so its nested data can have no interfaces or "+
		"functions that it uses, and make needs constant sizes", k.name)
}

// function returns a module's kernel in a context.
func (k *Kernel) function(c *context) (fn *function, err error) {
	if fn = k.last.Load(); fn == nil || fn.image.ctx != c || fn.image.unloaded.Load() {
		if fn, err = k.module.function(c, k.name); err != nil {
			return nil, err
		}
	}
	return fn, k.adopt(fn)
}

// adopt makes fn the kernel's latest code, with the kernel's settings.
func (k *Kernel) adopt(fn *function) error {
	if k.last.Load() != fn {
		k.last.Store(fn)
	}
	want := k.cache.Load()
	if fn.cache.Load() == want {
		return nil
	}
	fn.cache.Store(want)
	c := fn.image.ctx
	return c.drv.FuncSetCacheConfig(c.handle, fn.handle, driver.FuncCache(want))
}

func (k *Kernel) must(op string) *Kernel {
	if k == nil || k.rt == nil {
		panic(Misuse(op, "the kernel is nil: was there an error from Compile or Module.Kernel?"))
	}
	return k
}

// Name returns the kernel's name.
func (k *Kernel) Name() string { return k.must("Name").name }

// PTX returns a Go kernel's general PTX, or the text that an entry came from.
func (k *Kernel) PTX() string {
	const op = "PTX"
	if k.must(op).entry != nil {
		return k.module.textOf(k.name)
	}
	code, err := k.generalCode()
	if err != nil {
		k.rt.fail(op, err)
	}
	return code.PTX
}

// loaded returns the kernel's code on the current device: for Go, the variant that ran last, or else the general one.
func (k *Kernel) loaded(op string) *function {
	c := k.must(op).rt.open(op)
	if k.module != nil {
		fn, err := k.function(c)
		c.check(op, err)
		return fn
	}
	if fn := k.last.Load(); fn != nil && fn.image.ctx == c {
		return fn
	}
	u, err := k.general(frontend.Launch)
	c.check(op, err)
	code, err := u.General(c.target())
	c.check(op, err)
	fn, err := u.load(c, code)
	c.check(op, err)
	c.check(op, k.adopt(fn))
	return fn
}

// Attribute returns one property of the kernel's code.
func (k *Kernel) Attribute(attr driver.FuncAttribute) int {
	fn := k.loaded("Attributes")
	v, err := fn.attribute(attr)
	fn.image.ctx.check("Attributes", err)
	return v
}

// SetCachePreference says whether the kernel prefers cache or shared memory.
func (k *Kernel) SetCachePreference(preference driver.FuncCache) {
	const op = "SetCachePreference"
	if k.must(op); preference < driver.CU_FUNC_CACHE_PREFER_NONE || preference > driver.CU_FUNC_CACHE_PREFER_EQUAL {
		k.rt.failf(op, "%d is no cache preference", preference)
	}
	k.cache.Store(int32(preference))
}

// withShared returns the kernel's code, allowed to have that much dynamic shared memory.
func (k *Kernel) withShared(op string, shared int) (*context, *function) {
	fn := k.loaded(op)
	c := fn.image.ctx
	if shared < 0 {
		c.check(op, errors.New("the size of shared memory is negative"))
	}
	c.check(op, fn.allowShared(shared))
	return c, fn
}

// Occupancy returns how many such blocks a multiprocessor holds at once, and the share of its threads that they use.
func (k *Kernel) Occupancy(threads, shared int) (blocks int, share float64) {
	const op = "Occupancy"
	c, fn := k.withShared(op, shared)
	if threads < 1 || threads > c.dev.limits.Threads {
		k.rt.failf(op, "a block has 1 to %d threads, not %d", c.dev.limits.Threads, threads)
	}
	blocks, err := c.drv.OccupancyMaxActiveBlocksPerMultiprocessor(c.handle, fn.handle, threads, shared)
	c.check(op, err)
	resident := c.dev.Attribute(driver.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)
	return blocks, float64(blocks*alignUp(threads, geometry.WarpSize)) / float64(resident)
}

// SuggestBlock returns the block size with the best occupancy, and the number of such blocks that fill the device.
func (k *Kernel) SuggestBlock(shared int) (threads, blocks int) {
	const op = "SuggestBlock"
	c, fn := k.withShared(op, shared)
	blocks, threads, err := c.drv.OccupancyMaxPotentialBlockSize(c.handle, fn.handle, shared, 0)
	c.check(op, err)
	return threads, blocks
}
