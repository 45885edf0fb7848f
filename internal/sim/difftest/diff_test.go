package difftest

import (
	"encoding/hex"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver/platform"
	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
)

var update = flag.Bool("update", false, "write the GPU's answers to "+answersFile)

const probesPerModule = 64

// sample keeps one in n of the probes for which thin holds, or all with GPUREPL_FULL=1.
func sample(n int, thin func(*probe) bool) []*probe {
	if os.Getenv("GPUREPL_FULL") == "1" || *update {
		return allProbes()
	}
	return slices.DeleteFunc(slices.Clone(allProbes()), func(p *probe) bool { return thin(p) && newSource(p.name).below(n) != 0 })
}

// repetitive picks the families whose thousands of forms share a few lines of code.
func repetitive(p *probe) bool {
	return strings.HasPrefix(p.name, "set.") || p.name[0] == 'v' && !strings.HasPrefix(p.name, "vote")
}

func open(t *testing.T, name string) device {
	d, ctx := drivertest.Open(t, platform.Options{Device: name})
	return device{d, ctx}
}

func (d device) mustRun(t *testing.T, probes []*probe) []columns {
	t.Helper()
	results, err := d.run(probes)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// inBatches runs f on each module's worth of probes, in parallel, and waits.
func inBatches(t *testing.T, probes []*probe, f func(t *testing.T, batch []*probe)) {
	t.Run("from", func(t *testing.T) {
		for batch := range slices.Chunk(probes, probesPerModule) {
			t.Run(batch[0].name, func(t *testing.T) {
				t.Parallel()
				f(t, batch)
			})
		}
	})
}

// compare reports the first result that differs.
func compare(t *testing.T, p *probe, got, want columns) {
	t.Helper()
	operands := sync.OnceValue(p.operands)
	for n := range want {
		for row, w := range want[n] {
			if g := got[n][row]; g != w && (!approximate(p) || !closeEnough(p, operands().row(row), g, w)) {
				t.Errorf("%s: thread %d with the operands %#x: d%d is %#x on the simulator and %#x on the GPU\n%s",
					p.name, row, operands().row(row), n, g, w, p.code)
				return
			}
		}
	}
}

func TestAgainstRecordedAnswers(t *testing.T) {
	answers := readAnswers(t, answersFile)
	if len(answers) != len(allProbes()) {
		t.Errorf("there are %d probes but %d recorded answers", len(allProbes()), len(answers))
	}
	inBatches(t, sample(4, repetitive), func(t *testing.T, batch []*probe) {
		for i, got := range open(t, "sim").mustRun(t, batch) {
			switch p, want := batch[i], answers[batch[i].name]; {
			case want == "":
				t.Errorf("%s has no recorded answer", p.name)
			case approximate(p):
				b, err := hex.DecodeString(want)
				if err != nil || len(b) != 8*p.rows {
					t.Fatalf("%s: the recorded answer is damaged", p.name)
				}
				compare(t, p, got, newColumns(1, p.rows).setBytes(b))
			case answer(p, got) != want:
				t.Errorf("%s differs from the H100; TestAgainstGPU names the operands\n%s", p.name, p.code)
			}
		}
	})
}

// openHopper returns a GPU like the one that the simulator follows, or skips the test.
func openHopper(t *testing.T) device {
	drivertest.NeedGPU(t)
	gpu := open(t, "cuda")
	dev, err := gpu.CtxGetDevice(gpu.ctx)
	if err != nil {
		t.Fatal(err)
	}
	if major, _, err := gpu.DeviceComputeCapability(dev); err != nil || major != 9 {
		t.Skipf("the simulator follows sm_90, and this GPU's major version is %d (%v)", major, err)
	}
	return gpu
}

func TestAgainstGPU(t *testing.T) {
	gpu := openHopper(t)
	var mu sync.Mutex
	answers := map[string]string{}
	inBatches(t, sample(4, repetitive), func(t *testing.T, batch []*probe) {
		want := gpu.mustRun(t, batch)
		mu.Lock()
		for i, p := range batch {
			answers[p.name] = answer(p, want[i])
		}
		mu.Unlock()
		for i, got := range open(t, "sim").mustRun(t, batch) {
			compare(t, batch[i], got, want[i])
		}
	})
	if *update {
		if err := writeAnswers(answersFile, answers); err != nil {
			t.Fatal(err)
		}
	}
}

// A probe that does not assemble would be found only on a GPU.
func TestProbesAssemble(t *testing.T) {
	ptxas, err := toolkit.Program("ptxas")
	if err != nil {
		cudatest.MissingTool(t, err)
	}
	inBatches(t, sample(30, func(*probe) bool { return true }), func(t *testing.T, batch []*probe) {
		file := filepath.Join(t.TempDir(), "probes.ptx")
		if err := os.WriteFile(file, []byte(module(batch)), 0o644); err != nil {
			t.Fatal(err)
		}
		if out, err := exec.Command(ptxas, "-arch=sm_90", "-o", file+".cubin", file).CombinedOutput(); err != nil {
			t.Errorf("%v\n%.2000s", err, out)
		}
	})
}
