package host_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/native"
)

// The settings that leave all code to one tier, and the one that makes each first call change over in a loop.
const (
	interpreted = native.Variable + "=off"
	allNative   = native.ThresholdVariable + "=1"
	takenOver   = native.ThresholdVariable + "=10"
)

// emulatorVariable holds the command that runs a binary for another processor, such as qemu-aarch64.
const emulatorVariable = "GPUREPL_TEST_EMULATOR"

func isInterpreted() bool { return slices.Contains(os.Environ(), interpreted) }

// TestEachTier runs the other tests again under each setting.
func TestEachTier(t *testing.T) {
	for _, setting := range []string{interpreted, allNative, takenOver} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			cmd := selfCommand(t.Context(), t, setting)
			cmd.Args = append(cmd.Args, "-test.timeout=0", "-test.skip=TestEachTier|TestNative")
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

// selfCommand runs the test binary, in the emulator that runs this one if there is any.
func selfCommand(ctx context.Context, t testing.TB, settings ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := emulated(ctx, self)
	cmd.Env = append(os.Environ(), settings...)
	return cmd
}

func emulated(ctx context.Context, binary string) *exec.Cmd {
	command := append(strings.Fields(os.Getenv(emulatorVariable)), binary)
	return exec.CommandContext(ctx, command[0], command[1:]...)
}

func TestNativeSpeedPrograms(t *testing.T) {
	for _, file := range speedPrograms(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			cmd := selfCommand(t.Context(), t, scriptVariable+"="+file)
			cmd.Args = append(cmd.Args, "small")
			got, err := cmd.CombinedOutput()
			if want := readFile(t, strings.TrimSuffix(file, ".go")+".small"); err != nil || string(got) != want {
				t.Errorf("error %v and output\n%s\nwant\n%s", err, got, want)
			}
		})
	}
}

func TestNativeCodeUnderTheCollector(t *testing.T) {
	t.Parallel()
	got, err := runProcess(t, "testdata/stress/collector.go", allNative, "GOGC=1", "GODEBUG=clobberfree=1,gccheckmark=1")
	if want := readFile(t, "testdata/stress/collector.out"); err != nil || string(got) != want {
		t.Errorf("error %v and output\n%.2000s\nwant\n%s", err, got, want)
	}
}

func TestNativeLoopHoldsNothingUp(t *testing.T) {
	t.Parallel()
	file := writeScript(t, mainWith(`func spin(n int) int { if n == 0 { return 1 }; return spin(n-1) + spin(n-1) }
func main() {
	go func() { for {} }()
	go spin(100)
	for range 5 { time.Sleep(time.Millisecond); runtime.GC() }
	fmt.Print("done")
}`))
	got, err := runProcess(t, file, allNative, "GOMAXPROCS=1", "GODEBUG=asyncpreemptoff=1")
	if err != nil || string(got) != "done" {
		t.Errorf("error %v and output %q", err, got)
	}
}

