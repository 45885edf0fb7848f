package kernel

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// A Note tells a debugger that a statement starts, and where the variables are.
type Note struct {
	// Calls has the statement's function and place, and then the inlined calls that lead there.
	Calls []Frame
	// Resumes says that the statement has begun already, and goes on after a call.
	Resumes   bool
	Statement token.Pos
	Package   *types.Package
	Variables []*Noted // of two with one name, the later hides the earlier
	// DynamicTypes has the type for each tag of an interface, counted from 1.
	DynamicTypes []types.Type
}

// A Frame is a place in a function.
type Frame struct {
	Func string
	Pos  token.Position
}

// A Noted variable is one that is in scope at a Note.
type Noted struct {
	Name   string
	Global *ssa.Global // if it is one
	Parts
}

// An interface is a tag and, after it, the address of a box with the value.
const (
	TagBytes  = 4
	BoxOffset = 8
)

// Parts says where each number or pointer of a Go value is. What no part covers is not on the device.
type Parts struct {
	Type types.Type
	List []*Part
}

// A Part is some bytes of a value.
type Part struct {
	Offset, Size int64
	Operand      int // of the note, or -1 if the part is not on the device
	// InMemory says that the operand, plus Displacement, is the part's address.
	InMemory     bool
	Displacement int64
	// Target is what a pointer points to, if that has no address. The operand then tells only whether it is nil.
	Target *Parts
	// Held is for the box of an interface. Where that is nil, the value is the one of these that has its type.
	Held []*Parts
}
