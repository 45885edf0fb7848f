package host_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/host"
)

// mainWith returns a script whose declarations start on line 3.
func mainWith(declarations string) string {
	return `package main; import ("errors"; "fmt"; "iter"; "os"; "runtime"; "slices"; "sync"; "time")
var _ = []any{errors.New, fmt.Sprint, iter.Pull[int], os.Exit, runtime.Goexit, slices.Sort[[]int], sync.OnceFunc, time.Now}
` + declarations
}

func TestFailures(t *testing.T) {
	for _, c := range []struct{ name, src, output, err string }{
		{"index", "type T []int\nfunc (t T) at(i int) int { return t[i] }\nfunc main() { defer fmt.Print(1); T{1}.at(3) }", "1",
			"panic: runtime error: index out of range [3] with length 1\n\ngoroutine 1 [running]:\nmain.T.at()\n\tmain.go:4:36\nmain.main()\n\tmain.go:5:42"},
		{"division", "func main() {\nn := 0\nfmt.Print(1)\nfmt.Print(1 / n) }", "1",
			"panic: runtime error: integer divide by zero\n\ngoroutine 1 [running]:\nmain.main()\n\tmain.go:6:13"},
		{"through a library", "func main() {\nslices.SortFunc([]int{2, 1}, func(a, b int) int {\npanic(errors.New(\"no\")) }) }", "",
			"panic: no\n\ngoroutine 1 [running]:\nmain.main.func1()\n\tmain.go:5:6\nmain.main()\n\tmain.go:4:16"},
		{"in a library", "func main() { var wg sync.WaitGroup; wg.Done() }", "",
			"panic: sync: negative WaitGroup counter\n\ngoroutine 1 [running]:\nmain.main()\n\tmain.go:3:45"},
		{"nested", "type E string\nfunc main() { defer func() { recover(); panic(E(\"b\")) }(); panic(1.5) }", "",
			"panic: 1.5 [recovered]\n\tpanic: main.E(\"b\")\n..."},
		{"repanic", "func main() { defer func() { panic(recover()) }(); panic(\"a\") }", "", "panic: a [recovered, repanicked]\n\n..."},
		{"bad Error method", "type E struct{}\nfunc (E) Error() string { panic(1) }\nfunc main() { panic(E{}) }", "", "panic: panic while printing panic value..."},
		{"nil", "func main() { panic(nil) }", "", "panic: " + new(runtime.PanicNilError).Error() + "..."},
		{"initializer", "var m map[int]int\nfunc init() { m[1] = 1 }\nfunc main() {}", "", "panic: assignment to entry in nil map..."},
		{"goroutine", "func f() { panic(\"g\") }\nfunc main() { go f(); select {} }", "",
			"panic: g\n\ngoroutine 2 [running]:\nmain.f()\n\tmain.go:3:17\ncreated by main.main\n\tmain.go:4:15"},
		{"wait group", "func main() { var wg sync.WaitGroup; wg.Go(func() { panic(\"g\") }); wg.Wait(); fmt.Print(1) }", "", "panic: g..."},
		{"timer", "func main() { time.AfterFunc(0, func() { panic(\"t\") }); select {} }", "", "panic: t..."},
		{"exit", "func main() { defer fmt.Print(1); go os.Exit(3); for {} }", "", "exit status 3"},
		{"exit in a method", "type T int\nfunc (T) String() string { os.Exit(4); return \"\" }\nfunc main() { fmt.Println(T(1)) }", "", "exit status 4"},
		{"exit in a timer", "func main() { time.AfterFunc(0, func() { os.Exit(5) }); select {} }", "", "exit status 5"},
		{"deadlock", "func main() {\nvar wg sync.WaitGroup\nc := make(chan int)\nwg.Go(func() { c <- 1 })\nwg.Wait() }", "",
			"fatal error: all goroutines are asleep - deadlock!\n\ngoroutine 1 [sync.WaitGroup.Wait]:\nmain.main()\n\tmain.go:7:8\n\ngoroutine 2 [chan send]:\nmain.main.func1()\n\tmain.go:6:18\ncreated by main.main\n\tmain.go:6:6"},
		{"deadlock with an unused ticker", "func main() { if len(os.Args) > 9 { <-time.Tick(1) }; select {} }", "", "fatal error: all goroutines are asleep..."},
		{"deadlock after a timer", "func main() { <-time.After(1); select {} }", "", "fatal error: all goroutines are asleep..."},
		{"deadlock in a coroutine", "func main() { next, _ := iter.Pull(func(func(int) bool) { select {} }); next() }", "", "fatal error: all goroutines are asleep..."},
		{"locked twice", "func main() { var mu sync.Mutex; mu.Lock(); mu.Lock() }", "", "fatal error: all goroutines are asleep..."},
		{"unlocked twice", "func main() { var mu sync.Mutex; mu.Unlock() }", "", "fatal error: sync: unlock of unlocked mutex..."},
		{"Goexit", "func main() { defer fmt.Print(1); runtime.Goexit() }", "1", "fatal error: no goroutines..."},
		{"no body", "func f()\nfunc main() { f() }", "", "main.go:4:16: cannot run main.f: it has neither source nor compiled code"},
		{"recursion", "func f(n int) int { return f(n+1) + 1 }\nfunc main() { defer func() { recover() }(); f(0) }", "",
			"fatal error: stack overflow\n\ngoroutine 1 [running]:\nmain.f()\n\tmain.go:3:29\n...the same call 49 more times..."},
		{"recursion with large frames", "func f(n int) int { var a [1 << 14]int; return f(n+1) + a[n] }\nfunc main() { f(0) }", "", "fatal error: stack overflow..."},
		{"recursion through fmt", "type T int\nfunc (t T) String() string { return fmt.Sprint(t) }\nfunc main() { fmt.Println(T(1)) }", "",
			"fatal error: stack overflow\n\ngoroutine 1 [running]:\nmain.T.String()\n\tmain.go:4:47..."},
	} {
		t.Run(c.name, func(t *testing.T) {
			output, err := run(t, mainWith(c.src))
			prefix, open := strings.CutSuffix(c.err, "...")
			if output != c.output || err == nil || !strings.HasPrefix(err.Error(), prefix) || !open && err.Error() != c.err {
				t.Errorf("output %q and error\n%v\nwant %q and\n%s", output, err, c.output, c.err)
			}
		})
	}
}

