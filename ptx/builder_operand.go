package ptx

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
)

// operand converts an argument of a Builder's instruction for its slot.
func (b *Builder) operand(in *Instr, arg any, slot Slot) (o Operand, err error) {
	o, ok := arg.(Operand)
	if !ok {
		if o, err = goConstant(arg, slot.Type); err != nil {
			return nil, err
		}
	}
	if err := b.checker.declared(o); err != nil {
		return nil, err
	}
	if name, ok := o.(Name); ok && slot.Role == RoleAddress {
		o = Address{Base: name}
	}
	switch o := o.(type) {
	case Name:
		return b.readable(in, o, slot)
	case Address:
		v, ok := b.checker.scope.find(string(o.Base)).(*Var)
		wide := in.Op != "cp" && (in.space() == "" || in.space() == Global)
		if ok && wide && slot.Role == RoleAddress && v.Space == Reg && v.Type.Bits() < 64 {
			return nil, fmt.Errorf("%s is a .%s, and an address here has 64 bits", o.Base, v.Type)
		}
	case Int:
		// PTX would cut a constant short without a word.
		if bits := slot.Type.Bits(); bits >= 8 && (o>>(bits-1) < -1 || o>>bits > 0) {
			return nil, doesNotFit(arg, slot.Type)
		}
	}
	return o, nil
}

// readable moves a special register or a variable's address to a register, since only mov can read those.
func (b *Builder) readable(in *Instr, name Name, slot Slot) (Operand, error) {
	if slot.Role != RoleSource || in.Op == "mov" {
		return name, nil
	}
	t := specialType(name)
	if t != "" && in.Op != "cvt" && !compatible(t, slot.Type, slot.Wider) {
		return nil, fmt.Errorf("%s is a .%s, not %s", name, t, slot.describe())
	}
	if v, ok := b.checker.scope.find(string(name)).(*Var); ok && v.Space != Reg &&
		(slot.Type.Bits() == 32 || slot.Type.Bits() == 64) {
		t = Type("u" + strconv.Itoa(slot.Type.Bits()))
	}
	if t == "" || !compatible(t, slot.Type, slot.Wider) {
		return name, nil
	}
	reg := b.Reg(t)
	b.code = append(b.code, NewInstr("mov."+string(t), reg, name))
	return reg, nil
}

// goConstant converts as Go converts an untyped constant: a number goes to any type that holds it.
func goConstant(arg any, t Type) (Operand, error) {
	switch v := reflect.ValueOf(arg); {
	case v.Kind() == reflect.String:
		return Name(v.String()), nil
	case !v.CanInt() && !v.CanUint() && !v.CanFloat():
		return nil, fmt.Errorf("%v is a Go %[1]T, not a register or a number", arg)
	case v.CanFloat() || t.Float():
		return floatConstant(v.Convert(reflect.TypeFor[float64]()).Float(), t)
	case v.CanInt():
		return Int(v.Int()), nil
	case v.Uint() > math.MaxInt64 && t != "" && t.Bits() < 64:
		return nil, doesNotFit(arg, t)
	default:
		return Int(v.Uint()), nil
	}
}

func floatConstant(f float64, t Type) (Operand, error) {
	switch {
	case t == F32 || t == B32:
		if math.IsInf(float64(float32(f)), 0) && !math.IsInf(f, 0) {
			return nil, doesNotFit(f, t)
		}
		return NewFloat32(float32(f)), nil
	case t == F64 || t == B64 || t == "":
		return NewFloat64(f), nil
	case t.Float():
		return nil, fmt.Errorf("PTX has no .%s constants: convert a .f32 with cvt, or mov the bits to a register", t)
	case f != math.Trunc(f):
		return nil, fmt.Errorf("%v is not a .%s", f, t)
	case math.Abs(f) >= 1<<63:
		return nil, doesNotFit(f, t)
	}
	return Int(f), nil
}

func doesNotFit(number any, t Type) error { return fmt.Errorf("%v does not fit a .%s", number, t) }