func writeScript(t *testing.T, src string) string {
	file := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(file, []byte(src), 0o644); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestRunningLoopSeesRedefinition(t *testing.T) {
	s := loadScript(t, `package main
var ask, answer = make(chan int), make(chan int)
func old() int { return 1 }
func next() int { return 2 }
func sum(n int) (total int) { for range n { total += old() }; return total }
func start() bool { ask, answer = make(chan int), make(chan int); go func() { for n := range ask { answer <- sum(n) } }(); return true }
func query() int { ask <- 5000; return <-answer }
func main() {}`)
	s.call(t, "start")
	for range 3 {
		if got := s.call(t, "query"); got != 5000 {
			t.Fatalf("at first the sum is %v", got)
		}
	}
	if err := s.Redefine(s.pkg.Func("old"), s.pkg.Func("next")); err != nil {
		t.Fatal(err)
	}
	runtime.GC() // the code that is running must outlast this
	if got := s.call(t, "query"); got != 10000 {
		t.Errorf("after the redefinition the sum is %v", got)
	}
}

// This counts the code of a whole process, in which no other test may have left a goroutine stuck.
func TestNativeCodeIsFreed(t *testing.T) {
	if alone := "-test.run=^" + t.Name() + "$"; !slices.Contains(os.Args, alone) {
		t.Parallel()
		cmd := selfCommand(t.Context(), t)
		cmd.Args = append(cmd.Args, alone)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
		return
	}
	settled := func(done func(bytes int64) bool) (bytes int64) {
		for range 200 {
			runtime.GC()
			time.Sleep(time.Millisecond)
			if bytes = abi.ExecutableBytes(); done(bytes) {
				break
			}
		}
		return bytes
	}
	s := loadScript(t, `package main
func a(i int) int { return i }
func b(i int) int { return -i }
func work() (sum int) { f := []func(int) int{a}; for i := range 5000 { sum += f[0](i) }; return sum }
func main() {}`)
	s.call(t, "work")
	once := abi.ExecutableBytes()
	if once == 0 {
		t.Skip("there is no native code here")
	}
	for range 50 {
		if err := s.Redefine(s.pkg.Func("a"), s.pkg.Func("b")); err != nil {
			t.Fatal(err)
		}
		s.call(t, "work")
	}
	if bytes := settled(func(bytes int64) bool { return bytes <= 2*once }); bytes > 2*once {
		t.Errorf("one definition took %d bytes, and 50 take %d", once, bytes)
	}
	s.Close()
	if bytes := settled(func(bytes int64) bool { return bytes == 0 }); bytes != 0 {
		t.Errorf("%d bytes are left after Close", bytes)
	}
}

func TestDeadVariablesAreCollected(t *testing.T) {
	output, err := run(t, `package main
import ("fmt"; "runtime"; "weak")
type box struct{ p *[100]int }
func fresh() (*[100]int, weak.Pointer[[100]int]) { p := new([100]int); return p, weak.Make(p) }
func gone(w weak.Pointer[[100]int]) bool { runtime.GC(); return w.Value() == nil }
func main() {
	p, w := fresh()
	for i := range 3000 { p[i%100]++ }
	b := box{p}
	p = nil
	fmt.Print(gone(w), b.p[7], " ")
	b.p = nil
	fmt.Print(gone(w))
	for range 2 {
		p, w = fresh()
		fmt.Print(" ", gone(w), p[0])
		fmt.Print(" ", gone(w))
	}
}`)
	if want := "false 30 true false 0 true false 0 true"; err != nil || output != want {
		t.Errorf("error %v and output %q, want %q", err, output, want)
	}
}

// The stacks of a panic must not show which tier has run what.
func TestNativeStacksAreTheInterpreters(t *testing.T) {
	for _, failure := range []string{"list[i].next.id++", "_ = list[i/(i-700)]", "_ = any(i).(string)", "_ = list[i:3]", "deep(200)"} {
		t.Run(failure, func(t *testing.T) {
			t.Parallel()
			file := writeScript(t, mainWith(`type item struct{ id int; next *item }
type checker interface{ check(int) }
type items []item
func deep(n int) { defer func() {}(); if n == 0 { panic("deep") }; deeper(n) }
func deeper(n int) { deep(n - 1) }
func (list items) check(i int) { if i == 700 { `+failure+` } }
func each[T any](n int, f func(int)) { for i := range n { f(i) } }
func main() {
	var c checker = make(items, 1000)
	for range slices.Values([]int{1}) {
		each[int](1000, func(i int) { c.check(i) })
	}
}`))
			want, _ := runProcess(t, file, interpreted)
			for _, setting := range []string{allNative, takenOver, native.Variable + "=on"} {
				got, err := runProcess(t, file, setting)
				if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 2 || string(got) != string(want) {
					t.Errorf("with %s: %v and\n%s\nwant\n%s", setting, err, got, want)
				}
			}
		})
	}
}
