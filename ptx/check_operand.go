package ptx

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

func (c *checker) operand(in *Instr, o Operand, slot Slot) error {
	switch slot.Role {
	case RoleAddress:
		return c.address(in, o)
	case RoleConstant:
		if _, ok := o.(Int); !ok {
			return fmt.Errorf("%s is not an integer constant", o)
		}
		return nil
	case RoleLabel:
		switch c.scope.find(o.String()).(type) {
		case *Label, *Targets:
			return nil
		}
		return fmt.Errorf("there is no label %s", o)
	case RoleRest:
		return c.declared(o)
	}
	if slot.orPredicate && c.value(in, o, Slot{Type: Pred, Negatable: true}) == nil {
		return nil
	}
	if pair, ok := o.(Pair); ok && slot.Paired {
		if err := c.value(in, pair.Second, Slot{Role: RoleResult, Type: Pred}); err != nil {
			return err
		}
		o = pair.First
	}
	list, ok := o.(Vector)
	if !ok {
		return c.value(in, o, slot)
	}
	want := max(slot.Len, 1)
	if n := len(list); in.Op == "mov" && slot.Len == 0 && slot.Type.untyped() && (n == 2 || n == 4) {
		want, slot.Type = n, bitType(slot.Type.Bits()/n)
	}
	if len(list) != want {
		return fmt.Errorf("%s has %d values, not %d", o, len(list), want)
	}
	slot.Len = 0
	for _, element := range list {
		if err := c.element(in, element, slot); err != nil {
			return err
		}
	}
	return nil
}

// element checks one of the values in braces.
func (c *checker) element(in *Instr, o Operand, slot Slot) error {
	matrix := in.Op == "mma" || in.Op == "wgmma" || in.Op == "stmatrix"
	switch o.(type) {
	case Name:
		if v, ok := c.scope.find(o.String()).(*Var); ok && slot.Type == F32 && !matrix &&
			(v.Type == U32 || v.Type == S32) {
			return nil // as ptxas has it
		}
	case Int, Float32, Float64:
		if _, double := o.(Float64); matrix && (slot.Type == B32 || double && slot.Type == F32) {
			return fmt.Errorf("%s is not a register", o)
		}
	}
	return c.value(in, o, slot)
}

func bitType(bits int) Type { return Type("b" + strconv.Itoa(bits)) }

// value checks an operand that is not in braces.
func (c *checker) value(in *Instr, o Operand, slot Slot) error {
	var fits bool
	switch o := o.(type) {
	case Name:
		return c.name(in, o, slot)
	case Not:
		if slot.Negatable && slot.Type == Pred {
			return c.name(in, Name(o), slot)
		}
	case Neg:
		if slot.Negatable && slot.Type != Pred {
			return c.name(in, Name(o), slot)
		}
	case Ref:
		if slot.Role == RoleSource {
			return c.declared(o)
		}
	case Element:
		if slot.Role == RoleSource && (in.Op == "mov" || in.Op == "cvta") {
			return c.declared(o)
		}
	case Int:
		fits = !slot.Type.Float() && !slot.Type.packedIntegers()
	case Float32:
		fits = slot.Type == F32 || slot.Type == F64 || slot.Type == B32 && !slot.integer
	case Float64:
		fits = slot.Type == F32 || slot.Type == F64 || slot.Type == B64 && !slot.integer
	}
	switch {
	case slot.Role == RoleResult:
		return fmt.Errorf("%s is not a register", o)
	case !fits || slot.Len > 0:
		return fmt.Errorf("%s is not %s", o, slot.describe())
	}
	return nil
}

func (s Slot) describe() string {
	if s.Len > 0 {
		return fmt.Sprintf("a vector of %d .%s", s.Len, s.Type)
	}
	return "a ." + string(s.Type)
}

