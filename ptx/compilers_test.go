package ptx

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
)

// testdata/clang.ptx comes from this command, run in testdata:
//
//	clang++ -x cuda --cuda-device-only --cuda-gpu-arch=sm_80 -nocudainc -nocudalib -Xclang -target-feature -Xclang +ptx80 \
//		-O1 -g --cuda-noopt-device-debug -fdebug-compilation-dir=. -fno-ident -S -o clang.ptx language.cu

var full = os.Getenv("GPUREPL_FULL") == "1"

func needProgram(t *testing.T, name string) string {
	t.Helper()
	path, err := toolkit.Program(name)
	if err != nil {
		cudatest.MissingTool(t, err)
	}
	return path
}

// assemble returns the machine code of a module, or what ptxas says against it.
func assemble(t *testing.T, src string) ([]byte, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "in.ptx"), []byte(src), 0o644); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(needProgram(t, "ptxas"), "-arch=sm_90a", "-c", "-o", "out.cubin", "in.ptx")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, out)
	}
	return os.ReadFile(filepath.Join(dir, "out.cubin"))
}

// sameToPtxas checks a module, and that printing it loses nothing.
func sameToPtxas(t *testing.T, src string) {
	t.Helper()
	m := mustParse(t, src)
	if err := Check(m); err != nil {
		t.Error(err)
	}
	roundTrip(t, m)
	got, err := assemble(t, m.String())
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(src, ".loc") { // the object then holds the text itself
		return
	}
	if want, err := assemble(t, src); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the printed module assembles to other code (%v)", err)
	}
}

func TestSamplesAssemble(t *testing.T) {
	sameToPtxas(t, readFile(t, "testdata/syntax.ptx"))
	sameToPtxas(t, readFile(t, "testdata/clang.ptx"))
}

func TestNvccOutput(t *testing.T) {
	nvcc := needProgram(t, "nvcc")
	builds := []string{"language.cu -O3", "language.cu -G", "library.cu -lineinfo"}
	if full {
		builds = append(builds, "language.cu -lineinfo --source-in-ptx -rdc=true", "library.cu -G", "library.cu -use_fast_math")
	}
	for _, build := range builds {
		t.Run(build, func(t *testing.T) {
			out := filepath.Join(t.TempDir(), "out.ptx")
			args := append(strings.Fields("testdata/"+build), "-arch=sm_90", "-ptx", "-o", out)
			if log, err := exec.Command(nvcc, args...).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, log)
			}
			sameToPtxas(t, readFile(t, out))
		})
	}
}

func TestCheckAgreesWithPtxas(t *testing.T) {
	for code := range mistakes {
		if _, err := assemble(t, inKernel(code)); err == nil {
			t.Errorf("ptxas accepts %s", code)
		}
	}
	for _, code := range allowed {
		if _, err := assemble(t, inKernel(code)); err != nil {
			t.Errorf("ptxas refuses %s: %v", code, err)
		}
	}
}

// instance gives a form operands from the registers p, r8, r16 and so on.
func instance(f Form) *Instr {
	in := NewInstr(f.Opcode)
	for i, s := range f.completed(in).Slots {
		var o Operand = Name(fmt.Sprint("r", max(s.Type.Bits(), 8)))
		switch {
		case s.Role == RoleRest, s.Optional:
			continue
		case s.Role == RoleAddress && in.Has("tensor") && (i == 0) == (in.space() == Global) && i < 2:
			rank := slices.IndexFunc([]string{"1d", "2d", "3d", "4d", "5d"}, in.Has) + 1
			o = Coords{Name("r64"), slices.Repeat(Vector{Name("r32")}, rank)}
		case s.Role == RoleResult && in.Op == "mbarrier" && in.Has("shared::cluster"):
			o = Sink
		case s.Role == RoleAddress:
			o = Address{Base: "r64"}
		case s.Role == RoleLabel:
			o = Name("top")
		case s.Role == RoleConstant:
			o = map[string]Int{
				"cp": 16, "discard": 128, "applypriority": 128, "pmevent": 1, "wgmma": 1, "setmaxnreg": 40, "fence": 128,
			}[in.Op]
			if in.Has("cp_fenceproxy") {
				o = Int(128)
			}
		case s.Type == Pred:
			o = Name("p")
		}
		if s.Len > 0 {
			o = slices.Repeat(Vector{o}, s.Len)
		}
		if s.Paired {
			o = Pair{o, Name("p")}
		}
		in.Args = append(in.Args, o)
	}
	return in
}

// Each form must be valid for the oldest target and ISA that the table gives it.
func TestTableAgreesWithPtxas(t *testing.T) {
	needProgram(t, "ptxas")
	rng := rand.New(rand.NewPCG(5, 6))
	bodies := map[string][]string{}
	for _, op := range Ops() {
		forms := Forms(op)
		rng.Shuffle(len(forms), func(i, j int) { forms[i], forms[j] = forms[j], forms[i] })
		if !full {
			forms = forms[:min(len(forms), 200)]
		}
		for _, f := range forms {
			if found, err := Lookup(f.Opcode); err != nil || found.SM != f.SM {
				t.Errorf("Lookup does not find the %s that Forms gives: %v", f.Opcode, err)
			}
			if f.Retired {
				f.SM = 60
			}
			start := fmt.Sprintf(".version %s\n.target sm_%d%s\n.address_size 64\n.entry k { .reg .pred p;", f.Version, f.SM,
				map[bool]string{true: "a"}[f.ArchSpecific])
			for bits := 8; bits <= 64 || bits == 128 && f.Version.Minor >= 3; bits *= 2 {
				start += fmt.Sprintf(" .reg .b%d r%[1]d;", bits)
			}
			if op != "call" && op != "brx" {
				bodies[start] = append(bodies[start], instance(f).String())
			}
		}
	}
	for start, lines := range bodies {
		src := start + " top:\n" + strings.Join(lines, "\n")
		if err := Check(mustParse(t, src+"}")); err != nil {
			t.Error(err)
		}
		// One mistake of our own stops ptxas before it spends time on code for this nonsense.
		_, err := assemble(t, src+"\nbra nowhere; }")
		for line := range strings.Lines(fmt.Sprint(err)) {
			var n int
			if _, err := fmt.Sscanf(line, "ptxas in.ptx, line %d; error", &n); err == nil && n-5 < len(lines) {
				t.Errorf("%s %s", lines[max(n-5, 0)], line)
			}
		}
		if !strings.Contains(fmt.Sprint(err), "nowhere") {
			t.Errorf("ptxas did not reach the end: %v", err)
		}
	}
}
