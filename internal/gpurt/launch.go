package gpurt

import (
	"errors"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/gpurt/geometry"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// A Config is what a gpu.Config holds.
type Config struct {
	geometry.Request
	Stream *Stream
	Caller uintptr // in a compiled program, the call of gpu.Launch
}

func (c *Config) String() string {
	if c.Stream != nil {
		return c.Request.String() + ".On(stream)"
	}
	return c.Request.String()
}

// Launch launches a function value of the program's.
func (rt *Runtime) Launch(fn any, cfg *Config, args []any) {
	j := rt.newJob("Launch", cfg.Caller)
	defer j.release()
	p, addr, err := rt.program(fn)
	j.must(err)
	j.must(cfg.Check())
	j.must(j.bind(p, args))
	j.launchGo(p, addr, frontend.Launch, cfg, nil)
}

// LaunchKernel launches a kernel that has been compiled or loaded.
func (rt *Runtime) LaunchKernel(k *Kernel, cfg *Config, args []any) {
	rt.launchKernel("Launch", k, cfg, args)
}

func (rt *Runtime) launchKernel(op string, k *Kernel, cfg *Config, args []any) {
	j := rt.newJob(op, cfg.Caller)
	defer j.release()
	switch {
	case k == nil || k.rt == nil:
		j.must(errors.New("the kernel is nil: was there an error from Compile or Module.Kernel?"))
	case k.rt != rt:
		j.must(errors.New("the kernel belongs to another session"))
	}
	j.must(cfg.Check())
	if k.entry != nil {
		j.launchEntry(k, cfg, args)
		return
	}
	p, addr, err := k.resolve()
	j.must(err)
	j.must(j.bind(p, args))
	j.launchGo(p, addr, frontend.Launch, cfg, k)
}

// launchGo launches a program whose arguments are bound. It came from k, unless that is nil.
func (j *job) launchGo(p *program, fn unsafe.Pointer, mode frontend.Mode, cfg *Config, k *Kernel) {
	j.call.Host, j.call.Func = p.host, fn
	j.aim(cfg)
	analyze := func(byAddress bool) *unit {
		if k != nil && k.linked != nil {
			j.must(j.fillLinked(k, byAddress))
			return k.linked
		}
		u, err := p.unit(mode, byAddress, &j.call)
		j.must(err)
		u, err = j.prepare(u)
		j.must(err)
		return u
	}
	u := analyze(false)
	if cfg.Empty() {
		return
	}
	if j.aliasesValue(&u.Plan) {
		u = analyze(true)
	}
	c, stream, peers := j.context(cfg.Stream)
	if j.destination.ctx = c; u.Template.Tiling != nil {
		if !u.suits(&j.call) {
			u = analyze(u.byAddress)
		}
		cfg = j.withTiles(cfg, c, u.Plan.Name, u.Template.Tiling)
	}
	shape, err := cfg.Shape(&c.dev.limits.Limits, geometry.UsualBlock)
	j.must(err)
	j.run(cfg, c, stream, peers, shape, func(c *context, shape kernel.Shape) (fn *function, err error) {
		if k != nil && k.linked != nil {
			return k.function(c)
		}
		if fn, err = j.variant(u, c, shape); err == nil && k != nil {
			err = k.adopt(fn)
		}
		return fn, err
	})
}

// launchEntry launches a kernel that was not written in Go.
func (j *job) launchEntry(k *Kernel, cfg *Config, args []any) {
	j.must(j.fillEntry(k.entry, args))
	if cfg.Empty() {
		return
	}
	c, stream, peers := j.context(cfg.Stream)
	fn, err := k.function(c)
	c.check(j.op, err)
	if k.entry.block.Given() && !cfg.Block.Given() {
		withBlock := *cfg
		withBlock.Block, cfg = k.entry.block, &withBlock
	}
	shape, err := cfg.Shape(&c.dev.limits.Limits, min(geometry.UsualBlock, fn.maxThreads))
	j.must(err)
	j.run(cfg, c, stream, peers, shape, func(*context, kernel.Shape) (*function, error) { return fn, nil })
}
