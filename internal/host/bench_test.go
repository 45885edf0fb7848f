package host_test

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/traefik/yaegi/interp"

	"github.com/gpurepl/gpurepl/internal/host/native"
	"github.com/gpurepl/gpurepl/stdlib"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// BenchmarkBesideYaegi runs each program of testdata/bench lowered and on plain yaegi, in turns.
// It reports the lowered time as a multiple of yaegi's, and prints the geometric mean.
func BenchmarkBesideYaegi(b *testing.B) {
	files, _ := filepath.Glob("testdata/bench/*.go")
	ratios := map[string]float64{}
	b.Setenv(native.Variable, "off")
	for _, file := range files {
		b.Run(strings.TrimSuffix(filepath.Base(file), ".go"), func(b *testing.B) {
			src, err := os.ReadFile(file)
			if err != nil {
				b.Fatal(err)
			}
			lowered, plain := loweredRun(b, string(src)), plainRun(b, string(src))
			if got, want := lowered(), plain(); got != want {
				b.Fatalf("lowered code returns %d, yaegi %d", got, want)
			}
			var ours, theirs time.Duration
			for b.Loop() {
				ours += timed(lowered)
				theirs += timed(plain)
			}
			ratios[file] = float64(ours) / float64(theirs)
			b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
			b.ReportMetric(float64(theirs)/float64(b.N), "yaegi-ns/op")
			b.ReportMetric(ratios[file], "x-yaegi")
		})
	}
	product := 1.0
	for _, ratio := range ratios {
		product *= ratio
	}
	fmt.Printf("geometric mean: %.2f x-yaegi\n", math.Pow(product, 1/float64(len(ratios))))
}

func timed(f func() int) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

func loweredRun(b *testing.B, src string) func() int {
	s := loadScript(b, src+"\nfunc main() {}")
	f, err := s.FuncValue(s.pkg.Func("Run"))
	if err != nil {
		b.Fatal(err)
	}
	return f.Interface().(func() int)
}

func plainRun(b *testing.B, src string) func() int {
	in := interp.New(interp.Options{})
	if err := in.Use(interp.Exports{"math/math": {"Sqrt": reflect.ValueOf(math.Sqrt)}}); err != nil {
		b.Fatal(err)
	}
	if _, err := in.Eval(src); err != nil {
		b.Fatal(err)
	}
	return in.Symbols("main")["main"]["Run"].Interface().(func() int)
}

// BenchmarkLoad loads and runs programs of three sizes, and reports the time for each of their loops.
// In "many" each loop is a function; in "long" they are all in main.
func BenchmarkLoad(b *testing.B) {
	for _, shape := range []string{"many", "long"} {
		for _, n := range []int{30, 300, 3000} {
			var declarations, calls strings.Builder
			for i := range n {
				body := fmt.Sprintf("for i := range 3 { if total%%2 == 0 { total += i * %d } else { list = append(list[:0], i) } }", i)
				if shape == "many" {
					fmt.Fprintf(&declarations, "func f%d() { %s }\n", i, body)
					body = fmt.Sprintf("f%d()", i)
				}
				fmt.Fprintln(&calls, body)
			}
			src := fmt.Sprintf("package main\nvar total int\nvar list []int\n%sfunc main() {\n%s}", &declarations, &calls)
			b.Run(fmt.Sprint(shape, "/", n), func(b *testing.B) {
				for b.Loop() {
					s := newSession(io.Discard, io.Discard)
					pkg, err := s.program.File("main.go", src)
					if err == nil {
						err = s.Run(b.Context(), pkg)
					}
					if err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/loop")
			})
		}
	}
}

// BenchmarkLaunchCall measures the interpreter's share of a launch: the script's call, and what
// the runtime then asks of the Host.
func BenchmarkLaunchCall(b *testing.B) {
	s := loadScript(b, `package main
import "gpu"
func saxpy(a float32, x, y []float32) {}
func launch(times, n int, a float32) bool {
	var x, y *gpu.Array[float32]
	for range times {
		gpu.Launch(saxpy, gpu.Cover(n), a, x, y)
	}
	return true
}
func main() {}`)
	s.symbols.Override(stdlib.GPU, func() map[string]any {
		return map[string]any{"Launch": func(kernel any, _ gpu.Config, args ...any) {
			s.Caller()
			_, p := s.Unbox(kernel)
			s.Func(nil, p)
			for _, arg := range args {
				s.Unbox(arg)
			}
		}}
	})
	s.call(b, "launch", 1, 1000, float32(2))
	b.ReportAllocs()
	b.ResetTimer()
	s.call(b, "launch", b.N, 1000, float32(2))
}
