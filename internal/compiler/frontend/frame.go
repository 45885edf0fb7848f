package frontend

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// A frame translates one call of a Go function into the IR function that it is inlined in.
type frame struct {
	emitter
	fn       *ssa.Function
	caller   *frame  // within the same IR function
	callSite *ir.Pos // nil for the kernel itself
	indirect bool    // it was called through a function value
	hidden   bool    // it is not the user's code, so its places are its caller's
	trusted  bool    // it is from the device library, which needs no checks and spells out its fusions

	values    map[ssa.Value]value
	blocks    []*ir.Block // by the index of a go/ssa block, once something leads there
	returns   []exit
	places    map[token.Pos]*ir.Pos
	deferrals *deferrals
	noted     *frameNotes // nil without a debugger
	size      int         // in values, with what has been inlined in it
}

type exit struct {
	block   *ir.Block
	results value
}

// run translates the body and leaves the builder after it.
func (f *frame) run(args, bindings []value) value {
	f.values, f.places = map[ssa.Value]value{}, map[token.Pos]*ir.Pos{}
	for i, p := range f.fn.Params {
		f.values[p] = args[i]
	}
	for i, v := range f.fn.FreeVars {
		f.values[v] = bindings[i]
	}
	f.Pos = f.callSite
	f.moveTo(f.fn.Pos())
	if f.fn.Recover != nil {
		f.startDeferrals()
	}
	f.startNotes()
	f.blocks = make([]*ir.Block, len(f.fn.Blocks))
	f.blocks[0] = f.Block
	// A block that only a constant false condition leads to is never translated.
	for waiting := f.fn.DomPreorder(); ; {
		before := len(waiting)
		waiting = slices.DeleteFunc(waiting, func(b *ssa.BasicBlock) bool {
			reached := f.blocks[b.Index] != nil
			if reached {
				f.translateBlock(b)
			}
			return reached
		})
		if len(waiting) == before {
			break
		}
	}
	if f.deferrals != nil && f.deferrals.exit != nil {
		f.translateExit()
	}
	f.Pos = f.callSite
	return f.joinReturns()
}

func (f *frame) joinReturns() value {
	if len(f.returns) == 1 {
		f.Block = f.returns[0].block
		return f.returns[0].results
	}
	join, scalars := f.NewBlock(), f.layouts.of(f.fn.Signature.Results()).scalars
	results := f.zeros(scalars)
	for i, r := range f.returns {
		f.Block = r.block
		f.Jump(join)
		for j, v := range r.results {
			if i == 0 {
				results[j] = f.NewPhi(join, v.Type)
			}
			results[j].Args = append(results[j].Args, v)
		}
	}
	f.Block = join
	return results
}

// moveTo makes a place current, if it is one and the user can see it.
func (f *frame) moveTo(pos token.Pos) {
	if f.hidden || !pos.IsValid() {
		return
	}
	if f.places[pos] == nil {
		f.places[pos] = &ir.Pos{Position: f.fn.Prog.Fset.Position(pos), Func: displayName(f.fn), Caller: f.callSite}
	}
	f.Pos = f.places[pos]
}

// placeOf finds a place for the loads and stores that go/ssa gives none.
func placeOf(instr ssa.Instruction) token.Pos {
	if load, ok := instr.(*ssa.UnOp); ok && !load.Pos().IsValid() {
		switch load.X.(type) {
		case *ssa.IndexAddr, *ssa.FieldAddr:
			return load.X.Pos()
		}
	}
	return instr.Pos()
}

func (f *frame) translateBlock(b *ssa.BasicBlock) {
	f.Block = f.blocks[b.Index]
	if i := slices.IndexFunc(b.Instrs, func(in ssa.Instruction) bool {
		_, isPhi := in.(*ssa.Phi)
		return !isPhi && in.Pos().IsValid()
	}); i >= 0 {
		f.moveTo(b.Instrs[i].Pos())
	}
	phis := phisOf(b)
	f.enter(phis)
	for _, instr := range b.Instrs[len(phis):] {
		f.noteBefore(instr)
		if _, returns := instr.(*ssa.RunDefers); returns && f.deferrals != nil {
			f.leaveForExit()
			break
		} else if returns || seenThrough(instr) {
			continue
		}
		f.moveTo(placeOf(instr))
		if v, ok := instr.(ssa.Value); ok {
			f.values[v] = f.expression(v)
		} else {
			f.statement(instr)
		}
	}
	if f.NumValues() > maxValues {
		refuse(f.Pos, "the kernel is too large: it has over %d operations", maxValues)
	}
}

