package judge

import (
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// TestMain lets the test binary stand in for gpurepl as the child process.
func TestMain(m *testing.M) {
	Serve()
	m.Run()
}

// file completes a piece of source with the imports that it uses.
func file(name, body string) File {
	text := "package main\n"
	for _, path := range []string{"fmt", "gpu", "lab", "os"} {
		if strings.Contains(body, path+".") {
			text += `import "` + path + "\";"
		}
	}
	return File{name, []byte(text + "\n" + body)}
}

// job returns one with a single case, whose starter is the submission.
func job(strict bool, submission, body string) Job {
	work := []File{file("kernel.go", submission)}
	return Job{
		Strict: strict, Submission: work, Starter: work, Imports: []string{"fmt", "gpu"}, Seed: 1,
		Checks: []File{file("check.go", `func cases(s *lab.Suite) { s.Case("only", 1, func(c *lab.Case) {`+body+"\n}) }")},
		Limits: Limits{Instructions: 1e6, Seconds: 300, MemoryMiB: 512, OutputKiB: 64},
	}
}

// told returns all that a job's verdict says: the kind and text of its problem, and its budgets.
func told(t *testing.T, j Job) string {
	t.Helper()
	v, err := Run(t.Context(), j)
	if err != nil {
		return err.Error()
	}
	text := "pass"
	if p := v.Problem(); p != nil {
		text = string(p.Kind) + ": " + p.Text
	}
	for _, o := range v.Cases {
		text += "\n" + strings.Join(o.Budgets, "\n")
	}
	return text
}

func want(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in\n%s", part, text)
		}
	}
}

func TestCounting(t *testing.T) {
	t.Parallel()
	const kernel = `var table = []float32{1, 2}
func k(out, a []float32) {
	i := gpu.ThreadIdx().X
	fmt.Println(a[0])
	v := a[i]*a[i] + gpu.AtomicLoad(&a[(i+1)%64]) + table[i%2]
	if i%2 == 0 { v *= 2 }
	gpu.AtomicStore(&out[i], v)
}`
	const check = `c.Launch(k, gpu.Grid(1).Block(64), c.Output("out", 64), c.Floats("a", 64))
for _, m := range []lab.Measure{lab.GlobalReads, lab.GlobalWrites, lab.GlobalAtomics} { c.EachAtMost(m, 9, "") }
for _, m := range []lab.Measure{lab.DivergentBranches, lab.Operations, lab.Steps, lab.Occupancy, lab.Threads} { c.AtMost(m, 999, "") }`
	want(t, told(t, job(false, kernel, check)), "reads by one thread: 4 ", "writes by one thread: 0 ", "atomics by one thread: 2 ")
	want(t, told(t, job(true, kernel, check)), "reads by one thread: 2 ", "writes by one thread: 1 ", "atomics by one thread: 2 ",
		"divergent branches: 2 ", "operations: 224 ", "occupancy: 100 ", "threads launched: 64 ")
}

func TestBarriers(t *testing.T) {
	t.Parallel()
	const helpers = `func wait() { gpu.SyncThreads() }
func waitIf(b bool) { if b { gpu.SyncThreads() } }
func leaveOrWait(b bool) { if b { return }; wait() }
func me() (n int) { n = gpu.LaneID(); return }
`
	for body, stray := range map[string]bool{
		"if t < n { gpu.SyncThreads() }": true,
		"if t < n { wait() }":            true,
		"waitIf(t < n)":                  true,
		"if me() < n { wait() }":         true,
		"for range t { wait() }":         true,
		"var in bool; if t < n { in = true }; switch { case in: wait() }": true,
		"for k := range n { if t < k { continue }; wait() }":              true,
		"f := func(k int) { if k < n { wait() } }; f(t)":                  true,
		"var in bool; p := &in; *p = t < n; if in { wait() }":             true,
		"leaveOrWait(t >= n); _ = gpu.LaneID()":                           true,

		"if n > 0 { leaveOrWait(t >= n) }": false,
		"if t >= n { return }; for k := 0; k < n; k++ { if gpu.BlockIdx().X == 0 { wait() } }":  false,
		"if t >= n { return } else { wait() }":                                                  false,
		"if t >= n { return }; for range n { for k := range 9 { if k > t { break } }; wait() }": false,
		"if t/64 == 0 { wait() }": false,
	} {
		t.Run(body, func(t *testing.T) {
			t.Parallel()
			kernel := helpers + "func k(n int) { t := gpu.ThreadIdx().X; _ = t\n" + body + "\n}"
			text := told(t, job(true, kernel, "c.Launch(k, gpu.Grid(1).Block(64), 5)"))
			if strings.HasPrefix(text, string(report.BarrierDivergence)) != stray || !stray && text != "pass\n" {
				t.Error(text)
			}
		})
	}
}

