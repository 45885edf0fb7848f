package gpurt

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
	"github.com/gpurepl/gpurepl/internal/toolkit/nvvm"
)

// A piece is one input of a module: data, or a Go function.
type piece struct {
	name string
	kind driver.JITInputType
	data []byte
	unit *unit
	code *kernel.Code // the unit's variant; nil for the general one
}

// An image is a module loaded in one context. It is unloaded when it becomes unreachable,
// and a pending launch keeps it reachable.
type image struct {
	ctx      *context
	handle   driver.Module
	resource *resource
	unloaded atomic.Bool
	log      string
	codes    map[*unit]*kernel.Code
	watches  []watch // of the Go functions that PTX calls
	stack    int
	foreign  bool // some of it is not Go
}

func fromLibdevice(name string) bool { return strings.HasPrefix(name, nvvm.Prefix) }

// build loads one piece, or links several.
func (c *context) build(pieces []piece, options driver.JITOptions, link bool) (*image, error) {
	defer c.rt.timers.pause()()
	im := &image{ctx: c, codes: map[*unit]*kernel.Code{}}
	pieces, err := im.compile(slices.Clone(pieces))
	if err != nil {
		return nil, err
	}
	data := pieces[0].data
	if link {
		if data, im.log, err = c.link(pieces, options, true); err != nil {
			return nil, err
		}
	}
	handle, log, err := c.drv.ModuleLoadDataEx(c.handle, data, options)
	if err != nil {
		return nil, atGoLine(pieces[0].code, err)
	}
	im.handle, im.log = handle, strings.TrimSpace(im.log+"\n"+log.Info)
	taken := new([]watch) // the resource must not refer to its image
	im.resource = own(c, im, func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, w := range *taken {
			c.status.putSlot(w.slot, false)
		}
		return c.drv.ModuleUnload(c.handle, handle)
	})
	err = im.watchFunctions()
	*taken = im.watches
	return im, err
}

// compile gives the Go pieces their PTX, and adds what they need of NVIDIA's math library.
func (im *image) compile(pieces []piece) (_ []piece, err error) {
	var math []string
	for i := range pieces {
		p := &pieces[i]
		if p.unit == nil {
			im.foreign = true
			continue
		}
		if p.code == nil {
			if p.code, err = p.unit.General(im.ctx.target()); err != nil {
				return nil, err
			}
		}
		p.kind, p.data = driver.CU_JIT_INPUT_PTX, []byte(p.code.PTX)
		im.codes[p.unit] = p.code
		im.stack += p.code.StackBytes
		for _, name := range p.code.Externs {
			if fromLibdevice(name) && !slices.Contains(math, name) {
				math = append(math, name)
			}
		}
	}
	if len(math) == 0 {
		return pieces, nil
	}
	library, err := im.ctx.dev.nvidiaMath(math)
	return append(pieces, library), err
}

// link gives the pieces to the linker, and returns its result if asked to complete.
func (c *context) link(pieces []piece, options driver.JITOptions, complete bool) (data []byte, log string, err error) {
	state, err := c.drv.LinkCreate(c.handle, options)
	if err != nil {
		return nil, "", err
	}
	defer func() {
		if destroyErr := c.drv.LinkDestroy(c.handle, state); err == nil {
			err = destroyErr
		}
	}()
	for _, p := range pieces {
		if _, err := c.drv.LinkAddData(c.handle, state, p.kind, p.data, p.name, nil); err != nil {
			return nil, "", fmt.Errorf("%s: %w", p.name, atGoLine(p.code, err))
		}
	}
	if !complete {
		return nil, "", nil
	}
	data, said, err := c.drv.LinkComplete(c.handle, state)
	return data, said.Info, err
}

// watchFunctions gives a status record to each Go function of the image that can fault.
func (im *image) watchFunctions() error {
	c := im.ctx
	c.mu.Lock()
	defer c.mu.Unlock()
	for u, code := range im.codes {
		if u.mode != frontend.Device || len(code.Faults) == 0 {
			continue
		}
		symbol, _, err := c.drv.ModuleGetGlobal(c.handle, im.handle, status.Symbol+"_"+code.Entry)
		if driver.CodeOf(err) == driver.CUDA_ERROR_NOT_FOUND {
			continue // nothing calls it, and the linker dropped it
		} else if err != nil {
			return err
		}
		s, err := c.takeSlot(false)
		if err != nil {
			return err
		}
		im.watches = append(im.watches, watch{s, code, u.program.host})
		record := c.status.addr(s)
		if err := c.chores.MemcpyHtoD(c.handle, symbol, bytesOf(&record)); err != nil {
			return err
		}
	}
	return nil
}

