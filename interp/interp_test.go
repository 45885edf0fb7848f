package interp_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/interp"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

func newSession(t *testing.T, options interp.Options) *interp.Session {
	t.Helper()
	if options.Device == "" {
		options.Device = "sim"
	}
	s, err := interp.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// want checks that src gives values that print as text.
func want(t *testing.T, s *interp.Session, src, text string) []any {
	t.Helper()
	values, err := s.Eval(t.Context(), src)
	if got := strings.TrimSpace(fmt.Sprintln(values...)); err != nil || got != text {
		t.Errorf("%s: got %q, %v; want %q", src, got, err, text)
	}
	return values
}

func wantError[E error](t *testing.T, s *interp.Session, src, fragment string) E {
	t.Helper()
	_, err := s.Eval(t.Context(), src)
	found, ok := errors.AsType[E](err)
	if !ok || !strings.Contains(err.Error(), fragment) {
		t.Fatalf("%s: got %T %[2]v; want %T with %q", src, err, found, fragment)
	}
	return found
}

func TestValuesComeBack(t *testing.T) {
	s := newSession(t, interp.Options{})
	want(t, s, `type T struct{ n int }; func (t T) String() string { return fmt.Sprint("T", t.n) }`, "")
	if _, ok := want(t, s, "T{1}", "T1")[0].(fmt.Stringer); !ok {
		t.Error("a script's value is no Stringer")
	}
	values, err := s.Eval(t.Context(), "func twice(x int) int { return 2 * x }; twice")
	if err != nil || values[0].(func(int) int)(21) != 42 {
		t.Errorf("got %v, %v", values, err)
	}
}

// TestProgramWakesScript checks that waiting for the embedding program is no deadlock.
func TestProgramWakesScript(t *testing.T) {
	s := newSession(t, interp.Options{})
	values, err := s.Eval(t.Context(), "c := make(chan int); c")
	if err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(500*time.Millisecond, func() { values[0].(chan int) <- 7 })
	want(t, s, "<-c", "7")
}

func TestErrors(t *testing.T) {
	s := newSession(t, interp.Options{})
	if e := wantError[*interp.CompileError](t, s, "1\n  nope", "undefined: nope"); e.Pos.Line != 2 || e.Pos.Column != 3 {
		t.Errorf("the position is %v", e.Pos)
	}
	if e := wantError[*interp.PanicError](t, s, "panic(io.EOF)", "panic: EOF"); !errors.Is(e, io.EOF) {
		t.Errorf("the value is %v", e.Value)
	}
	for src, fragment := range map[string]string{
		"func f() { f() }; f()":                       "stack overflow",
		`go panic("elsewhere"); time.Sleep(1 << 50)`:  "elsewhere",
		"gpu.For(1, func(i int) { panic(`kernel`) })": "kernel",
	} {
		_ = wantError[*interp.PanicError](t, s, src, fragment)
	}
	_ = wantError[*gpu.Error](t, s, "gpu.Launch(func(a []int) { a[1] = 0 }, gpu.Grid(1).Block(1), gpu.Alloc[int](1))", "index out of range")
	for src, code := range map[string]int{
		"os.Exit(4)": 4, `log.Fatal("x")`: 1, `log.New(io.Discard, "", 0).Fatalf("x")`: 1,
		`flag.NewFlagSet("", flag.ExitOnError).Parse([]string{"-x"})`: 2,
	} {
		if e := wantError[*interp.ExitError](t, s, src, "exit status"); e.Code != code {
			t.Errorf("%s: status %d", src, e.Code)
		}
	}
	want(t, s, "1", "1")

	for _, options := range []interp.Options{
		{Device: "tpu"},
		{Imports: []string{"nope"}},
		{Packages: map[string]interp.Package{"fmt": {}}},
		{Packages: map[string]interp.Package{"a-b": {}}},
		{Packages: map[string]interp.Package{"app": {"lower": 1}}},
		{Packages: map[string]interp.Package{"app": {"Nil": nil}}},
		{Packages: map[string]interp.Package{"app": {"Slice": []int{}}}},
	} {
		if _, err := interp.New(options); err == nil {
			t.Errorf("New accepted %+v", options)
		}
	}
}

func TestCancel(t *testing.T) {
	var cancel context.CancelFunc
	s := newSession(t, interp.Options{Packages: map[string]interp.Package{"test": {
		"CancelSoon": func() { time.AfterFunc(20*time.Millisecond, cancel) },
	}}})
	want(t, s, "flags := gpu.Alloc[int32](1); kept := 1", "")
	for _, src := range []string{
		"for {}",
		"time.Sleep(time.Hour)",
		"<-time.After(time.Hour)",
		"slices.SortFunc([]int{1, 2}, func(a, b int) int { for {} })",
		"gpu.For(1, func(i int) { for n := uint64(1); n != 0; n += 2 { flags.Data()[0] = int32(n & 0) } })",
	} {
		var ctx context.Context
		ctx, cancel = context.WithCancel(t.Context())
		if _, err := s.Eval(ctx, "test.CancelSoon(); "+src); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", src, err)
		}
		cancel()
		want(t, s, "gpu.For(1, func(i int) { flags.Data()[0] = 0 }); kept", "1")
	}
}

