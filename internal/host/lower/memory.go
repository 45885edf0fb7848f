package lower

import (
	"go/token"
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
	return func(a *host.Activation) {
		shape.Clear(a.Addr(local))
		*(*unsafe.Pointer)(a.Addr(dst)) = a.Addr(local)
	}
}

// postpone leaves the address of a field or an element to the next instruction, if that alone
// uses it, and only to reach memory. So s[i].x = v is one statement.
func (l *lowerer) postpone(instr ssa.Instruction, rest []ssa.Instruction) bool {
	switch instr.(type) {
	case *ssa.FieldAddr, *ssa.IndexAddr:
	default:
		return false
	}
	v := instr.(ssa.Value)
	if users := *v.Referrers(); len(users) != 1 || users[0] != rest[0] {
		return false
	}
	switch user := rest[0].(type) {
	case *ssa.FieldAddr, *ssa.IndexAddr:
	case *ssa.UnOp:
		if user.Op != token.MUL {
			return false
		}
	case *ssa.Store:
		if user.Val == v {
			return false
		}
	default:
		return false
	}
	l.ops.Postpone(v)
	return true
}