// A function is a kernel of an image.
type function struct {
	image      *image
	handle     driver.Function
	name       string
	maxThreads int
	unchecked  bool // it can bring the context down

	// For a Go kernel:
	code         *kernel.Code
	host         kernel.Host
	statusAt     int // the offset of its status parameter, or -1
	paramOffsets []int
	mapsAt       int // the offset of its tensor maps, or 0
	indexed      bool
	prints       bool
	builtIn      bool

	mu      sync.Mutex
	dynamic atomic.Int64 // the most dynamic shared memory that the driver allows it now
	cache   atomic.Int32 // its driver.FuncCache
}

func (im *image) function(symbol string) (*function, error) {
	c := im.ctx
	fn := &function{image: im, name: symbol, statusAt: -1, unchecked: im.foreign}
	var err error
	if fn.handle, err = c.drv.ModuleGetFunction(c.handle, im.handle, symbol); err != nil {
		return nil, err
	}
	if fn.maxThreads, err = fn.attribute(driver.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK); err != nil {
		return nil, err
	}
	return fn, nil
}

func (im *image) goFunction(u *unit) (*function, error) {
	code := im.codes[u]
	fn, err := im.function(code.Entry)
	if err != nil {
		return nil, err
	}
	fn.name, fn.code, fn.host, fn.builtIn = u.Plan.Name, code, u.program.host, u.program.builtIn
	fn.indexed, fn.prints = u.mode == frontend.For, len(code.Prints) > 0
	fn.unchecked = fn.unchecked || im.ctx.rt.opts.NoBounds
	for _, in := range u.Plan.Inputs {
		if in.Kind == kernel.Status {
			fn.statusAt, fn.paramOffsets = in.Offset, append(slices.Clip(u.ParamOffsets), in.Offset)
		}
	}
	if warning := serialization(im.log); warning != "" {
		im.ctx.rt.outbox.addMessage(func(rt *Runtime) { _, _ = fmt.Fprintf(rt.stderr(), "gpurepl: in %s, %s\n", fn.name, warning) })
	}
	return fn, fn.locateMaps()
}

func (fn *function) attribute(attr driver.FuncAttribute) (int, error) {
	c := fn.image.ctx
	return c.drv.FuncGetAttribute(c.handle, attr, fn.handle)
}

// admit checks a launch against the kernel's own limits.
func (fn *function) admit(shape kernel.Shape, shared int) error {
	if threads := shape.Block[0] * shape.Block[1] * shape.Block[2]; threads > fn.maxThreads {
		return fmt.Errorf("a block of %d threads is too large for %s, whose registers or launch bounds allow %d",
			threads, fn.name, fn.maxThreads)
	}
	if err := fn.allowShared(shared); err != nil || !fn.syncsGrid() {
		return err
	}
	return fn.admitResident(shape)
}

// allowShared opts in to more dynamic shared memory than a kernel may have unasked.
func (fn *function) allowShared(bytes int) error {
	if int64(bytes) <= fn.dynamic.Load() {
		return nil
	}
	fn.mu.Lock()
	defer fn.mu.Unlock()
	c := fn.image.ctx
	static, err := fn.attribute(driver.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
	if err != nil {
		return err
	}
	if limit := c.dev.limits.shared; bytes > limit-static {
		return fmt.Errorf("%s needs %d bytes of dynamic and %d of static shared memory, but a block on %v has %d",
			fn.name, bytes, static, c.dev, limit)
	}
	allowed, err := fn.attribute(driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
	if err == nil && allowed < bytes {
		allowed, err = bytes, c.drv.FuncSetAttribute(c.handle, fn.handle, driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes)
	}
	if err == nil {
		fn.dynamic.Store(int64(allowed))
	}
	return err
}
