package tests

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/internal/testkit/ptxtest"
)

// eachTileForm runs f for the targets in each form of package tiles, which the scripts take as their first argument.
func eachTileForm(t *testing.T, targets []target, f func(t *testing.T, tg target, form string)) {
	t.Parallel()
	for _, form := range []string{"", "portable", "scalar"} {
		for _, tg := range targets {
			t.Run(strings.TrimSuffix(tg.name+"/"+form, "/"), func(t *testing.T) {
				t.Parallel()
				f(t, tg, form)
			})
		}
	}
}

func tileScript(name string) string {
	return drivertest.Must(filepath.Abs(filepath.Join("testdata", "tiles", name)))
}

func TestTileFeatures(t *testing.T) {
	targets := []target{checked, onGPU}
	if os.Getenv("GPUREPL_FULL") != "" {
		targets = append(targets, unchecked)
	}
	eachTileForm(t, targets, func(t *testing.T, tg target, form string) {
		want := outcome{stdout: read(t, tileScript("features.out"))}
		if got := tg.run(t, tileScript("features.go"), form); got != want {
			t.Error(got)
		}
	})
}

func TestRandomMatMul(t *testing.T) {
	eachTileForm(t, []target{unchecked, onGPU}, func(t *testing.T, tg target, form string) {
		seed, cases, largest := strconv.Itoa(1+len(form)), "6", "140"
		if os.Getenv("GPUREPL_FULL") != "" {
			cases, largest = "90", "300"
		} else if tg.name == onGPU.name {
			cases = "18"
		}
		if tg.name == onGPU.name {
			largest = "1700"
		}
		printsOK(t, tg.run(t, tileScript("matmul.go"), form, seed, cases, largest))
	})
}

// TestTilesAssemble covers the GPUs that the simulator does not stand for.
func TestTilesAssemble(t *testing.T) {
	t.Parallel()
	for _, arch := range []string{"sm_70", "sm_120"} {
		got := gpurepl(t, "ptx", "--arch", arch, tileScript("features.go"), "chain[half,half]")
		if got.status != 0 || strings.Contains(got.stdout, "mma.sync") != (arch == "sm_120") {
			t.Fatal(got)
		}
		ptxtest.Assemble(t, got.stdout)
	}
}
