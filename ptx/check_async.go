package ptx

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// What the table's notation cannot say of wgmma, bulk copies and the like.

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

// completed adds the slots of a wgmma, which depend on whether A is in registers.
func (f Form) completed(in *Instr) Form {
	if in.Op != "wgmma" || len(f.Slots) != 2 {
		return f
	}
	factor, a, descriptors := in.Types()[1], Slot{Type: B64}, 2
	if len(in.Args) > 1 {
		if _, inRegisters := in.Args[1].(Vector); inRegisters {
			a, descriptors = Slot{Type: B32, Len: 4}, 1
		}
	}
	if factor == F16 && a.Len > 0 {
		a.Type = F16x2
	}
	constants := 0
	if factor.Float() {
		constants = 2 // the signs
	}
	if factor.Bits() == 16 {
		constants += descriptors // whether each is transposed
	}
	f.Slots = slices.Concat([]Slot{f.Slots[0], a, {Type: B64}, {Type: Pred, Negatable: true}},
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
	return nil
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
