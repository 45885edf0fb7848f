package difftest

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gpurepl/gpurepl/ptx"
)

// unprobed are the instructions that compute no value from their operands
// alone. The simulator's own tests cover them.
var unprobed = strings.Fields(`activemask alloca applypriority bra brkpt brx call cvta discard elect exit fence
	griddepcontrol isspacep membar nanosleep pmevent prefetch prefetchu ret stackrestore stacksave trap`)

// allProbes makes the probes of every form in the instruction table.
var allProbes = sync.OnceValue(func() []*probe {
	probes := append(sequenceProbes(), wmmaProbes()...)
	for _, op := range ptx.Ops() {
		if slices.Contains(unprobed, op) {
			continue
		}
		for _, form := range ptx.Forms(op) {
			if !form.Retired && !inScene(ptx.NewInstr(form.Opcode)) {
				probes = append(probes, probesOf(form, ptx.NewInstr(form.Opcode))...)
			}
		}
	}
	return probes
})

func probesOf(form ptx.Form, in *ptx.Instr) []*probe {
	switch in.Op {
	case "ld", "ldu", "st", "atom", "red", "cp", "ldmatrix", "stmatrix":
		return memoryProbes(form, in)
	case "shfl", "vote", "match", "redux", "bar", "barrier":
		return warpProbes(form, in)
	case "mma":
		return []*probe{mmaProbe(form, in)}
	case "mov":
		if in.Has("b128") { // wider than an operand: sequenceProbes has it
			return nil
		}
	case "lop3":
		var probes []*probe
		for _, table := range []string{"0x00", "0x1b", "0x80", "0x96", "0xca", "0xe8"} {
			p, args := newProbe(form, " "+table)
			args[4] = table
			probes = append(probes, p.with(form, args))
		}
		return probes
	}
	p, args := newProbe(form, "")
	p.with(form, args)
	probes := []*probe{p}
	switch types := in.Types(); {
	case in.Op[0] == 'v':
		probes = append(probes, videoProbe(form, in, " selected"), videoProbe(form, in, " reselected"))
	case in.Has("cc") || in.Op == "addc" || in.Op == "subc" || in.Op == "madc":
		p.code = fmt.Sprintf("selp.b32 t0, 1, 0, %s; add.cc.u32 t0, t0, -1; %s addc.u32 %s, 0, 0;",
			p.input(ptx.Pred), p.code, p.output(ptx.U32))
	case in.Op == "fns": // the ISA defines it for a base within the word
		p.code = "and.b32 a1, a1, 31; " + p.code
	case in.Op == "cvt" && !types[0].Float() && form.Slots[0].Wider && types[0].Bits() < 64:
		args[0] = p.output(ptx.B64)
		p.code += " " + instruction(form, args)
	case approximate(p):
		p.rows = 512 + edgeCount*edgeCount*(len(p.inputs)-1)
	case in.Op != "set" && in.Op != "setp" && in.Op != "cvt" && types[0].Float():
		p.rows *= 2
	}
	return probes
}

// newProbe gives each operand of a form that is not optional a register, and returns these.
func newProbe(form ptx.Form, variant string) (p *probe, args []string) {
	p = &probe{name: form.Opcode + variant, rows: 2 * edgeCount * edgeCount}
	s := newSource(p.name)
	for _, slot := range form.Slots {
		register := p.input
		switch {
		case slot.Optional:
			continue
		case slot.Role == ptx.RoleResult:
			register = p.output
		case slot.Role != ptx.RoleSource:
			args = append(args, "")
			continue
		}
		arg := operand(slot, register)
		if slot.Paired {
			arg += "|" + p.output(ptx.Pred)
		}
		if slot.Negatable && slot.Type == ptx.Pred {
			arg = pick(s, "", "!") + arg
		}
		args = append(args, arg)
	}
	return p, args
}

func operand(slot ptx.Slot, register func(ptx.Type) string) string {
	if slot.Len == 0 {
		return register(slot.Type)
	}
	var list []string
	for range slot.Len {
		list = append(list, register(slot.Type))
	}
	return "{" + strings.Join(list, ", ") + "}"
}

func instruction(form ptx.Form, args []string) string {
	return form.Opcode + " " + strings.Join(args, ", ") + ";"
}

func (p *probe) with(form ptx.Form, args []string) *probe {
	p.code = instruction(form, args)
	return p
}