func TestClose(t *testing.T) {
	before := runtime.NumGoroutine()
	started := make(chan bool)
	s := newSession(t, interp.Options{Stdout: io.Discard, Packages: map[string]interp.Package{"test": {"Started": &started}}})
	want(t, s, "os.Stdout.WriteString(`x`); gpu.For(1, func(int) {}); go func() { for { time.Sleep(time.Millisecond) } }()", "")
	ended := make(chan error)
	go func() {
		_, err := s.Eval(t.Context(), "test.Started <- true; for {}")
		ended <- err
	}()
	<-started
	if err := s.Close(); err != nil {
		t.Error(err)
	}
	if _, err := s.Eval(t.Context(), "1"); !errors.Is(err, interp.ErrClosed) || !errors.Is(<-ended, interp.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
	for wait := time.Millisecond; runtime.NumGoroutine() > before; wait *= 2 {
		if wait > 10*time.Second {
			stacks := make([]byte, 1<<16)
			t.Fatalf("goroutines are left:\n%s", stacks[:runtime.Stack(stacks, true)])
		}
		time.Sleep(wait)
	}
}

func TestSessionsShareNothing(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, device string) {
		var running sync.WaitGroup
		for id := range 3 {
			var stdout, stderr bytes.Buffer
			s := newSession(t, interp.Options{
				Device: device, Stdin: strings.NewReader(fmt.Sprint(id)), Stdout: &stdout, Stderr: &stderr,
				Args: []string{"script", fmt.Sprint("-n=", id)},
			})
			running.Go(func() {
				want(t, s, `
					var id int
					fmt.Fscan(os.Stdin, &id)
					n := flag.Int("n", 0, "")
					flag.Parse()
					fmt.Print("print ", id, ";")
					out := bufio.NewWriter(os.Stdout)
					fmt.Fprint(out, "file ", *n, ";")
					out.Flush()
					gpu.For(1, func(int) { fmt.Print("kernel ", id, ";") })
					log.SetFlags(0)
					log.SetPrefix(fmt.Sprint(id))
					log.Print(" log")
					println("builtin")`, "")
				got, wanted := stdout.String()+stderr.String(), fmt.Sprintf("print %d;file %[1]d;kernel %[1]d;%[1]d log\nbuiltin\n", id)
				if got != wanted {
					t.Errorf("got %q, want %q", got, wanted)
				}
			})
		}
		running.Wait()
	})
}

func TestEachSessionHasItsDevice(t *testing.T) {
	t.Setenv("GPUREPL_SIM_DEVICES", "2")
	first, second := newSession(t, interp.Options{}), newSession(t, interp.Options{})
	const isLast = "all := gpu.Devices(); gpu.Current() == all[len(all)-1]"
	want(t, first, "gpu.Use(gpu.Devices()[len(gpu.Devices())-1]); "+isLast, "true")
	want(t, second, isLast, "false")

	want(t, first, "cell := []int{0}; gpu.For(64, func(i int) { cell[0] = i })", "")
	if !first.Reported() || second.Reported() {
		t.Errorf("reported: %v and %v", first.Reported(), second.Reported())
	}
	want(t, second, "a := gpu.Alloc[int](1); p, err := cu.MemAlloc(8); errors.Join(err, cu.MemFree(p))", "<nil>")
}