func phisOf(b *ssa.BasicBlock) (phis []*ssa.Phi) {
	for _, instr := range b.Instrs {
		phi, ok := instr.(*ssa.Phi)
		if !ok {
			break
		}
		phis = append(phis, phi)
	}
	return phis
}

// countsFromBelow reports whether phi is the index of a range loop, which go/ssa starts at -1 and
// raises before each use. Ours is one higher, and so an ordinary counter.
func countsFromBelow(phi *ssa.Phi) bool { return phi.Comment == "rangeindex" }

// enter binds the phis of the block that begins.
func (f *frame) enter(phis []*ssa.Phi) {
	scalars := f.Block.Phis
	for _, phi := range phis {
		n := len(f.layouts.of(phi.Type()).scalars)
		f.values[phi], scalars = scalars[:n:n], scalars[n:]
		if countsFromBelow(phi) {
			f.values[phi] = value{f.Imm(ir.Add, f.scalar(phi), -1)}
		}
	}
	// A loop is about to reuse the memory of a large value. Two copies, since phis may swap.
	for range 2 {
		for _, phi := range phis {
			if f.layouts.of(phi.Type()).large {
				f.values[phi] = f.load(f.scalar(phi), phi.Type())
			}
		}
	}
}

// leave ends the current block with a jump that stands for an edge of go/ssa's.
func (f *frame) leave(from *ssa.BasicBlock, edge int) {
	to := from.Succs[edge]
	pred := slices.Index(to.Preds, from)
	if edge == 1 && from.Succs[0] == to {
		pred += 1 + slices.Index(to.Preds[pred+1:], from)
	}
	var args value
	for _, phi := range phisOf(to) {
		v := f.value(phi.Edges[pred])
		if countsFromBelow(phi) {
			v = value{f.Imm(ir.Add, v[0], 1)}
		}
		args = append(args, v...)
	}
	target := f.blocks[to.Index]
	if target == nil {
		target = f.NewBlock()
		f.blocks[to.Index] = target
		for _, a := range args {
			f.NewPhi(target, a.Type)
		}
	}
	f.Jump(target)
	for i, phi := range target.Phis {
		phi.Args = append(phi.Args, args[i])
	}
}

func (f *frame) branch(instr *ssa.If) {
	cond, from := f.scalar(instr.Cond), instr.Block()
	if cond.Op == ir.Const {
		f.leave(from, int(1-cond.Int))
		return
	}
	arms := [2]*ir.Block{f.NewBlock(), f.NewBlock()}
	f.Branch(cond, arms[0], arms[1])
	for edge, arm := range arms {
		f.Block = arm
		f.leave(from, edge)
	}
}

// site returns a site for what the frame emits next.
func (f *frame) site() site { return site{emitter: f.emitter, caller: f} }

func (f *frame) scalar(v ssa.Value) *ir.Value { return f.value(v)[0] }

func (f *frame) value(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Const:
		return f.constant(v)
	case *ssa.Global:
		return value{f.global(v)}
	case *ssa.Function:
		return value{f.functionValue(v)}
	}
	return f.values[v]
}

func (f *frame) constant(c *ssa.Const) value {
	t := c.Type()
	if c.Value == nil {
		return f.zero(t)
	}
	typ := f.layouts.of(t).scalars[0].typ
	float := func(x constant.Value) *ir.Value {
		if typ == ir.F32 {
			single, _ := constant.Float32Val(x)
			return f.Float(typ, float64(single))
		}
		double, _ := constant.Float64Val(x)
		return f.Float(typ, double)
	}
	switch {
	case is(t, types.IsBoolean):
		return value{f.Bool(constant.BoolVal(c.Value))}
	case is(t, types.IsString):
		return f.text(constant.StringVal(c.Value))
	case is(t, types.IsFloat):
		return value{float(constant.ToFloat(c.Value))}
	case is(t, types.IsComplex):
		return value{float(constant.Real(c.Value)), float(constant.Imag(c.Value))}
	case is(t, types.IsUnsigned):
		return value{f.Const(typ, int64(c.Uint64()))}
	}
	return value{f.Const(typ, c.Int64())}
}
