// Package ptxtest lets tests put generated PTX before NVIDIA's assembler, which needs no GPU.
package ptxtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
	"github.com/gpurepl/gpurepl/ptx"
)

// Assemble checks a module against the instruction table. Then a subtest, which needs ptxas, assembles
// it for each of sm_75, sm_90 and sm_120 that its target allows.
func Assemble(t *testing.T, text string) {
	t.Helper()
	module, err := ptx.Parse("generated.ptx", text)
	if err == nil {
		err = ptx.Check(module)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if !t.Run("ptxas", func(t *testing.T) { assemble(t, text, module.Target[0]) }) {
		t.FailNow()
	}
}

func assemble(t *testing.T, text, target string) {
	ptxas, err := toolkit.Program("ptxas")
	if err != nil {
		cudatest.MissingTool(t, err)
	}
	file := filepath.Join(t.TempDir(), "generated.ptx")
	if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	var oldest int
	if _, err := fmt.Sscanf(target, "sm_%d", &oldest); err != nil {
		t.Fatal(err)
	}
	for _, sm := range []int{75, 90, 120} {
		arch := fmt.Sprint("sm_", sm)
		if specific := strings.HasSuffix(target, "a"); sm < oldest || specific && sm != oldest {
			continue
		} else if specific {
			arch = target
		}
		args := []string{"-arch=" + arch, "-o", file + ".cubin", file}
		if strings.Contains(text, ".extern .func") || !strings.Contains(text, ".entry") {
			args = append(args, "--compile-only")
		}
		if out, err := exec.Command(ptxas, args...).CombinedOutput(); err != nil {
			t.Fatalf("ptxas for sm_%d: %v\n%s\n%s", sm, err, out, text)
		}
	}
}
