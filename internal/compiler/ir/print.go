package ir

import (
	"fmt"
	"strings"
)

// String returns the function's name, so that it can be the Aux of a Call. Dump prints all of it.
func (f *Func) String() string { return f.Name }

func (b *Block) String() string { return fmt.Sprint("b", b.ID) }

// String returns v as an operand.
func (v *Value) String() string {
	switch {
	case v.Op == Const && v.Type.IsFloat():
		return fmt.Sprint(v.FloatValue())
	case v.Op == Const:
		return fmt.Sprint(v.Int)
	case v.Op.IsLeaf() && v.Aux != nil:
		return "&" + v.Aux.String()
	case v.Op.IsLeaf():
		return fmt.Sprint(v.Op, ".", v.Int)
	}
	return fmt.Sprint("v", v.ID)
}

// Dump returns v as an instruction.
func (v *Value) Dump() string {
	var s strings.Builder
	if v.Type != Void || v.Op == Call || v.Op == LoadVector || v.Op == Asm {
		fmt.Fprintf(&s, "%v = ", v)
	}
	s.WriteString(v.Op.String())
	if v.Type != Void {
		fmt.Fprintf(&s, ".%v", v.Type)
	}
	if v.Int != 0 {
		fmt.Fprintf(&s, "[%d]", v.Int)
	}
	if v.Aux != nil {
		fmt.Fprintf(&s, " {%v}", v.Aux)
	}
	for _, a := range v.Args {
		fmt.Fprintf(&s, " %v", a)
	}
	for i, name := range []string{"signed", "unsigned", "nonnegative", "holds", "assumed", "unwritten", "readonly"} {
		if v.Flags&(1<<i) != 0 {
			s.WriteString(" !" + name)
		}
	}
	return s.String()
}

// Dump returns the function as text.
func (f *Func) Dump() string {
	var s strings.Builder
	fmt.Fprintf(&s, "func %s", f.Name)
	for _, p := range f.Params {
		fmt.Fprintf(&s, " %s:%v", p.Name, p.Type)
	}
	for _, b := range f.Blocks {
		fmt.Fprintf(&s, "\n%v:", b)
		if len(b.Preds) > 0 {
			fmt.Fprint(&s, " from ", b.Preds)
		}
		for v := range b.All() {
			s.WriteString("\n\t" + v.Dump())
		}
		if len(b.Succs) > 0 {
			fmt.Fprint(&s, " to ", b.Succs)
		}
	}
	return s.String() + "\n"
}