func TestImports(t *testing.T) {
	s := newSession(t, interp.Options{Imports: []string{"slices", "gpu"}, Packages: map[string]interp.Package{"example.com/app": {"N": 2}}})
	want(t, s, "slices.Sorted(slices.Values([]int{app.N, gpu.WarpSize, 1}))", "[1 2 32]")
	_ = wantError[*interp.CompileError](t, s, "os.Exit(1)", "undefined: os")
	_ = wantError[*interp.CompileError](t, s, `import "os"`, "not allowed here; the allowed packages are example.com/app, gpu, slices")

	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod":     "module m\n",
		"main.go":    "package main\nimport _ \"m/lib\"\nfunc main() {}",
		"lib/lib.go": "package lib\nimport _ \"os\"",
	} {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.Run(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "could not import os (not allowed") {
		t.Errorf("a package of the script's module imported os: %v", err)
	}
}

func TestNamesOfAScript(t *testing.T) {
	s := newSession(t, interp.Options{})
	const src = "package main\ntype pair struct{ a, b int }\nvar total int\nfunc sum(p pair) int { return p.a + p.b }\nfunc (p pair) first() int { return p.a }\nfunc main() { total = 5 }"
	if err := s.RunSource(t.Context(), "x.go", src); err != nil {
		t.Fatal(err)
	}
	want(t, s, "sum(pair{total, 1})", "6")
	want(t, s, "func (p pair) first() int { return -p.a }; pair{1, 2}.first()", "-1")
}

type (
	Shape interface{ Area() float64 }
	Node  struct {
		Next   *Node
		Label  string `json:"label"`
		Wait   time.Duration
		hidden map[string]secret
		Inner
	}
	Inner  struct{ Depth int }
	secret struct{ Text string }
	Level  uint8
)

func (n Node) Area() float64    { return float64(len(n.hidden)) }
func (i *Inner) Deepen() int    { i.Depth++; return i.Depth }
func (s secret) Reveal() string { return s.Text }
func (l Level) String() string  { return fmt.Sprint("level ", uint8(l)) }

func TestPackages(t *testing.T) {
	count := 1
	s := newSession(t, interp.Options{Packages: map[string]interp.Package{
		"app": {
			"Shape": (*Shape)(nil), "Node": (*Node)(nil), "Grade": (*Level)(nil), "Span": (*time.Duration)(nil),
			"Count": &count, "Top": Level(3), "Name": "app", "Half": 0.5,
			"Total": func(shapes ...Shape) (sum float64) {
				for _, shape := range shapes {
					sum += shape.Area()
				}
				return sum
			},
			"Secret": func() secret { return secret{"s"} },
			"Write":  func(w io.Writer) error { _, err := io.WriteString(w, "written"); return err },
			"Apply":  func(f func(int) int, out chan<- int) { out <- f(1) },
			"Odd":    func() iter.Seq[int] { return slices.Values([]int{1, 3}) },
		},
		"more": {"Leaf": func() *Node { return &Node{Label: "leaf"} }},
	}})
	for _, c := range [][2]string{
		{"type square float64; func (s square) Area() float64 { return float64(s * s) }; app.Total(square(2), app.Node{})", "4"},
		{"n := app.Node{Next: more.Leaf(), Wait: time.Second}; n.Deepen(); fmt.Sprint(n.Next.Label, n.Depth, n.Wait)", "leaf1 1s"},
		{"var shape app.Shape = n; _, ok := shape.(app.Node); ok", "true"},
		{"app.Count++; app.Count", "2"},
		{"fmt.Sprint([app.Top]int{}, app.Top, app.Grade(1), app.Name, app.Half, app.Span(1))", "[0 0 0] level 3 level 1app0.5 1ns"},
		{"app.Secret().Reveal()", "s"},
		{"var b strings.Builder; app.Write(&b); b.String()", "written"},
		{"c := make(chan int, 1); app.Apply(func(x int) int { return x + 1 }, c); <-c", "2"},
		{"sum := 0; for v := range app.Odd() { sum += v }; sum", "4"},
		{"slices.Collect(app.Odd())", "[1 3]"},
		{"d := gpu.ToDevice([]app.Grade{1}); gpu.For(1, func(i int) { d.Data()[i] += app.Top * app.Grade(app.Count) }); d.ToHost()", "[level 7]"},
	} {
		want(t, s, c[0], c[1])
	}
	if count != 2 {
		t.Errorf("count is %d", count)
	}
	_ = wantError[*interp.CompileError](t, s, "n.hidden", "unexported")
}
