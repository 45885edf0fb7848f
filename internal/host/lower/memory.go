package lower

import (
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
)

// maxLocal is the size of the largest variable that lives in a frame, which every call clears.
const maxLocal = 512

func (l *lowerer) alloc(instr *ssa.Alloc) host.Op {
	shape, dst := l.Layout(pointee(instr)), l.slot(instr)
	if instr.Heap || shape.Size() > maxLocal {
		l.body.Weight += shape.Size()
		return func(a *host.Activation) { *(*unsafe.Pointer)(a.Addr(dst)) = shape.New() }
	}
	local := l.field(shape)
	l.rent(local, value{Value: instr})
	return func(a *host.Activation) {
		shape.Clear(a.Addr(local))
		*(*unsafe.Pointer)(a.Addr(dst)) = a.Addr(local)
	}
}
