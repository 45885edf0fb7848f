package value

import (
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// A Boxing is how interfaces hold the values of one run-time type. With it a launch that sees the
// same argument types again needs no look-up.
type Boxing struct {
	typ      *abi.Type
	indirect bool // the interface holds the value's address, not the value
}

// BoxingOf returns the boxing of v's type.
func BoxingOf(v any) Boxing {
	if v == nil {
		return Boxing{}
	}
	t := abi.Unpack(v).Type
	return Boxing{t, !t.Direct()}
}

// Matches reports whether v has the type.
func (b Boxing) Matches(v any) bool { return abi.Unpack(v).Type == b.typ }

// Addr returns the address of the value of v, which must match. A value of one pointer is put in room.
func (b Boxing) Addr(v any, room *unsafe.Pointer) unsafe.Pointer {
	if *room = abi.Unpack(v).Data; b.indirect {
		return *room
	}
	return unsafe.Pointer(room)
}

// FuncAddr returns the address of a copy of the function value in v.
func FuncAddr(v any) unsafe.Pointer { return Boxing{}.Addr(v, new(unsafe.Pointer)) }