func TestSchedules(t *testing.T) {
	t.Parallel()
	const (
		exchange = "gpu.AtomicExch(&last[0], int32(gpu.GlobalIdx().X/32))"
		update   = "gpu.AtomicStore(&last[0], gpu.AtomicLoad(&last[0])+1)"
	)
	for name, c := range map[string]struct{ body, config, says string }{
		"warps":           {"if lane == 0 { " + exchange + " }", "Grid(1).Block(96)", "opposite order"},
		"blocks":          {"if lane == 0 { " + exchange + " }", "Grid(3).Block(32)", "opposite order"},
		"lanes":           {"gpu.AtomicExch(&last[0], int32(lane))", "Grid(1).Block(3)", "opposite order"},
		"warps in turns":  {"if lane == 0 { " + update + " }", "Grid(1).Block(96)", "take turns"},
		"blocks in turns": {"if lane == 0 { " + update + " }", "Grid(3).Block(32)", "take turns"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kernel := "func k(last []int32) { lane := gpu.LaneID(); " + c.body + " }"
			check := `last := c.OutputOf("last", int32(-1), 1)
c.Launch(k, gpu.` + c.config + `, last)
c.ExpectValues(last, []int32{2})`
			want(t, told(t, job(false, kernel, check)), "pass\n")
			want(t, told(t, job(true, kernel, check)), "last[0] is 0, but should be 2", c.says)
		})
	}
}

func TestElements(t *testing.T) {
	t.Parallel()
	const kernel = `func k(out []struct{ N int64; Z complex64; B [2]bool }, h []gpu.BFloat16) {
	i := gpu.ThreadIdx().X
	out[i].N, out[i].Z, out[i].B[1] = 1<<60+int64(i), complex(h[i].Float32(), 1), true
}`
	const check = `type e = struct{ N int64; Z complex64; B [2]bool }
h, out := c.Input("h", []gpu.BFloat16{gpu.ToBFloat16(1.5), gpu.ToBFloat16(-2)}), c.OutputOf("out", e{}, 3)
c.Launch(k, gpu.Grid(1).Block(2), out, h)
right := []e{{1 << 60, complex(float32(h.At(0)), 1), [2]bool{1: true}}, {1<<60 + 1, -2 + 1i, [2]bool{1: true}}}
`
	for end, says := range map[string]string{
		"c.ExpectValues(out, right)":                           "pass",
		"right[1].N--; c.ExpectValues(out, right)":             "out[1] is {1152921504606846977 (-2+1i) {false true}}, but should be {1152921504606846976",
		"c.ExpectValues(out, right[:1])":                       "only the first 1 elements should be written",
		`if out.Values().([]e)[0] == right[0] { c.Fail("x") }`: "wrong answer: x",
		"_ = right; out.At(0)":                                 "the lab is at fault: an element of out is a struct",
		`_ = right; c.Input("s", []string{""})`:                "the lab is at fault: s: ",
	} {
		t.Run(end, func(t *testing.T) {
			t.Parallel()
			want(t, told(t, job(true, kernel, check+end)), says)
		})
	}
}

func TestWorkOnTheHost(t *testing.T) {
	t.Parallel()
	const host = `func put(out, from []float32) { out[gpu.ThreadIdx().X] = from[gpu.ThreadIdx().X] }
func f(out, a *gpu.Array[float32]) {
	answer := make([]float32, a.Len())
	for i := range answer { answer[i] = a.At(i) + 1 }
	gpu.Launch(put, gpu.Grid(1).Block(a.Len()), out, answer)
}`
	const check = `a, out := c.Floats("a", 8), c.Output("out", 8)
c.Call(f, out, a)
c.Expect(out, func(i int) float64 { return a.At(i) + 1 })
`
	want(t, told(t, job(false, host, check)), "pass")
	want(t, told(t, job(true, host, check)), "computed on the host", "fetched 32 bytes", "kernel.go:6:")
	want(t, told(t, job(true, host, check+`c.AtMost(lab.BytesToHost, 32, "")`)), "pass")
}

func TestPlay(t *testing.T) {
	t.Parallel()
	const play = `func k() { helper() }
var name = os.Getenv("USER")
func main() { go gpu.Profile(func() { println(name) }) }
`
	launch := func(strict bool, helper string) string {
		j := job(strict, play+helper, "c.Launch(k, gpu.Grid(1).Block(1))")
		j.Starter = []File{file("starter.go", "func k() {}")}
		return told(t, j)
	}
	want(t, launch(true, "func helper() {}"), "pass")
	want(t, launch(false, "func helper() {}"), `not allowed: kernel.go:2:21: this lab does not allow importing "os"`)
	want(t, launch(true, "func helper() { _ = len(name) }"), "not allowed: kernel.go:4:", "what only main uses")
	want(t, launch(true, "func helper() {}; type T int; func (T) m() { os.Exit(0) }; var _ T"), "not allowed")
}

func TestSeveralFiles(t *testing.T) {
	t.Parallel()
	with := func(files ...File) string {
		j := job(true, "func k() {}", "c.Launch(k, gpu.Grid(1).Block(1))")
		j.Submission = append([]File{file("kernel.go", "func k() { helper() }\nfunc main() {}")}, files...)
		return told(t, j)
	}
	want(t, with(file("old.go", "func k() {}"), file("h.go", "func helper() {}")), "pass")
	want(t, with(file("h.go", "func helper() {}\nfunc main() {}")), "undefined: helper", "h.go was left out, since it declares main again")
	want(t, with(file("h.go", "func helper() {} // caf\xe9")), "h.go:3: the file is not UTF-8")
}
