package ptx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// What the table's notation cannot say.

// sumRegisters returns how many registers hold a thread's part of wgmma's result.
func sumRegisters(in *Instr) int {
	const rows, threads = 64, 128
	var columns int
	for _, mod := range in.Mods {
		if strings.HasPrefix(mod, "m64n") {
			_, _ = fmt.Sscanf(mod, "m64n%d", &columns) // the table has matched it
		}
	}
	return rows * columns / threads * in.Types()[0].Bits() / 32
}

// completed settles the slots that depend on an instruction's other operands or on its cache hint.
func (f Form) completed(in *Instr) Form {
	last := len(f.Slots) - 1
	switch {
	case in.Op == "wgmma" && last == 1:
		return f.withFactors(in)
	case in.Op == "cp" && last == 3 && f.Slots[last].Role == RoleRest:
		f = f.withCopyLimit()
		last = len(f.Slots) - 1
	}
	if last >= 0 && f.Slots[last].Optional && f.Slots[last].Type == B64 { // the cache policy
		if f.Slots = slices.Clone(f.Slots); in.Has("L2::cache_hint") {
			f.Slots[last].Optional = false
		} else {
			f.Slots = f.Slots[:last]
		}
	}
	return f
}

// withCopyLimit adds the slots of cp.async: how many bytes it reads, or whether it reads none.
func (f Form) withCopyLimit() Form {
	limit := Slot{Type: U32, Optional: true, orPredicate: true}
	f.Slots = append(slices.Clip(f.Slots[:3]), limit, Slot{Type: B64, Optional: true, integer: true})
	return f
}

// withFactors adds the slots of a wgmma, whose A may be in registers.
func (f Form) withFactors(in *Instr) Form {
	factor, descriptor := in.Types()[1], Slot{Type: B64, integer: true}
	a, descriptors := descriptor, 2
	if len(in.Args) > 1 {
		if _, inRegisters := in.Args[1].(Vector); inRegisters {
			// TF32 stands for any type that only a .b32 register holds.
			word := map[Type]Type{F16: F16x2, BF16: BF16x2, TF32: TF32, "e4m3": TF32, "e5m2": TF32}[factor]
			a, descriptors = Slot{Type: cmp.Or(word, B32), Len: 4}, 1
		}
	}
	constants := 0
	if factor.Float() {
		constants = 2 // the signs
	}
	if factor.Bits() == 16 {
		constants += descriptors // whether each is transposed
	}
	f.Slots = slices.Concat([]Slot{f.Slots[0], a, descriptor, {Type: Pred, Negatable: true}},
		slices.Repeat([]Slot{{Role: RoleConstant}}, constants))
	return f
}

// tensorAddress checks [map, {coordinates}].
func (c *checker) tensorAddress(in *Instr, o Coords) error {
	rank := slices.IndexFunc([]string{"1d", "2d", "3d", "4d", "5d"}, in.Has) + 1
	if rank == 0 || len(o) != 2 {
		return fmt.Errorf("%s is not an address", o)
	}
	if err := c.declared(o[0]); err != nil {
		return err
	}
	return c.operand(in, o[1], Slot{Type: S32, Len: rank})
}

// restrictions checks the values of constants, and what operands and modifiers ask of each other.
func (c *checker) restrictions(in *Instr, slots []Slot) error {
	switch {
	case slices.ContainsFunc(slots, func(s Slot) bool { return s.Role == RoleRest }):
	case in.Op == "wgmma" && in.Has("mma_async"):
		return wgmmaConstants(in.Args[3:])
	case in.Op == "setmaxnreg":
		if n := in.Args[0].(Int); n < 24 || n > 256 || n%8 != 0 {
			return fmt.Errorf("setmaxnreg takes a multiple of 8 from 24 to 256, not %d", n)
		}
	case in.Op == "mbarrier" && slots[0].Role == RoleResult && in.Has("shared::cluster") && in.Args[0] != Sink:
		return errors.New("an arrival in .shared::cluster has no result: write _ for it")
	case in.Op == "cp" && in.Has("tensor"):
		return tensorOperand(in)
	}
	for i, arg := range in.Args {
		if n, isConstant := arg.(Int); isConstant && slots[i].Role == RoleSource {
			if why := badConstant(in, i, slots[i], n); why != "" {
				return fmt.Errorf("operand %d of %s: %d is not %s", i+1, in.Opcode(), n, why)
			}
		}
	}
	return nil
}

// badConstant says what operand i must be, if it cannot be the constant n.
func badConstant(in *Instr, i int, slot Slot, n Int) string {
	packedVideo := in.Op[0] == 'v' && strings.ContainsAny(in.Op, "24")
	count := 1
	if in.Has("red") {
		count = 2
	}
	switch {
	case packedVideo, in.Op == "movmatrix", in.Op == "stackrestore", in.Op == "mma",
		slot.Type == Pred && (in.Op == "set" || in.Op == "setp") && (in.Has("bf16") || in.Has("bf16x2")):
		return "a register"
	case in.Op == "cp" && in.Has("bulk") && slot.Type == U32 && n%16 != 0:
		return "a multiple of 16"
	case strings.HasPrefix(in.Op, "bar") && i == count && slot.Type == U32 && n%32 != 0:
		return "a multiple of 32"
	}
	return ""
}

func wgmmaConstants(args []Operand) error {
	for i, arg := range args {
		n, isConstant := arg.(Int)
		switch sign := i == 1 || i == 2; {
		case sign && n != 1 && n != -1:
			return fmt.Errorf("operand %d of wgmma is a sign, 1 or -1, not %d", i+4, n)
		case !sign && isConstant && n != 0 && n != 1:
			return fmt.Errorf("operand %d of wgmma is 0 or 1, not %d", i+4, n)
		}
	}
	return nil
}

// tensorOperand checks that the operand in global memory, and no other, has coordinates.
func tensorOperand(in *Instr) error {
	want := 1
	if in.space() == Global {
		want = 0
	}
	for i, arg := range in.Args {
		if _, has := arg.(Coords); has != (i == want) {
			return fmt.Errorf("operand %d of %s, and no other, must be [map, {coordinates}]", want+1, in.Opcode())
		}
	}
	return nil
}
