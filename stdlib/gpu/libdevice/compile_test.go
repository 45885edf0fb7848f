package libdevice_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/compiler"
	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/compiler/ptxgen"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

// caseVariable makes the test binary a child of BenchmarkCompile, which times the case of that name.
const caseVariable = "LIBDEVICE_COMPILE_CASE"

// The runtime warms the library up while a GPU's driver starts. On the simulator it stays cold.
var compileCases = []struct {
	name, statement string
	warm            bool
}{
	{"Expf/cold", "r = libdevice.Expf(x)", false},
	{"Expf/warm", "r = libdevice.Expf(x)", true},
	{"Logf/warm", "r = libdevice.Logf(x)", true},
	{"Tgamma/warm", "r = float32(libdevice.Tgamma(float64(x)))", true},
}

func TestMain(m *testing.M) {
	for _, c := range compileCases {
		if c.name != os.Getenv(caseVariable) {
			continue
		}
		if c.warm {
			frontend.WarmUp()
		}
		const plain = "_ = libdevice.Expf; r = x"
		compileTime(plain) // starts the compiler
		without := compileTime(plain)
		fmt.Println(int64(compileTime(c.statement)-without), int64(compileTime(c.statement)-without))
		return
	}
	m.Run()
}

func compileTime(statement string) time.Duration {
	pkg := drivertest.Must(load.Source("kernel.go", goSource(once, call[float32]{name: "kernel", inGo: statement})))
	start := time.Now()
	unit := drivertest.Must(compiler.Analyze(frontend.Request{Func: pkg.Func("kernel")}, ptxgen.Backend{}))
	drivertest.Must(unit.General(compiler.Target{SM: 90}))
	return time.Since(start)
}

// BenchmarkCompile reports the median time that a call adds to a kernel's compilation: for its first
// use in a process, which has to read the library's source, and for a later one.
func BenchmarkCompile(b *testing.B) {
	for _, c := range compileCases {
		b.Run(c.name, func(b *testing.B) {
			var firsts, laters []float64
			for b.Loop() {
				child := exec.Command(drivertest.Must(os.Executable()))
				child.Env = append(os.Environ(), caseVariable+"="+c.name)
				var first, later float64
				drivertest.Must(fmt.Sscan(string(drivertest.Must(child.Output())), &first, &later))
				firsts, laters = append(firsts, first), append(laters, later)
			}
			slices.Sort(firsts)
			slices.Sort(laters)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(firsts[len(firsts)/2]/1e6, "first-ms")
			b.ReportMetric(laters[len(laters)/2]/1e6, "later-ms")
		})
	}
}
