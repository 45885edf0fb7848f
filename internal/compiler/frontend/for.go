package frontend

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// count returns how many indices the loop has on an axis of the grid.
func (e emitter) count(axis int) *ir.Value {
	return e.intern(inputKey{nil, kernel.Count, int64(axis)}, kernel.Input{Kind: kernel.Count, Axis: axis}).leaf(e, 0)
}

// loopIndices returns the arguments of the body of a loop over that many axes, and whether the
// thread has any work.
func (e emitter) loopIndices(axes int) (args []value, inside *ir.Value) {
	if e.request.Mode == ForTiles {
		inside = e.Bool(true)
		for axis := range axes {
			args = append(args, value{e.globalIndex(axis)})
			inside = e.Binary(ir.And, inside, e.Binary(ir.Lt, args[axis][0], e.count(axis)))
		}
	} else {
		rest := e.globalIndex(0)
		for axis := range axes - 1 {
			args = append(args, value{e.Binary(ir.RemU, rest, e.count(axis))})
			rest = e.Binary(ir.DivU, rest, e.count(axis))
		}
		args, inside = append(args, value{rest}), e.Binary(ir.Lt, rest, e.count(axes-1))
	}
	slices.Reverse(args)
	return args, inside
}