// videoProbe adds random selectors and signs.
func videoProbe(form ptx.Form, in *ptx.Instr, variant string) *probe {
	p, args := newProbe(form, variant)
	s := newSource(p.name)
	digits := func(prefix string, n int) string {
		for range n {
			prefix += fmt.Sprint(s.below(2 * n))
		}
		return prefix
	}
	part := func() string { return pick(s, ".b0", ".b1", ".b2", ".b3", ".h0", ".h1") }
	switch in.Op[len(in.Op)-1] {
	case '2':
		args[0] += pick(s, ".h0", ".h1", ".h10")
		args[1] += digits(".h", 2)
		args[2] += digits(".h", 2)
	case '4':
		args[0] += pick(s, ".b0", ".b1", ".b10", ".b2", ".b21", ".b3", ".b30", ".b310", ".b320", ".b3210")
		args[1] += digits(".b", 4)
		args[2] += digits(".b", 4)
	default:
		args[1] += pick(s, "", part(), part())
		args[2] += pick(s, "", part(), part())
		if form.Slots[3].Optional {
			args[0] += part()
			args = append(args, p.input(ptx.U32))
		}
		if form.Slots[3].Negatable {
			for _, i := range pick(s, []int{1}, []int{2}, []int{3}, []int{1, 2}, []int{1, 2, 3}) {
				args[i] = "-" + args[i]
			}
		}
	}
	return p.with(form, args)
}

// sequenceProbes cover what is not a form of its own: packing, constants and chains of carries.
func sequenceProbes() []*probe {
	var probes []*probe
	for _, c := range []struct{ outputs, inputs, code string }{
		{"b32", "b16 b16", "mov.b32 d0, {a0, a1};"},
		{"b64", "b32 b32", "mov.b64 d0, {a0, a1};"},
		{"b64", "b16 b16 b16", "mov.b64 d0, {a0, a1, 0x1234, a2};"},
		{"b16 b16", "b32", "mov.b32 {d0, d1}, a0;"},
		{"b32", "b64", "mov.b64 {_, d0}, a0;"},
		{"b16 b16 b16 b16", "b64", "mov.b64 {d0, d1, d2, d3}, a0;"},
		{"b32", "b32", "{ .reg .b8 q<4>; mov.b32 {q0, q1, q2, q3}, a0; mov.b32 d0, {q2, q0, q3, q1}; }"},
		{"b32 b32 b32 b32", "b64 b64", "{ .reg .b128 q, r; mov.b128 q, {a0, a1}; mov.b128 r, q; mov.b128 {d0, d1, d2, d3}, r; }"},
		{"b64", "b32 b32", "{ .reg .v2 .b32 v; mov.v2.b32 v, {a0, a1}; add.u32 v.y, v.y, v.x; mov.b64 d0, v; }"},
		{"b32 b32", "b32 b32", "mov.v2.b32 {d0, d1}, {a0, a1}; mov.v2.b32 {d1, d0}, {d0, d1};"},
		{"f32 f32", "f32", "add.rn.f32 d0, a0, 0.1; mul.rn.f32 d1, a0, 0d3FB999999999999A;"},
		{"f64", "f64", "add.rn.f64 d0, a0, 0.1;"},
		{"u16 s32", "u16 s32", "add.u16 d0, a0, 0x12345; div.s32 d1, a1, -7;"},
		{"u32", "u32", "add.u32 d0, a0, (3 << 4 | 1) * (7 > 2 ? -5 / 2 : 1) + ~0 % 7 + WARP_SZ;"},
		{"u32 u32 u32", "u32 u32 u32 u32", "sub.cc.u32 d0, a0, a1; subc.cc.u32 d1, a2, a3; subc.u32 d2, 0, 0;"},
		{"u32 u32 u32", "u32 u32 u32 u32", "sub.cc.u32 d0, a0, a1; madc.lo.cc.u32 d1, a2, a3, a0; subc.u32 d2, 5, 1;"},
		{"u64 u32 u64", "u64 u64 u32", "add.cc.u64 d0, a0, a1; addc.cc.u32 d1, a2, 0; addc.u64 d2, a0, 0;"},
		{"u32 u32", "u32 u32 pred", "add.cc.u32 d0, a0, a1; @a2 sub.cc.u32 d0, a0, a1; addc.u32 d1, 0, 0;"},
		{"pred pred", "pred", "and.pred d0, a0, 1; mov.pred d1, 0;"},
	} {
		p := &probe{name: c.code, code: c.code, rows: 2 * edgeCount * edgeCount}
		for t := range strings.FieldsSeq(c.outputs) {
			p.output(ptx.Type(t))
		}
		for t := range strings.FieldsSeq(c.inputs) {
			p.input(ptx.Type(t))
		}
		probes = append(probes, p)
	}
	return probes
}
