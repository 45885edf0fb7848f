package kernelgen

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/interp"
)

// refusals are the documented reasons for which a random kernel may not run.
var refusals = []string{
	"is still referred to after its iteration or its call has ended",
	"cannot assign to the outer variable",
	"interfaces nest too deeply",
}

// TestRandomDataKernels launches kernels on a graph of host data, through the whole runtime.
// The batches take turns with and without the simulator's checkers, and so with and without most passes.
func TestRandomDataKernels(t *testing.T) {
	total, refused := kernelCount(), map[string]int{}
	size := min(2*batchSize, (total+1)/2)
	for start := 0; start < total; start += size {
		testDataBatch(t, *firstSeed+uint64(start), min(size, total-start), start/size%2 == 0, refused)
	}
	t.Logf("of %d kernels, these were refused: %v", total, refused)
	for reason, n := range refused {
		if n > 5+total/10 {
			t.Errorf("%d of %d kernels were refused with %q", n, total, reason)
		}
	}
}

func testDataBatch(t *testing.T, seed uint64, n int, checkers bool, refused map[string]int) {
	var sources []string
	calls := "\nfunc main() {\n"
	for number := seed; number < seed+uint64(n); number++ {
		source, threads := generateDataKernel(number, fmt.Sprint("k", number))
		sources, calls = append(sources, source), calls+fmt.Sprintf("try(%d, k%[1]d, %d)\n", number, threads)
	}
	const head = `package main; import ("errors"; "fmt"; "slices"; "strings"%s); var _ = slices.Sort[[]int]`
	common := world + strings.Join(sources, "") + calls + "}\n"
	want := strings.Split(string(goRun(t, map[string]string{"main.go": fmt.Sprintf(head, "") + common + worldOnHost})),
		"\n")
	script := fmt.Sprintf(head, `; "gpu"`) + common + worldOnDevice

	drivertest.Each(t, func(t *testing.T, device string) {
		got := runScript(t, script, interp.Options{Device: device, NoCheck: !checkers})
		if len(got) != len(want) {
			t.Fatalf("got %d lines, want %d:\n%s", len(got), len(want), strings.Join(got, "\n"))
		}
		for i, source := range sources {
			reason := slices.IndexFunc(refusals, func(reason string) bool { return strings.Contains(got[i], reason) })
			if reason < 0 && got[i] != want[i] {
				t.Errorf("with checkers %t:\n got %s\nwant %s\n%s", checkers, got[i], want[i], source)
			} else if reason >= 0 && device == "sim" {
				refused[refusals[reason]]++
			}
		}
	})
}

// runScript returns the lines that a script and the checkers print.
func runScript(t *testing.T, script string, options interp.Options) []string {
	var out strings.Builder
	options.Stdout, options.Stderr = &out, &out
	session, err := interp.New(options)
	check(t, err)
	defer func() { check(t, session.Close()) }()
	if err := session.RunSource(t.Context(), "main.go", script); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	return strings.Split(out.String(), "\n")
}
