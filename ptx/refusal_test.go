package ptx

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Here Check and ptxas are given the table's forms with one thing changed, and must refuse the same.

var registerTypes = []Type{Pred, B8, U8, B16, U16, S16, F16, B32, U32, S32, F32, F16x2, B64, U64, S64, F64}

// sampleForms returns up to n seeded forms of each row of the table.
func sampleForms(n int) (forms []Form) {
	rng := rand.New(rand.NewPCG(7, 8))
	for _, op := range Ops() {
		all, taken := Forms(op), map[*row]int{}
		rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		for _, f := range all {
			mods, rows := NewInstr(f.Opcode).Mods, table().rows[op]
			r := rows[slices.IndexFunc(rows, func(r *row) bool {
				wrong, missing := r.match(mods)
				return len(wrong)+len(missing) == 0
			})]
			if taken[r]++; taken[r] <= n && op != "call" && op != "brx" && !f.Retired {
				forms = append(forms, f)
			}
		}
	}
	return forms
}

// refusals returns what ptxas says against each instruction of a kernel whose head has four lines.
func refusals(t *testing.T, head string, code []*Instr) (said []string) {
	for len(said) < len(code) {
		rest := code[len(said):min(len(said)+4000, len(code))]
		var text strings.Builder
		for _, in := range rest {
			fmt.Fprintln(&text, in)
		}
		// One mistake of our own stops ptxas before it spends time on code for this nonsense.
		_, err := assemble(t, head+text.String()+"add.s32 p, p, p; }")
		found, last := make([]string, len(rest)+1), 0
		for line := range strings.Lines(fmt.Sprint(err)) {
			var n int
			var severity string
			if _, err := fmt.Sscanf(line, "ptxas in.ptx, line %d; %s", &n, &severity); err == nil && n >= 5 && (severity == "error" || severity == "fatal") {
				_, found[n-5], _ = strings.Cut(strings.TrimSpace(line), ": ")
				last = max(last, n-4)
			}
		}
		if last == 0 {
			t.Fatalf("ptxas names no line: %.2000v", err)
		}
		said = append(said, found[:min(last, len(rest))]...) // it gives up after some mistakes
	}
	return said
}

// disagreements calls differ for each instruction that only one of Check and ptxas refuses.
func disagreements(t *testing.T, version Version, target string, code []*Instr, differ func(in *Instr, ours, theirs string)) {
	head := fmt.Sprintf(".version %s\n.target %s\n.address_size 64\n.entry k { .reg .pred p;", version, target)
	for bits := 8; bits <= 64 || bits == 128 && !version.before(Version{8, 3}); bits *= 2 {
		head += fmt.Sprintf(" .reg .b%d r%[1]d;", bits)
	}
	for _, typ := range registerTypes {
		head += fmt.Sprintf(" .reg .%s a_%[1]s;", typ)
	}
	head += " top:\n"
	theirs := refusals(t, head, code)
	module := mustParse(t, head+"}")
	body := module.Decls[0].(*Func).Body
	declarations := slices.Clip(body.Stmts)
	for i, in := range code {
		body.Stmts = append(declarations, in)
		if err := Check(module); err == nil && theirs[i] != "" {
			differ(in, "", theirs[i])
		} else if err != nil && theirs[i] == "" {
			differ(in, err.Error(), "")
		}
	}
}

func TestTargetsAndVersionsAgreeWithPtxas(t *testing.T) {
	needProgram(t, "ptxas")
	var code []*Instr
	for _, f := range sampleForms(map[bool]int{false: 2, true: 60}[full]) {
		code = append(code, instance(f))
	}
	tried := 0
	try := func(version Version, target string) {
		if tried++; !full && tried%3 != 0 {
			return
		}
		disagreements(t, version, "sm_"+target, code, func(in *Instr, ours, theirs string) {
			t.Errorf("%s sm_%s: %s\n\tCheck: %s\n\tptxas: %s", version, target, in, ours, theirs)
		})
	}
	for _, target := range strings.Fields("70 72 75 80 86 87 89 90 90a") {
		try(Version{8, 8}, target)
	}
	for v := (Version{6, 3}); v.Major < 9; v.Minor++ {
		if v.Minor > lastMinor[v.Major] {
			v = Version{v.Major + 1, 0}
		}
		for _, target := range strings.Fields("90a 90 86 80 75") {
			if !v.before(firstVersions[target]) {
				try(v, target)
				break
			}
		}
	}
}

