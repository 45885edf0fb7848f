package lower

import (
	"slices"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// A tenant is a value that lies, at some time, in a field of the frame that can hold pointers.
type tenant struct {
	field int
	value value
}

// clearer returns a host.Body's ClearDead. It works out what is dead only when it is called.
func (al *allocator) clearer(frame *abi.Type) func(ssa.Instruction, unsafe.Pointer) {
	tenants, fields, schedule := al.tenants, al.fields, al.order
	return func(at ssa.Instruction, values unsafe.Pointer) {
		needed := make([]bool, len(fields))
		for t := range tenants {
			needed[t.field] = needed[t.field] || isLive(schedule, t.value, at)
		}
		for t := range tenants {
			if !needed[t.field] {
				fields[t.field].Clear(unsafe.Add(values, frame.Offset(t.field)))
			}
		}
	}
}

// isLive reports whether v, or what is in the same memory, can be used by the instruction at or after it.
// If that is nil, only the recover block can follow.
func isLive(schedule [][]ssa.Instruction, v value, at ssa.Instruction) bool {
	search := useSearch{schedule: schedule, at: at, seen: map[*ssa.BasicBlock]bool{}}
	search.definition, _ = v.Value.(ssa.Instruction)
	for _, user := range *v.Referrers() {
		if part, ok := user.(*ssa.Extract); ok && part.Index != v.index {
			continue
		}
		switch user := user.(type) {
		case *ssa.Extract, *ssa.ChangeType, *ssa.Convert, *ssa.FieldAddr, *ssa.IndexAddr:
			if isLive(schedule, value{Value: user.(ssa.Value)}, at) {
				return true
			}
		case *ssa.Phi:
			for i, pred := range user.Block().Preds {
				if user.Edges[i] == v.Value && search.backFrom(pred, len(schedule[pred.Index])) {
					return true
				}
			}
			continue
		}
		b := user.Block()
		if b == b.Parent().Recover || search.backFrom(b, slices.Index(schedule[b.Index], user)+1) {
			return true
		}
	}
	return false
}

// A useSearch goes back from the uses of a value to its definition, looking for one instruction.
type useSearch struct {
	schedule       [][]ssa.Instruction
	at, definition ssa.Instruction
	seen           map[*ssa.BasicBlock]bool
}

func (s *useSearch) backFrom(b *ssa.BasicBlock, end int) bool {
	for _, instr := range slices.Backward(s.schedule[b.Index][:end]) {
		switch instr {
		case s.definition:
			return false
		case s.at:
			return true
		}
	}
	return slices.ContainsFunc(b.Preds, func(pred *ssa.BasicBlock) bool {
		if s.seen[pred] {
			return false
		}
		s.seen[pred] = true
		return s.backFrom(pred, len(s.schedule[pred.Index]))
	})
}
