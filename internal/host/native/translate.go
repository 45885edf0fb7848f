package native

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
	"github.com/gpurepl/gpurepl/internal/host/order"
)

// An instance is one copy of a function in a unit: the unit's own, or an inlined one.
type instance struct {
	*unit
	*analysis
	fn         *ssa.Function
	caller     *instance
	calledAt   *frame.Source
	hidden     bool
	hot        bool                  // all of it is worth inlining into, not only its loops
	resumption *resumption           // nil unless it takes over from the interpreter
	deferrals  *deferrals            // nil unless it is called by native code, and defers
	leave      func(results []value) // writes a return

	values  map[ssa.Value]value
	tuples  map[ssa.Value][]value
	starts  []*lir.Block // by the index of go/ssa's block; nil until something leads there
	pending []bool
	current ssa.Instruction
	next    ssa.Instruction // in the schedule, or nil
}

func (u *unit) newInstance(fn *ssa.Function, caller *instance) *instance {
	if order.Size(fn) > maxInstructions {
		panic(lir.ErrTooLarge)
	}
	return &instance{
		unit: u, analysis: u.analyze(fn), fn: fn, caller: caller, calledAt: u.Source, hidden: u.Hidden(fn),
		values: map[ssa.Value]value{}, tuples: map[ssa.Value][]value{},
		starts: make([]*lir.Block, len(fn.Blocks)), pending: make([]bool, len(fn.Blocks)),
	}
}

func (in *instance) bind(args, bindings []value) {
	for i, p := range in.fn.Params {
		in.values[p] = args[i]
	}
	for i, free := range in.fn.FreeVars {
		in.values[free] = bindings[i]
	}
}

func (in *instance) value(v ssa.Value) value {
	x, ok := in.values[v]
	if ok {
		return x
	}
	s := in.shapeOf(v.Type())
	if address := in.Constant(v, s.typ); address != nil {
		if x = in.constantAt(s, address); is[*ssa.Function](v) {
			in.closures[x[0]] = closure{function: v.(*ssa.Function)}
		}
	} else {
		x = in.resumption.fetch(v)
	}
	in.values[v] = x
	return x
}

func is[T any](v ssa.Value) bool {
	_, ok := v.(T)
	return ok
}

// scalar returns the value of v, which has only one.
func (in *instance) scalar(v ssa.Value) *lir.Value { return in.value(v)[0] }

func (in *instance) valuesOf(list []ssa.Value) []value {
	values := make([]value, len(list))
	for i, v := range list {
		values[i] = in.value(v)
	}
	return values
}

// translate writes the blocks that can be reached from start, going on from the current one.
func (in *instance) translate(start *ssa.BasicBlock) {
	var phis []value
	for phi := range order.Phis(start) {
		phis = append(phis, in.resumption.fetch(phi))
	}
	in.jump(start, phis)
	// One sweep is enough unless a cycle has several ways in.
	for slices.Contains(in.pending, true) {
		for _, b := range in.blocks {
			if in.pending[b.Index] {
				in.pending[b.Index], in.Block = false, in.starts[b.Index]
				in.block(b)
			}
		}
	}
}

func (in *instance) block(b *ssa.BasicBlock) {
	instrs := in.schedule[b.Index]
	for i, instr := range instrs {
		in.Source = &frame.Source{
			Function: in.fn, Pos: in.positions[b.Index][i], Instruction: instr, Hidden: in.hidden, Caller: in.calledAt,
		}
		if in.current, in.next = instr, nil; i+1 < len(instrs) {
			in.next = instrs[i+1]
		}
		in.instruction(instr)
	}
}

// edge goes from a block to its successor number n.
func (in *instance) edge(from *ssa.BasicBlock, n int) {
	to := from.Succs[n]
	var phis []value
	for phi := range order.Phis(to) {
		phis = append(phis, in.value(phi.Edges[slices.Index(to.Preds, from)]))
	}
	if r := in.resumption; r != nil && r.leaves(to) {
		r.continueAt(to, phis)
	} else {
		in.jump(to, phis)
	}
}

func (in *instance) jump(to *ssa.BasicBlock, phis []value) {
	if in.starts[to.Index] == nil {
		start := in.NewBlock()
		in.starts[to.Index], in.pending[to.Index] = start, true
		for phi := range order.Phis(to) {
			var x value
			for _, scalar := range in.shapeOf(phi.Type()).scalars {
				t, _ := lir.TypeOf(scalar.Kind)
				x = append(x, in.NewPhi(start, t))
			}
			in.values[phi] = x
		}
	}
	in.Jump(in.starts[to.Index], flatten(phis)...)
}

