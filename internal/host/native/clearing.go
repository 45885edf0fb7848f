package native

import (
	"go/token"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

// A clearingLoop is one that the Go compiler turns into a call too:
//
//	for i := range x { x[i] = 0 }
//
// Its first turn runs as it is written, with all its checks, and then does the work of the others.
type clearingLoop struct {
	element *ssa.IndexAddr
	end     ssa.Value
}

// clearingLoopOf reports whether body is all that such a loop does.
func clearingLoopOf(body *ssa.BasicBlock) (loop clearingLoop, ok bool) {
	header, n := body.Succs[0], len(body.Instrs)
	// The header has a phi, the step, the test and the branch.
	if header.Comment != "rangeindex.loop" || len(header.Instrs) != 4 || header.Succs[0] != body || n < 3 {
		return loop, false
	}
	test := header.Instrs[2].(*ssa.BinOp)
	store, _ := body.Instrs[n-2].(*ssa.Store)
	element, _ := body.Instrs[n-3].(*ssa.IndexAddr)
	if store == nil || element == nil || store.Addr != element || element.Index != test.X || !isZeroBits(store.Val) {
		return loop, false
	}
	for _, instr := range body.Instrs[:n-3] {
		if !leadsToSameSlice(instr, test.X) {
			return loop, false
		}
	}
	return clearingLoop{element, test.Y}, len(body.Preds) == 1
}

// isZeroBits reports whether v is the constant 0 or false.
func isZeroBits(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	basic, _ := v.Type().Underlying().(*types.Basic)
	if !ok || basic == nil || c.Value == nil || basic.Info()&(types.IsNumeric|types.IsBoolean) == 0 {
		return false
	}
	return c.Value.ExactString() == "0" || c.Value.ExactString() == "false"
}

// leadsToSameSlice reports whether instr gives the same in each turn, though numbers are cleared.
func leadsToSameSlice(instr ssa.Instruction, index ssa.Value) bool {
	switch instr := instr.(type) {
	case *ssa.FieldAddr:
		return true
	case *ssa.IndexAddr:
		return instr.Index != index
	case *ssa.UnOp:
		_, isNumber := instr.Type().Underlying().(*types.Basic)
		return instr.Op == token.MUL && !isNumber
	}
	return false
}

// finishClearing ends the body of the loop.
func (in *instance) finishClearing(loop clearingLoop) {
	const fewest = 16 // for which the call is faster
	x, i, end := loop.element.X, in.scalar(loop.element.Index), in.scalar(loop.end)
	var length *lir.Value
	if in.kindOf(x) == reflect.Slice {
		length = in.value(x)[1]
	} else {
		length = in.Int(pointee(x).Underlying().(*types.Array).Len())
	}
	left := in.Op(lir.Sub, end, i)
	worthIt := in.Op(lir.And, in.Compare(lir.Ge, left, in.Int(fewest)), in.Compare(lir.Le, end, length))
	last := in.Choose(worthIt, func() []*lir.Value {
		size := int64(in.Layout(pointee(loop.element)).Size())
		in.Clear(in.scalar(loop.element), in.Op(lir.Mul, left, in.Int(size)))
		return value{in.Op(lir.Sub, end, in.Int(1))}
	}, lir.Just(i))
	in.jump(loop.element.Block().Succs[0], []value{last})
}
