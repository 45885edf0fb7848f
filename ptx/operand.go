package ptx

import (
	"math"
	"slices"
	"strings"
)

// Operand is an argument of an instruction or a value in an initialiser. The
// parser folds constant expressions, so none appears in the tree.
type Operand interface {
	String() string
	appendTo(b []byte) []byte
}

// Name is a register, a variable, a label or a function. It includes any
// selector: "%tid.x", "%v.w", "%r1.b0".
type Name string

// Sink stands for a result that is not wanted.
const Sink Name = "_"

// Not is a negated predicate: !%p.
type Not Name

// Neg is a negated register, which only vmad takes: -%r.
type Neg Name

// Int is an integer constant. An unsigned one keeps its bits.
type Int int64

// Float32 is a single-precision constant, as its bits: 0f3F800000.
type Float32 uint32

// Float64 is a double-precision constant, as its bits: 0d3FF0000000000000. A
// decimal constant is one too, and takes the type of its place of use.
type Float64 uint64

// Address is a memory operand: [Base+Offset], or [Offset] when Base is empty.
type Address struct {
	Base   Name
	Offset int64
}

// Ref is a name with more attached: table+8, generic(table)+8, or
// 0xff00(table+8) for the second byte of that address.
type Ref struct {
	Name    Name
	Offset  int64
	Generic bool
	Mask    uint64 // 0 for the whole address
}

// Element is an element of an array variable: Array[Index+Offset], counted in
// elements. Index is a register, or empty.
type Element struct {
	Array, Index Name
	Offset       int64
}

// Vector is a list in braces: {%f1, %f2}.
type Vector []Operand

// List is a list in parentheses: the results or the arguments of a call.
type List []Operand

// Coords is a list in brackets, as texture, surface and tensor instructions
// take: [tex, {%x, %y}].
type Coords []Operand

// Pair is two results: %r|%p.
type Pair struct{ First, Second Operand }

// Distance is the number of bytes between two labels in a Section: To-From.
type Distance struct{ To, From Name }

// NewFloat32 returns the constant f.
func NewFloat32(f float32) Float32 { return Float32(math.Float32bits(f)) }

// NewFloat64 returns the constant f.
func NewFloat64(f float64) Float64 { return Float64(math.Float64bits(f)) }

// NewInstr returns the instruction with a dotted opcode, such as "add.s32".
func NewInstr(opcode string, args ...Operand) *Instr {
	op, mods, dotted := strings.Cut(opcode, ".")
	in := &Instr{Op: op, Args: args}
	if dotted {
		in.Mods = strings.Split(mods, ".")
	}
	return in
}

// Opcode returns Op and Mods joined by dots.
func (in *Instr) Opcode() string { return string(in.appendOpcode(nil)) }

// Has reports whether the instruction has the modifier, given without its dot.
func (in *Instr) Has(mod string) bool { return slices.Contains(in.Mods, mod) }

// Types returns the modifiers that are types, in order.
func (in *Instr) Types() []Type {
	var types []Type
	for _, m := range in.Mods {
		if t := Type(m); t.Bits() != 0 {
			types = append(types, t)
		}
	}
	return types
}

// space returns the first state space among the modifiers, or "" for a generic address.
func (in *Instr) space() Space {
	for _, mod := range in.Mods {
		if s := spaceOf(mod); s != "" {
			return s
		}
	}
	return ""
}

// spaceOf returns the state space that a modifier names, if any.
func spaceOf(mod string) Space {
	name, _, _ := strings.Cut(mod, "::")
	switch s := Space(name); s {
	case Global, Shared, Local, Const, Param:
		return s
	}
	return ""
}
