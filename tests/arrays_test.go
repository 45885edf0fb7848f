package tests

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

// TestArrays runs programs that use tensors and package algo.
func TestArrays(t *testing.T) { eachScript(t, "testdata/cases/arrays/*.go", everyTarget, printsItsOut) }

func printsOK(t *testing.T, got outcome) {
	t.Helper()
	if got != (outcome{stdout: "ok\n"}) {
		t.Error(got)
	}
}

// TestAlgoProperties tries a sample of the element types, or all with GPUREPL_FULL=1.
func TestAlgoProperties(t *testing.T) {
	eachScript(t, "testdata/algo/properties/main.go", everyTarget, func(t *testing.T, tg target, script string) {
		seed, oneIn, longest := strconv.Itoa(len(tg.name)), "12", "7000"
		if os.Getenv("GPUREPL_FULL") == "1" {
			oneIn, longest = "1", "20000"
		} else if tg.name == onGPU.name { // where the time goes to the driver's compiler
			oneIn, longest = "6", "20000"
		}
		printsOK(t, tg.run(t, script, seed, oneIn, longest))
	})
}

// TestAlgoLarge goes past 2^31 elements on a GPU that has the memory.
func TestAlgoLarge(t *testing.T) {
	eachScript(t, "testdata/algo/large/main.go", []target{unchecked, onGPU}, func(t *testing.T, tg target, script string) {
		n := 9_001
		if os.Getenv("GPUREPL_FULL") == "1" {
			n = 300_007
		}
		if tg.name == onGPU.name {
			drivertest.NeedGPU(t)
			const bytesEach = 16
			n = min(1<<31+1<<20+7, freeOnGPU(t)/bytesEach)
		}
		printsOK(t, tg.run(t, script, strconv.Itoa(n)))
	})
}

func freeOnGPU(t *testing.T) int {
	script := filepath.Join(t.TempDir(), "free.go")
	source := `package main; import ("fmt"; "gpu"); func main() { fmt.Print(gpu.Current().Memory().Free) }`
	if err := os.WriteFile(script, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	free, err := strconv.Atoi(onGPU.run(t, script).stdout)
	if err != nil {
		t.Fatal(err)
	}
	return free
}
