package ir

import (
	"fmt"
	"go/token"
	"strconv"
)

// A Value is an instruction and its result.
type Value struct {
	ID    int32
	Op    Op
	Type  Type
	Flags Flags
	Args  []*Value
	Int   int64
	Aux   fmt.Stringer // comparable
	Block *Block       // nil for a leaf
	Pos   *Pos
}

// Flags hold what is known of a Value.
type Flags uint16

// The flags.
const (
	// FitsSigned and FitsUnsigned say that an I64 operation can be done in 32 bits.
	FitsSigned Flags = 1 << iota
	FitsUnsigned
	NonNegative // the operands of a division are
	Holds       // a Check cannot fail
	Assumed     // a Check that is believed and not made
	Unwritten   // a Load from memory that the kernel does not write, unless its inputs overlap
	ReadOnly    // a Load from memory that does not change during the launch
	Premise     // a Check on which the proof of an unrelated access may rest

	// Facts are the flags that range analysis finds.
	Facts = FitsSigned | FitsUnsigned | NonNegative | Holds
)

// A Pos is the innermost place in the user's source, and the calls that lead to it.
type Pos struct {
	token.Position
	Func   string
	Caller *Pos
}

// Text is an Aux that is a string.
type Text string

func (t Text) String() string { return strconv.Quote(string(t)) }

// AlignedResult is the Aux of a Load of a pointer that is as well aligned as the kernel's parameters.
const AlignedResult = Text("aligned")

// Count is an Aux that is a number.
type Count int

func (c Count) String() string { return "x" + strconv.Itoa(int(c)) }

// A Layout says where each argument of a Print goes in its record.
type Layout struct {
	Offsets []int64
	Widths  []Width
	Size    int64
	Part    bool // it belongs to a later record, and is not counted if it is dropped
}

func (l *Layout) String() string { return fmt.Sprint(l.Offsets) }

// Space is a kind of memory.
type Space uint8

// The spaces.
const (
	Generic Space = iota // any of the others
	Global
	Shared
	Local
)

// A Var is memory that the program itself declares. In Global it is a constant table.
type Var struct {
	Name    string
	Space   Space
	Size    int64
	Align   int64
	Data    []byte // of a table
	Dynamic bool   // shared memory whose size the launch gives
}

func (v *Var) String() string { return v.Name }

// IsConst reports whether v is the constant with these bits.
func (v *Value) IsConst(bits int64) bool { return v.Op == Const && v.Int == bits }

// Var returns the variable of which v is the address, or nil.
func (v *Value) Var() *Var {
	if v.Op != Addr {
		return nil
	}
	return v.Aux.(*Var)
}

// Replace makes v stand for w. It stays in its block until ResolveCopies.
func (v *Value) Replace(w *Value) {
	v.Op, v.Args, v.Aux, v.Flags = Copy, []*Value{w}, nil, 0
}

// Resolved returns the value that v stands for.
func (v *Value) Resolved() *Value {
	w := v
	for w.Op == Copy {
		w = w.Args[0]
	}
	for v.Op == Copy {
		v, v.Args[0] = v.Args[0], w
	}
	return w
}

// ResolveArgs makes v's arguments the values that they stand for.
func (v *Value) ResolveArgs() {
	for i, a := range v.Args {
		if a.Op == Copy {
			v.Args[i] = a.Resolved()
		}
	}
}

// Base splits a pointer into another and a constant number of bytes.
func (v *Value) Base() (*Value, int64) {
	var offset int64
	for v.Op == Offset || v.Op == Project {
		offset += v.Int
		v = v.Args[0]
	}
	return v, offset
}

// Root returns the pointer from which v comes by arithmetic alone.
func (v *Value) Root() *Value {
	for v.Op == Offset || v.Op == Project || v.Op == Index {
		v = v.Args[0]
	}
	return v
}

// Addend splits an integer into another and a constant.
func (v *Value) Addend() (*Value, int64) {
	if v.Op == Add && v.Type.IsInt() && v.Args[1].Op == Const {
		return v.Args[0], v.Args[1].Int
	}
	return v, 0
}

// Stored returns the type of what a Load or a Store moves.
func (v *Value) Stored() Type {
	if v.Op == Store {
		return v.Args[1].Type
	}
	return v.Type
}