func (c *checker) name(in *Instr, name Name, slot Slot) error {
	if name == Sink && slot.Role == RoleResult {
		return nil
	}
	base, selector, selected := strings.Cut(string(name), ".")
	declaration := c.scope.find(base)
	v, isVar := declaration.(*Var)
	if !isVar || v.Space != Reg {
		return c.nonRegister(in, name, declaration, slot)
	}
	have := Slot{Type: v.Type, Len: v.Vector}
	if selected {
		if video := strings.HasPrefix(in.Op, "v") && len(selector) > 1; !video &&
			(v.Vector == 0 || !isComponent(selector)) {
			return fmt.Errorf("%s has no part .%s", base, selector)
		}
		have.Len = 0
	}
	if in.Op == "mov" && have.Len > 0 && slot.Len == 0 {
		have = Slot{Type: bitType(have.Len * have.Type.Bits())}
	}
	want := slot
	if slot.integer {
		want.Type = "u" + slot.Type[1:]
	}
	if have.Type == F16x2 && !want.Type.Float() && (slot.Wider && in.Op != "isspacep" || in.Op == "mov") {
		have.Type = B32 // as ptxas has it
	}
	if have.Len != want.Len || !compatible(have.Type, want.Type, want.Wider) {
		return fmt.Errorf("%s is %s, not %s", name, have.describe(), want.describe())
	}
	return nil
}

// nonRegister checks a special register, or a variable or function that stands for its address.
func (c *checker) nonRegister(in *Instr, name Name, declaration node, slot Slot) error {
	_, isLabel := declaration.(*Label)
	switch {
	case declaration == nil && specialType(name) == "":
		return fmt.Errorf("%s is not declared", name)
	case slot.Role == RoleResult, isLabel:
		return fmt.Errorf("%s is not a register", name)
	case declaration == nil && in.Op != "mov" && in.Op != "cvt":
		return fmt.Errorf("only mov and cvt can read the special register %s", name)
	case declaration == nil && specialType(name) == Pred:
		if slot.Type == Pred {
			return nil
		}
	case !slot.Type.Float() && slot.Type != Pred:
		if _, isVar := declaration.(*Var); !isVar || takesAddresses(in.Op) {
			return nil
		}
		return fmt.Errorf("%s is a variable in memory: load it with ld, or take its address with mov", name)
	}
	return fmt.Errorf("%s is not %s", name, slot.describe())
}

// takesAddresses reports whether a variable's name stands for its address in an instruction.
func takesAddresses(op string) bool {
	return op == "mov" || op == "cvta" || op == "isspacep" || op == "mapa" || op == "getctarank"
}

// compatible reports whether a register of type have can stand for the type
// want: integers go with integers, and a bit type with anything of its width.
func compatible(have, want Type, wider bool) bool {
	switch {
	case have == want:
		return true
	case have == Pred || want == Pred, have.Bits() < want.Bits(), have.Bits() > want.Bits() && !wider:
		return false
	}
	return have.untyped() || want.untyped() || !want.Float() && !have.Float() && !want.packedIntegers()
}

func (c *checker) address(in *Instr, o Operand) error {
	var base Name
	switch o := o.(type) {
	case Address:
		base = o.Base
	case Element:
		base = o.Array
	case Coords:
		return c.tensorAddress(in, o)
	default:
		return fmt.Errorf("%s is not an address, which stands in brackets", o)
	}
	if err := c.declared(o); err != nil || base == "" {
		return err
	}
	name, _, _ := strings.Cut(string(base), ".")
	v, isVar := c.scope.find(name).(*Var)
	switch space := in.space(); {
	case !isVar, v.Space == Reg && (v.Type.Float() || v.Type == Pred || v.Type.Bits() < 32 && in.Op == "cp"):
		return fmt.Errorf("%s does not hold an address", base)
	case v.Space != Reg && space != "" && v.Space != space && in.Op != "cp" && in.Op != "tensormap":
		return fmt.Errorf("%s is in .%s memory, not .%s", base, v.Space, space)
	}
	return nil
}

// declared checks only that the names in an operand exist.
func (c *checker) declared(o Operand) error {
	var parts []Operand
	switch o := o.(type) {
	case nil:
		return errors.New("an operand is missing")
	case Name:
		base, _, _ := strings.Cut(string(o), ".")
		if o != "" && o != Sink && c.scope.find(base) == nil && specialType(o) == "" {
			return fmt.Errorf("%s is not declared", o)
		}
	case Not:
		parts = []Operand{Name(o)}
	case Neg:
		parts = []Operand{Name(o)}
	case Address:
		parts = []Operand{o.Base}
	case Ref:
		parts = []Operand{o.Name}
	case Element:
		parts = []Operand{o.Array, o.Index}
	case Pair:
		parts = []Operand{o.First, o.Second}
	case Vector:
		parts = o
	case List:
		parts = o
	case Coords:
		parts = o
	}
	for _, part := range parts {
		if err := c.declared(part); err != nil {
			return err
		}
	}
	return nil
}