// This has a process of its own, since a coroutine that nobody stops is never collected.
func TestDeadlockBesideACoroutine(t *testing.T) {
	src := mainWith("func main() { next, _ := iter.Pull(slices.Values([]int{1})); next(); select {} }")
	if got, _ := runProcess(t, writeScript(t, src)); !strings.HasPrefix(string(got), "fatal error: all goroutines") {
		t.Errorf("output %q", got)
	}
}

func TestWaitsThatAreNoDeadlock(t *testing.T) {
	for _, src := range []string{
		"func main() { <-time.After(300 * time.Millisecond) }",
		"func main() { c := make(chan int); go func() { time.Sleep(300 * time.Millisecond); c <- 1 }(); <-c }",
		"func main() { c := make(chan int); time.AfterFunc(300*time.Millisecond, func() { c <- 1 }); <-c }",
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			if _, err := run(t, mainWith(src)); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestDeepRecursionAndItsPanic(t *testing.T) {
	output, err := run(t, mainWith(`func f(n int) int { if n == 0 { panic("bottom") }; return f(n-1) + 1 }
func main() { defer func() { fmt.Print(recover()) }(); f(30_000) }`))
	if output != "bottom" || err != nil {
		t.Errorf("output %q, error %v", output, err)
	}
}

func TestCancel(t *testing.T) {
	for name, body := range map[string]string{
		"loop":       "for {}",
		"goto":       "a: goto b; b: goto a",
		"recursion":  "var f func(int); f = func(n int) { if n > 0 { f(n - 1); f(n - 1) } }; f(60)",
		"recover":    "for { func() { defer func() { recover() }(); for {} }() }",
		"callback":   "slices.SortFunc([]int{1, 2}, func(a, b int) int { for {} })",
		"coroutine":  "next, _ := iter.Pull(func(func(int) bool) { for {} }); next()",
		"long turns": "b := make([]byte, 1<<26); for i := 0; ; i++ { copy(b[1:], b[:min(i/999, 1)<<26]) }",
		"sleep":      "time.Sleep(time.Hour)",
		"receive":    "<-time.After(time.Hour)",
		"send":       "make(chan int) <- 1",
		"select":     "select {}",
	} {
		t.Run(name, func(t *testing.T) {
			s := loadScript(t, mainWith("var started = make(chan int, 2)\nfunc work() { started <- 1; "+body+"; fmt.Print(1) }\n"+
				"func main() { go work(); work() }\nfunc one() int { return 1 }"))
			if _, err := s.Call(t.Context(), s.pkg.Func("init")); err != nil {
				t.Fatal(err)
			}
			started := s.variable(t, "started")
			s.Disclose(started)
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				started.Recv()
				started.Recv()
				cancel()
			}()
			if err := s.Run(ctx, s.pkg); !errors.Is(err, context.Canceled) {
				t.Fatalf("error %v", err)
			}
			for s.Goroutines() > 0 {
				time.Sleep(time.Millisecond)
			}
			if got := s.call(t, "one"); got != 1 || s.output() != "" {
				t.Errorf("afterwards one() = %v, with the output %q", got, s.output())
			}
		})
	}
}

// A compiled function that is busy with a callback that only reads must stop too.
func TestCancelInPureCallback(t *testing.T) {
	s := loadScript(t, "package main\nfunc odd(n int) bool { return n%2 == 1 }\nfunc main() {}")
	odd, err := s.FuncValue(s.pkg.Func("odd"))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	err = s.Do(ctx, func() {
		defer close(ended)
		for n, odd := 0, odd.Interface().(func(int) bool); ; n++ {
			if odd(n) && n > 1000 {
				cancel()
			}
		}
	})
	if <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
}

func TestCoroutineOutlivesAFailedCall(t *testing.T) {
	s := loadScript(t, mainWith(`var next func() (int, bool)
var stop func()
func count(yield func(int) bool) { for i := 0; yield(i); i++ {} }
func finish() int { defer stop(); return skip() }
func skip() (last int) { for range 1000 { last, _ = next() }; return last }
func main() { next, stop = iter.Pull(count); skip(); next(); os.Exit(1) }`))
	if err := s.Run(t.Context(), s.pkg); err == nil {
		t.Fatal("main has returned")
	}
	if got := s.call(t, "finish"); got != 2000 {
		t.Errorf("the sequence has got to %v", got)
	}
}

func TestLateFailureIsReported(t *testing.T) {
	s := loadScript(t, mainWith("var c = make(chan int)\nfunc main() { go func() { <-c; panic(\"late\") }() }"))
	if err := s.Run(t.Context(), s.pkg); err != nil {
		t.Fatal(err)
	}
	s.variable(t, "c").Close()
	if p, ok := errors.AsType[*host.Panic](<-s.reports); !ok || p.Value != "late" {
		t.Errorf("reported %v", p)
	}
}
