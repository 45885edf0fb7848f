package ptxgen_test

import (
	"encoding/binary"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/gpurepl/gpurepl/internal/compiler"
	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/ptxgen"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/internal/testkit/ptxtest"
)

var update = flag.Bool("update", false, "rewrite the PTX in testdata/golden")

// A goldenLaunch is one block, on slices that lie apart. With no block, the general code is made.
type goldenLaunch struct {
	Block    [3]int
	Length   int  // of every slice
	Integers int  // the value of every int
	Whole    bool // keeps what is alike in all kernels: line information, registers, and the report of a fault
}

var boilerplate = regexp.MustCompile(`(?m)^\s*\.(loc|file|reg) .*\n|^\$fault:\n(\t.*\n)*`)

// TestGolden shows what a change does to the code of small kernels. Each file has the sections launch, k.go and ptx.
// Whether that code is right is for the tests that run it.
func TestGolden(t *testing.T) {
	files, err := filepath.Glob("testdata/golden/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatal("no files:", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive := drivertest.Must(txtar.ParseFile(file))
			var launch goldenLaunch
			if err := json.Unmarshal(archive.Files[0].Data, &launch); err != nil {
				t.Fatal(err)
			}
			got, want := launch.compile(t, string(archive.Files[1].Data)), &archive.Files[2].Data
			ptxtest.Assemble(t, got)
			if !launch.Whole {
				got = boilerplate.ReplaceAllString(got, "")
			}
			if *update {
				*want = []byte(got)
				if err := os.WriteFile(file, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			} else if got != string(*want) {
				t.Errorf("the PTX has changed. Run the test with -update, and read the difference. It is now\n%s", got)
			}
		})
	}
}

func (l goldenLaunch) compile(t *testing.T, source string) string {
	pkg := drivertest.Must(load.Source("k.go", source))
	unit := drivertest.Must(compiler.Analyze(frontend.Request{Func: pkg.Func("k")}, ptxgen.Backend{}))
	unit.Trace = func(pass string, f *ir.Func) { // Parse also verifies
		if _, err := ir.Parse(f.Dump()); err != nil {
			t.Errorf("after %s: %v in\n%s", pass, err, f.Dump())
		}
	}
	target := compiler.Target{SM: 90}
	if l.Block == [3]int{} {
		return drivertest.Must(unit.General(target)).PTX
	}
	params := make([]byte, unit.Plan.ParamBytes)
	for i, in := range unit.Plan.Inputs {
		switch {
		case in.Kind == kernel.Slice:
			binary.LittleEndian.PutUint64(params[in.Offset:], uint64(i+1)<<40)
			binary.LittleEndian.PutUint64(params[in.Offset+8:], uint64(l.Length))
		case in.Kind == kernel.Value && in.Size == 8:
			binary.LittleEndian.PutUint64(params[in.Offset:], uint64(l.Integers))
		}
	}
	return drivertest.Must(unit.Code(target, kernel.Shape{Grid: [3]int{1, 1, 1}, Block: l.Block}, params)).PTX
}
