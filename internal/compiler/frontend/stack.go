package frontend

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// Limits of recursion. The driver reserves the stack for every thread that can be resident,
// which on a large GPU is 8 GiB for 32 KiB each.
const (
	maxCallDepth = 1024
	minStack     = 28 << 10
	maxStack     = 60 << 10
	minFrames    = 64      // of the largest function, as far as maxStack allows
	frameSlack   = 4 << 10 // for saved and spilled registers
)

// passInputs hands the inputs that outlined functions use down every call.
func (p *program) passInputs() {
	var needed []int64
	for _, f := range p.userFuncs {
		for _, v := range f.Leaves() {
			if v.Op == ir.Input && !slices.Contains(needed, v.Int) {
				needed = append(needed, v.Int)
			}
		}
	}
	for _, n := range needed {
		param := p.inputOf(n).params()[n%inputParts]
		leaf := func(f *ir.Func) *ir.Value { return f.Leaf(ir.Input, param.Type, n, nil) }
		for _, f := range p.userFuncs {
			leaf(f).Replace(f.AddParam(param))
		}
		p.extendCalls(func(b *ir.Builder) *ir.Value { return leaf(b.Func) })
	}
}

// recurses reports whether a function can be reached again from f while it runs.
// running is true for those that are being searched, and false for those that have been.
func recurses(f *ir.Func, running map[*ir.Func]bool) bool {
	if is, seen := running[f]; seen {
		return is
	}
	running[f] = true
	for v := range f.All() {
		if v.Op == ir.Call && recurses(v.Aux.(*ir.Func), running) {
			return true
		}
	}
	running[f] = false
	return false
}

// extendCalls gives every call of one of the user's functions another argument.
func (p *program) extendCalls(argument func(*ir.Builder) *ir.Value) {
	for _, f := range p.funcs {
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if v.Op == ir.Call && slices.Contains(p.userFuncs, v.Aux.(*ir.Func)) {
				v.Args = append(v.Args, argument(b))
			}
			return v
		})
	}
}

func localBytes(f *ir.Func) (n int64) {
	for _, v := range f.Leaves() {
		if local := v.Var(); local != nil && local.Space == ir.Local {
			n += local.Size
		}
	}
	return n
}

// guardStack makes recursion fault before it runs off the stack, which would end the whole context.
// Frame sizes are the assembler's to decide, so each function measures how far the stack has grown.
// It returns the bytes of stack that a thread needs.
func (p *program) guardStack() int {
	var total, largest int64
	for _, f := range p.funcs {
		total += localBytes(f)
	}
	if total > maxLocalBytes {
		refuse(p.start, "the kernel's variables take %d KiB, and a thread has %d KiB: pass a slice instead",
			total>>10, maxLocalBytes>>10)
	}
	if !p.recursive {
		return 0
	}
	for _, f := range p.userFuncs {
		largest = max(largest, localBytes(f))
	}
	allowed := min(max(minFrames*largest, minStack), maxStack)
	if p.request.Statements != nil {
		allowed *= 4 // each call also passes on the outer variables that only notes show
	}
	depth, base := map[*ir.Func]*ir.Value{}, map[*ir.Func]*ir.Value{}
	entry := p.funcs[0]
	depth[entry], base[entry] = entry.Const(ir.I32, 0), entry.At(nil).Register(ir.StackPointer)
	for _, f := range p.userFuncs {
		depth[f] = f.AddParam(ir.Parameter{Name: "depth", Type: ir.I32})
		base[f] = f.AddParam(ir.Parameter{Name: "stack", Type: ir.I32})
	}
	p.extendCalls(func(b *ir.Builder) *ir.Value {
		grown := b.Binary(ir.Sub, b.Register(ir.StackPointer), base[b.Func])
		bytesFit := b.Imm(ir.LtU, b.Imm(ir.Add, grown, allowed), 2*allowed)
		fits := b.Binary(ir.And, bytesFit, b.Imm(ir.Lt, depth[b.Func], maxCallDepth))
		p.emitter(b).check(fits, kernel.FaultSite{Kind: kernel.StackOverflow}, b.Emit(ir.ZExt, ir.I64, depth[b.Func]))
		return b.Imm(ir.Add, depth[b.Func], 1)
	})
	p.extendCalls(func(b *ir.Builder) *ir.Value { return base[b.Func] })
	return int(allowed + total + frameSlack)
}
