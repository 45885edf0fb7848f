package native

import (
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

// deferrals holds what a function that native code calls has deferred. Each statement runs at most
// once, so its operands get cells of the frame, and a bit says whether its call is pending.
// The function's results are in cells too, for the return after a recovery.
type deferrals struct {
	pending    *lir.Value
	statements []deferral // in an order in which they can run
	results    map[*ssa.Alloc]cells
}

type deferral struct {
	instr    *ssa.Defer
	operands map[ssa.Value]cells
}

// cells has the address of a cell for each scalar of a value.
type cells struct {
	shape     *shape
	addresses []*lir.Value
}

const maxDeferrals = 16

func (u *unit) newCells(s *shape) cells {
	c := cells{shape: s}
	for _, scalar := range s.scalars {
		c.addresses = append(c.addresses, u.Cell(scalar.IsPointer()))
	}
	return c
}

func (u *unit) fill(c cells, x value) {
	for i, scalar := range c.shape.scalars {
		u.Put(c.addresses[i], abi.Scalar{Kind: scalar.Kind}, x[i])
	}
}

func (u *unit) read(c cells) (x value) {
	for i, scalar := range c.shape.scalars {
		x = append(x, u.Load(c.addresses[i], abi.Scalar{Kind: scalar.Kind}))
	}
	return x
}

// prepareDefers starts the unit of a function that defers.
func (in *instance) prepareDefers() {
	d := &deferrals{pending: in.Cell(false), results: map[*ssa.Alloc]cells{}}
	in.deferrals, in.Defers = d, &frame.Defers{Pending: uintptr(d.pending.Int)}
	for _, b := range in.blocks {
		for _, instr := range b.Instrs {
			if statement, ok := instr.(*ssa.Defer); ok {
				in.prepareDeferral(statement)
			}
		}
	}
	for _, instr := range in.fn.Recover.Instrs {
		if load, ok := instr.(*ssa.UnOp); ok {
			result := load.X.(*ssa.Alloc)
			held := result.Type()
			if in.isMirrored(result) {
				held = load.Type()
			}
			d.results[result] = in.newCells(in.shapeOf(held))
		}
	}
	usual := in.Reentry()
	in.returnRecovered()
	in.Block = usual
	in.Put(d.pending, wordAt(0), in.Int(0))
}

func (in *instance) prepareDeferral(instr *ssa.Defer) {
	in.current = instr
	record, op, typ := in.opFor(instr)
	statement := deferral{instr, map[ssa.Value]cells{}}
	call := frame.DeferredCall{Defer: op.Run, Record: typ}
	for slot, v := range record.inputs {
		if v == nil {
			continue
		}
		if _, ok := statement.operands[v]; !ok {
			statement.operands[v] = in.newCells(in.shapeOf(v.Type()))
		}
		c := statement.operands[v]
		for i, scalar := range c.shape.scalars {
			scalar.Offset += typ.Offset(slot)
			call.Cells = append(call.Cells, frame.Cell{Scalar: scalar, At: uintptr(c.addresses[i].Int)})
		}
	}
	in.deferrals.statements, in.Defers.Calls = append(in.deferrals.statements, statement), append(in.Defers.Calls, call)
}

// fitsCells reports whether all that fn defers can be kept in cells.
func (u *unit) fitsCells(fn *ssa.Function) bool {
	for result := range fn.Signature.Results().Variables() {
		if u.shapeOf(result.Type()).large { // its address would be lost in a recovery
			return false
		}
	}
	statements := 0
	for _, b := range fn.Blocks {
		for _, instr := range b.Instrs {
			if call, ok := instr.(*ssa.Call); ok && builtinName(&call.Call) == "ssa:deferstack" {
				return false
			}
			statement, ok := instr.(*ssa.Defer)
			if !ok {
				continue
			}
			isLarge := func(v ssa.Value) bool { return u.shapeOf(v.Type()).large }
			mayRepeat := statement.DeferStack != nil || u.analyze(fn).inLoop[b]
			if statements++; mayRepeat || slices.ContainsFunc(statement.Call.Args, isLarge) {
				return false
			}
		}
	}
	return statements <= maxDeferrals
}

// isMirrored reports whether the cells of a result hold a copy of it, and not its address.
// That keeps it off the heap.
func (in *instance) isMirrored(result *ssa.Alloc) bool {
	usesAddress := func(user ssa.Instruction) bool {
		_, loads := user.(*ssa.UnOp)
		_, stores := user.(*ssa.Store)
		return !loads && !stores
	}
	return !result.Heap && !in.shapeOf(pointee(result)).large && !slices.ContainsFunc(*result.Referrers(), usesAddress)
}

// noteResult is called when a variable is made, with a nil x, and when x is stored in it.
func (in *instance) noteResult(variable ssa.Value, address, x value) {
	result, _ := variable.(*ssa.Alloc)
	c, ok := in.deferrals.results[result]
	switch {
	case !ok:
	case !in.isMirrored(result):
		in.fill(c, address)
	case x == nil:
		in.fill(c, in.zero(c.shape))
	default:
		in.fill(c, x)
	}
}

func (in *instance) returnRecovered() {
	var results []value
	for _, v := range in.fn.Recover.Instrs[len(in.fn.Recover.Instrs)-1].(*ssa.Return).Results {
		result := v.(*ssa.UnOp).X.(*ssa.Alloc)
		x := in.read(in.deferrals.results[result])
		if !in.isMirrored(result) {
			x = in.load(in.shapeOf(v.Type()), x[0])
		}
		results = append(results, x)
	}
	in.leave(results)
}

func (in *instance) setPending(op lir.Op, mask int64) {
	word := in.deferrals.pending
	in.Put(word, wordAt(0), in.Op(op, in.Load(word, wordAt(0)), in.Int(mask)))
}

func (in *instance) deferCall(instr *ssa.Defer) {
	i := slices.IndexFunc(in.deferrals.statements, func(d deferral) bool { return d.instr == instr })
	if instr.Call.IsInvoke() {
		in.checkNotNil(in.scalar(instr.Call.Value))
	}
	for _, operand := range instr.Operands(nil) {
		if c, ok := in.deferrals.statements[i].operands[*operand]; ok {
			in.fill(c, in.value(*operand))
		}
	}
	in.setPending(lir.Or, 1<<i)
}

func (in *instance) runDefers(at *ssa.BasicBlock) {
	for i, statement := range slices.Backward(in.deferrals.statements) {
		if statement.instr.Block().Dominates(at) {
			in.callDeferred(i)
			continue
		}
		pending := in.Op(lir.And, in.Load(in.deferrals.pending, wordAt(0)), in.Int(1<<i))
		in.Choose(pending, func() []*lir.Value {
			// The operands have not been computed on every way here.
			computed := map[ssa.Value]value{}
			for v, c := range statement.operands {
				computed[v], in.values[v] = in.values[v], in.read(c)
			}
			in.callDeferred(i)
			maps.Copy(in.values, computed)
			return nil
		}, lir.Just())
	}
}

func (in *instance) callDeferred(i int) {
	in.setPending(lir.And, ^(1 << i))
	call := &in.deferrals.statements[i].instr.Call
	if builtinName(call) == "" {
		if _, ok := in.callFunction(callSite{from: in, hot: true}, call); ok {
			return
		}
	}
	in.orFail(in.Help(host.RunDeferred, in.Context(), in.Int(int64(i)))[0])
}
