package worker_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/driver/worker"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

const orphanVariable = "GPUREPL_TEST_ORPHAN"

var one = [3]int{1, 1, 1}

func must[T any](v T, err error) T { return drivertest.Must(v, err) }

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func TestMain(m *testing.M) {
	switch {
	case !worker.Supported:
		fmt.Println("this system has no worker")
	case os.Getenv(orphanVariable) != "":
		c := must(worker.Start(worker.Options{Backend: worker.Backend{Simulator: true}}))
		fmt.Println(children()[0])
		time.Sleep(time.Minute)
		c.Close()
	default:
		os.Exit(m.Run())
	}
}

// children returns the processes whose parent is this one.
func children() (pids []int) {
	for _, path := range must(filepath.Glob("/proc/[0-9]*")) {
		pid := must(strconv.Atoi(filepath.Base(path)))
		if fields := stat(pid); len(fields) > 1 && fields[1] == strconv.Itoa(os.Getpid()) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// stat returns a process's state, its parent and so on, or nil if there is none.
func stat(pid int) []string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
}

func each(t *testing.T, f func(t *testing.T, c *worker.Client)) {
	drivertest.Each(t, func(t *testing.T, device string) {
		c := must(worker.Start(worker.Options{Backend: worker.Backend{Simulator: device == "sim"}, Stderr: os.Stderr}))
		defer c.Close()
		f(t, c)
	})
}

// works checks that a kernel gives the right result, and returns the context and the result's address.
func works(t *testing.T, c *worker.Client) (driver.Context, driver.DevicePtr) {
	t.Helper()
	ctx := must(c.DevicePrimaryCtxRetain(0))
	f, p, word := drivertest.Kernel(t, c, ctx, "add"), must(c.MemAlloc(ctx, 4)), []byte{1, 0, 0, 0}
	check(t, c.MemcpyHtoD(ctx, p, word))
	for range 3 {
		check(t, c.LaunchKernel(ctx, f, one, one, 0, 0, drivertest.Params(p, 1, 2)))
	}
	if check(t, c.MemcpyDtoH(ctx, word, p)); word[0] != 7 || c.Broken() {
		t.Fatalf("got %d, want 7; broken: %v", word[0], c.Broken())
	}
	return ctx, p
}

// spin starts an endless kernel, and returns the outcome of a wait for it.
func spin(t *testing.T, c *worker.Client, ctx driver.Context) <-chan error {
	flag := must(c.MemHostAlloc(ctx, 4, 0))
	params := drivertest.Params(must(c.MemHostGetDevicePointer(ctx, flag, 0)))
	check(t, c.LaunchKernel(ctx, drivertest.Kernel(t, c, ctx, "spin"), one, one, 0, 0, params))
	done := make(chan error, 1)
	go func() { done <- c.CtxSynchronize(ctx) }()
	return done
}

func wantLost(t *testing.T, err error, why string) {
	t.Helper()
	if !errors.Is(err, driver.ErrLost) || !driver.Fatal(err) || !strings.Contains(err.Error(), why) {
		t.Errorf("got %v, want a lost worker and %q", err, why)
	}
}

func TestSurvivesEachDisasterInTurn(t *testing.T) {
	each(t, func(t *testing.T, c *worker.Client) {
		for name, params := range map[string][]byte{"add": drivertest.Params(1<<20, 1, 1), "fail": nil} {
			ctx, _ := works(t, c)
			check(t, c.LaunchKernel(ctx, drivertest.Kernel(t, c, ctx, name), one, one, 0, 0, params))
			if err := c.CtxSynchronize(ctx); !driver.Fatal(err) || !c.Broken() {
				t.Errorf("%s: got %v, want a fault", name, err)
			}
			check(t, c.Restart())
		}

		ctx, _ := works(t, c)
		done := spin(t, c, ctx)
		c.Interrupt(20 * time.Millisecond)
		wantLost(t, <-done, "interrupted")
		check(t, c.Restart())

		ctx, _ = works(t, c)
		done = spin(t, c, ctx)
		check(t, must(os.FindProcess(children()[0])).Kill())
		wantLost(t, <-done, "signal: killed")
		check(t, c.Restart())
		works(t, c)

		if c.Close(); len(children()) != 0 || c.Restart() == nil {
			t.Errorf("after Close, processes %v are left, or another can start", children())
		}
	})
}

func TestWhatOutlivesAWorker(t *testing.T) {
	each(t, func(t *testing.T, c *worker.Client) {
		ctx, p := works(t, c)
		if c.Interrupt(time.Minute); c.Broken() {
			t.Fatal("an interrupt killed an idle worker")
		}
		pinned := must(c.MemHostAlloc(ctx, 4, 0))
		check(t, c.MemcpyDtoH(ctx, pinned, p))
		check(t, c.MemsetD8(ctx, p, 0, 4))

		c.Kill()
		wantLost(t, c.MemsetD8(ctx, p, 0, 4), "cuMemsetD8")
		_, err := c.MemAlloc(ctx, 4)
		wantLost(t, err, "cuMemAlloc")
		check(t, c.Restart())
		if code := driver.CodeOf(c.CtxSynchronize(ctx)); code != driver.CUDA_ERROR_INVALID_CONTEXT {
			t.Errorf("an old context gave %v", code)
		}

		ctx, p = works(t, c)
		pinned[0]++
		got := make([]byte, 4)
		check(t,
			errors.Join(c.MemcpyHtoDAsync(ctx, p, pinned, 0), c.MemcpyDtoH(ctx, got, p), c.MemFreeHost(ctx, pinned)))
		if got[0] != 8 {
			t.Errorf("the old pinned memory held %d, want 8", got[0])
		}
	})
}

// Launches that are not waited for fill the ring many times over, and a module is larger than it.
func TestLongQueue(t *testing.T) {
	each(t, func(t *testing.T, c *worker.Client) {
		ctx, p := works(t, c)
		padded := append(bytes.Repeat([]byte("// padding\n"), 100_000), drivertest.Kernels...)
		module, _, err := c.ModuleLoadDataEx(ctx, padded, nil)
		check(t, err)
		f := must(c.ModuleGetFunction(ctx, module, "add"))
		const launches = 256 * 20
		for i := range launches {
			check(t, c.LaunchKernel(ctx, f, [3]int{1 + i%2, 1, 1}, one, 0, 0, drivertest.Params(p, 1, 1)))
		}
		if err := c.LaunchKernel(ctx, f, [3]int{1, 1 << 16, 1}, one, 0, 0, drivertest.Params(p, 1, 1)); err == nil {
			t.Error("a bad grid was not refused by its own call")
		}
		got := make([]byte, 2)
		if check(t, c.MemcpyDtoH(ctx, got, p)); got[0] != 7 || got[1] != 20 {
			t.Errorf("got %v, want [7 20]", got)
		}
	})
}

func TestDiesWithItsParent(t *testing.T) {
	parent := exec.Command(must(os.Executable()))
	parent.Env = append(os.Environ(), orphanVariable+"=1")
	out := must(parent.StdoutPipe())
	check(t, parent.Start())
	var pid int
	_, err := fmt.Fscan(bufio.NewReader(out), &pid)
	check(t, errors.Join(err, parent.Process.Kill()))
	_ = parent.Wait()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		if fields := stat(pid); len(fields) == 0 || fields[0] == "Z" {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("worker %d has outlived its parent", pid)
		}
	}
}

func TestSaysWhyThereIsNoGPU(t *testing.T) {
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	_, err := worker.Start(worker.Options{})
	if why, ok := errors.AsType[*driver.UnavailableError](err); !ok || why.Reason == "" ||
		why.Advice == "" || len(children()) != 0 {
		t.Errorf("got %#v, with processes %v left", err, children())
	}
	t.Log(err)
}
