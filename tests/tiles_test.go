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

// eachTileForm runs f for the targets in each form of package tiles. A form is set in the
// environment, so these tests take turns.
func eachTileForm(t *testing.T, targets []target, f func(t *testing.T, tg target, number int)) {
	for number, form := range []string{"", "portable", "scalar"} {
		for _, tg := range targets {
			t.Run(strings.TrimSuffix(tg.name+"/"+form, "/"), func(t *testing.T) {
				t.Setenv("GPUREPL_TILES", form)
				f(t, tg, number)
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
		targets = everyTarget
	}
	eachTileForm(t, targets, func(t *testing.T, tg target, _ int) { printsItsOut(t, tg, tileScript("features.go")) })
}

func TestRandomMatMul(t *testing.T) {
	eachTileForm(t, []target{unchecked, onGPU}, func(t *testing.T, tg target, seed int) {
		cases, largest := "6", "140"
		if tg.name == onGPU.name {
			cases, largest = "36", "1700"
		} else if os.Getenv("GPUREPL_FULL") != "" {
			cases, largest = "90", "300"
		}
		got := tg.run(t, tileScript("matmul.go"), strconv.Itoa(1+seed), cases, largest)
		if got != (outcome{stdout: "done\n"}) {
			t.Error(got)
		}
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