func TestHeadersAgreeWithPtxas(t *testing.T) {
	heads := []string{"7.9 sm_80", "6.6 sm_70", "0.0 sm_10", "8.0 sm_71", "8.0 sm_80a", "8.0 sm_80, texmode_unified", "8.0 gfx90a", "8.0 compute_80"}
	for name, first := range firstVersions {
		if first.Major > 3 {
			earlier := Version{first.Major, first.Minor - 1}
			if first.Minor == 0 {
				earlier = Version{first.Major - 1, lastMinor[first.Major-1]}
			}
			heads = append(heads, first.String()+" sm_"+name, earlier.String()+" sm_"+name)
		}
	}
	if slices.Sort(heads[8:]); !full {
		heads = slices.Delete(heads, 8, len(heads)-8)
	}
	for _, head := range heads {
		src := ".version " + strings.Replace(head, " ", "\n.target ", 1) + "\n.address_size 64\n.entry k { ret; }"
		_, theirs := assemble(t, src)
		if ours := Check(mustParse(t, src)); (ours == nil) != (theirs == nil) {
			t.Errorf("%s\n\tCheck: %v\n\tptxas: %v", head, ours, theirs)
		}
	}
}

// withOperand returns in with another operand, or other elements for one that has some.
func withOperand(in *Instr, i int, o Operand) *Instr {
	changed := *in
	changed.Args = slices.Clone(in.Args)
	switch old := in.Args[i].(type) {
	case Vector:
		o = slices.Repeat(Vector{o}, len(old))
	case Pair:
		o = Pair{o, old.Second}
	case Coords:
		o = Coords{old[0], slices.Repeat(Vector{o}, len(old[1].(Vector)))}
	case Address:
		name, isName := o.(Name)
		if !isName {
			return in
		}
		o = Address{Base: name}
	}
	changed.Args[i] = o
	return &changed
}

func TestOperandTypesAgreeWithPtxas(t *testing.T) {
	needProgram(t, "ptxas")
	var code []*Instr
	for _, f := range sampleForms(map[bool]int{false: 1, true: 8}[full]) {
		in := instance(f)
		if in.Op == "wgmma" && len(in.Args) > 1 {
			if f.Slots[0].Len > 16 {
				continue // they only take longer
			}
			inRegisters := withOperand(in, 1, slices.Repeat(Vector{Name("r32")}, 4))
			inRegisters.Args = inRegisters.Args[:min(len(in.Args), 7)]
			code = append(code, mutations(inRegisters)...)
		}
		code = append(code, mutations(in)...)
	}
	// Here and there ptxas takes a type that the ISA does not, such as a predicate for a matrix. Check need not.
	disagreements(t, Version{8, 8}, "sm_90a", code, func(in *Instr, _, theirs string) {
		if theirs != "" {
			t.Errorf("%.300s\n\tCheck: \n\tptxas: %s", in, theirs)
		}
	})
}

// mutations gives each operand each type in turn, and the instruction one operand more and one less.
func mutations(in *Instr) (all []*Instr) {
	for i := range in.Args {
		for _, typ := range registerTypes {
			all = append(all, withOperand(in, i, Name("a_"+typ)))
		}
		if _, isConstant := in.Args[i].(Int); !isConstant {
			all = append(all, withOperand(in, i, Int(1)), withOperand(in, i, NewFloat32(1)), withOperand(in, i, NewFloat64(1)))
		}
	}
	if n := len(in.Args); n > 0 {
		all = append(all, NewInstr(in.Opcode(), in.Args[:n-1]...), NewInstr(in.Opcode(), append(in.Args[:n:n], Name("r64"))...))
	}
	return all
}

func TestParametersAgreeWithPtxas(t *testing.T) {
	for src, valid := range map[string]bool{
		".version 8.8 .target sm_80 .entry k(.param .u64 a, .hidden .param .u64 b) { ret; }":             true,
		".version 8.7 .target sm_80 .entry k(.hidden .param .u64 b) { ret; }":                            false,
		".version 8.8 .target sm_80 .entry k() { p: .callprototype (.param .b32 _) _ (.param .b64 _); }": true,
		".version 8.8 .target sm_80 .entry k() { p: .callprototype _ (.param .b32); }":                   false,
	} {
		m, err := Parse("", src)
		if err == nil {
			roundTrip(t, m)
			err = Check(m)
		}
		if _, theirs := assemble(t, src); valid != (err == nil) || valid != (theirs == nil) {
			t.Errorf("%s\n\tParse and Check: %v\n\tptxas: %v", src, err, theirs)
		}
	}
}