func (in *instance) branch(instr *ssa.If) {
	condition := in.scalar(instr.Cond)
	if condition.Op == lir.Const {
		in.edge(instr.Block(), 1-int(condition.Int))
		return
	}
	ifTrue, ifFalse := in.Branch(condition)
	for n, way := range []*lir.Block{ifTrue, ifFalse} {
		in.Block = way
		in.edge(instr.Block(), n)
	}
}

func (in *instance) instruction(instr ssa.Instruction) {
	switch instr := instr.(type) {
	case *ssa.Phi, *ssa.DebugRef:
	case *ssa.Jump:
		if loop, ok := clearingLoopOf(instr.Block()); ok {
			in.finishClearing(loop)
		} else {
			in.edge(instr.Block(), 0)
		}
	case *ssa.If:
		in.branch(instr)
	case *ssa.Return:
		if order.SkipsDefers(instr) {
			in.runOp(new(ssa.RunDefers))
			in.block(in.fn.Recover)
		} else {
			in.leave(in.valuesOf(instr.Results))
		}
	case *ssa.Panic:
		in.panic(instr)
	case *ssa.Defer:
		if in.deferrals != nil {
			in.deferCall(instr)
		} else {
			in.runOp(instr)
		}
	case *ssa.RunDefers:
		if in.deferrals != nil {
			in.runDefers(instr.Block())
		} else {
			in.runOp(instr)
		}
	case *ssa.Store:
		in.assign(instr)
	case *ssa.MapUpdate:
		in.mapUpdate(instr)
	case *ssa.Send:
		in.send(instr)
	case ssa.Value:
		if _, isTuple := instr.Type().(*types.Tuple); isTuple {
			in.tuples[instr] = in.several(instr)
		} else {
			in.values[instr] = in.single(instr)
		}
	default:
		in.runOp(instr)
	}
}

// several returns the components of an instruction that can have more than one result.
func (in *instance) several(v ssa.Value) []value {
	switch v := v.(type) {
	case *ssa.Call:
		return in.call(v)
	case *ssa.Lookup:
		return in.lookup(v)
	case *ssa.TypeAssert:
		return in.typeAssert(v)
	case *ssa.Next:
		return in.nextTurn(v)
	case *ssa.UnOp:
		return in.receive(v)
	}
	return in.runOp(v.(ssa.Instruction))
}

func (in *instance) single(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Extract:
		if tuple, ok := in.tuples[v.Tuple]; ok {
			return tuple[v.Index]
		}
		return in.resumption.fetch(v)
	case *ssa.BinOp:
		return in.binary(v)
	case *ssa.UnOp:
		return in.unary(v)
	case *ssa.Convert:
		return in.convert(v)
	case *ssa.ChangeType:
		if types.IsInterface(v.Type()) {
			return in.changeInterface(v, v.X)
		}
		return in.value(v.X)
	case *ssa.ChangeInterface:
		return in.changeInterface(v, v.X)
	case *ssa.MakeInterface:
		return in.makeInterface(v)
	case *ssa.MakeClosure:
		return in.makeClosure(v)
	case *ssa.Alloc:
		return in.alloc(v)
	case *ssa.FieldAddr:
		return value{in.Offset(in.address(v.X), int64(in.FieldOffset(pointee(v.X), v.Field)))}
	case *ssa.IndexAddr:
		return value{in.indexAddr(v)}
	case *ssa.Field:
		return in.part(in.shapeOf(v.X.Type()), in.value(v.X), in.FieldOffset(v.X.Type(), v.Field), in.shapeOf(v.Type()))
	case *ssa.Index:
		return in.index(v)
	case *ssa.Slice:
		return in.slice(v)
	case *ssa.MakeMap:
		hint := in.Int(0)
		if v.Reserve != nil {
			hint = in.scalar(v.Reserve)
		}
		return in.Help((*abi.Type).MakeMap, in.typeValue(in.Type(v.Type())), hint)
	case *ssa.MakeSlice:
		elem := in.typeValue(in.Layout(elemOf(v.Type())))
		return in.Help((*abi.Type).MakeSlice, elem, in.scalar(v.Len), in.scalar(v.Cap))
	case *ssa.SliceToArrayPointer:
		s, length := in.value(v.X), in.Int(pointee(v).Underlying().(*types.Array).Len())
		return in.Usually(in.Compare(lir.Ge, s[1], length), lir.Just(s[0]), in.byOp(v))
	case *ssa.Range:
		return in.startRange(v)
	}
	return in.several(v)[0]
}
