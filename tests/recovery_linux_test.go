package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

func TestInterpreterIsReplaced(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	term := openTerminal(t, dir)
	term.enter(pasted("import s \"strings\"\ntype T struct{ n int }\nfunc twice(t T) string { return s.Repeat(\"x\", 2*t.n) }"), "")
	term.enter(`fmt.Println("only once")`, "only once")
	signal := func(sig syscall.Signal) {
		if err := syscall.Kill(term.descendants()[0], sig); err != nil {
			t.Fatal(err)
		}
	}
	for i, die := range []func(){
		func() { term.expect("huge := make([]byte, 1<<48)", "died: out of memory", "Lost variables: v0") },
		func() {
			term.start("time.Sleep(time.Hour)")
			signal(syscall.SIGABRT)
			term.answer("died: SIGABRT", "Lost variables: v1")
		},
		func() {
			signal(syscall.SIGKILL)
			term.await("it was killed")
			term.await("Lost variables: v2")
			term.await("]> ")
		},
		func() {
			signal(syscall.SIGSTOP)
			awaitState(t, term.descendants()[0], "T")
			term.start("1")
			term.await("Ctrl-C stops it")
			term.press(ctrlC)
			term.answer("did not stop", "Lost variables: v3")
		},
	} {
		term.enter(fmt.Sprintf("v%d := %d", i, i), "")
		die()
		term.enter("twice(T{1}) + s.ToUpper(`y`)", "xxY")
		term.expect(fmt.Sprint("v", i), "lost")
	}

	term.enter(":save all.go", "saved all.go")
	script := filepath.Join(dir, "all.go")
	for _, entry := range []string{"v0", "v3", "// failed: huge := make"} {
		if text := read(t, script); !strings.Contains(text, entry) {
			t.Errorf("no %q in\n%s", entry, text)
		}
	}
	if got := checked.run(t, script); got.status != 0 || got.stdout != "only once\n"+strings.Repeat("xxY\n", 4) {
		t.Error(got)
	}
}

// eachWorker runs f with the simulator behind the worker, and with the GPU if there is one.
func eachWorker[T interface {
	testing.TB
	Run(string, func(T)) bool
}](t T, f func(t T, device string, term *terminal)) {
	for _, device := range []string{"sim", "cuda"} {
		t.Run(device, func(t T) {
			if device == "cuda" {
				drivertest.NeedGPU(t)
			}
			f(t, device, openTerminal(t, t.TempDir(), "--device="+device, "GPUREPL_WORKER=sim"))
		})
	}
}

const hostileKernels = "module, _ := gpu.LoadPTX(`" + `
.version 7.0
.target sm_70
.address_size 64
.entry stray() {
	.reg .u64 %p;
	mov.u64 %p, 8;
	st.global.u32 [%p], 1;
	ret;
}
.entry trapped() { trap; }
.entry seven(.param .u64 out) {
	.reg .u64 %p;
	ld.param.u64 %p, [out];
	st.global.u32 [%p], 7;
	ret;
}
` + "`)" + `
stray, _ := module.Kernel("stray")
trapped, _ := module.Kernel("trapped")
seven, _ := module.Kernel("seven")
one, host := gpu.Grid(1).Block(1), int32(6)
func scale(x []int32, by int32) { x[0] *= by }
func endless(x []int32) { for { gpu.AtomicAdd(&x[0], 1) } }`

func TestWorkerIsReplaced(t *testing.T) {
	t.Parallel()
	eachWorker(t, func(t *testing.T, _ string, term *terminal) {
		t.Log(term.banner)
		term.enter(pasted(hostileKernels), "")
		const rightKernels = "x := gpu.Alloc[int32](1); gpu.Launch(seven, one, x); gpu.Launch(scale, one, x, host); x.At(0)"
		term.enter(rightKernels, "42")
		for _, ruin := range []func(){
			func() { t.Log(term.expect("gpu.Launch(stray, one)", "stray", "ILLEGAL_ADDRESS", "arrays are lost")) },
			func() { t.Log(term.expect("gpu.Launch(trapped, one)", "trapped", "arrays are lost")) },
			func() { term.interrupt("gpu.Launch(endless, one, x)", "interrupted", "endless", "arrays are lost") },
			func() { term.interrupt("gpu.Launch(endless, one, x); x.At(0)", "interrupted", "arrays are lost") },
			func() {
				pids := term.descendants()
				if len(pids) != 2 {
					t.Fatalf("the session has the processes %v, want an interpreter and a worker", pids)
				}
				worker := pids[1]
				if err := syscall.Kill(worker, syscall.SIGKILL); err != nil {
					t.Fatal(err)
				}
				awaitGone(t, worker)
				t.Log(term.expect("x.At(0)", "lost"))
			},
		} {
			ruin()
			term.expect("x.ToHost()", "lost")
			term.enter(rightKernels, "42")
		}
		term.interrupt("for {}", "interrupted")
		term.enter("x.At(0)", "42") // an idle device keeps its arrays
		term.enter("p := gpu.AllocPinned[int32](1); gpu.Launch(seven, one, p.Mapped()); gpu.Sync(); p.Host()", "[7]")
		term.enter("big := make([]int32, 5<<20+3); gpu.Sequence(big, 0, 1); gpu.Compare(gpu.ToDevice(big).ToHost(), big, 0)", "<nil>")
		term.expect("gpu.Pin(make([]byte, 4096))", "--worker=off")
	})
}

func TestWorkerOff(t *testing.T) {
	t.Parallel()
	term := openTerminal(t, t.TempDir(), "--worker=off", "GPUREPL_WORKER=sim")
	term.enter("len(gpu.Pin(make([]byte, 4096)).Host())", "4096")
	if pids := term.descendants(); len(pids) != 1 {
		t.Errorf("the session has %d processes below it, want the interpreter alone", len(pids))
	}
}

func TestNoChildOutlivesTheSession(t *testing.T) {
	t.Parallel()
	for _, end := range []syscall.Signal{0, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGKILL} {
		term := openTerminal(t, t.TempDir(), "GPUREPL_WORKER=sim")
		term.enter("x := gpu.Alloc[int32](1); go func() { for {} }()", "")
		pids := term.descendants()
		if len(pids) != 2 {
			t.Fatalf("the session has the processes %v, want an interpreter and a worker", pids)
		}
		for _, pid := range append(pids, term.cmd.Process.Pid) {
			files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
			for _, file := range files {
				if target, _ := os.Readlink(file); strings.HasPrefix(target, "socket:") {
					t.Errorf("%s is a socket", file)
				}
			}
		}
		if end == 0 {
			term.press(ctrlD)
		} else {
			term.start("gpu.For(1, func(int) { for { gpu.AtomicAdd(&x.Data()[0], 1) } })")
			if err := term.cmd.Process.Signal(end); err != nil {
				t.Fatal(err)
			}
		}
		term.status()
		awaitGone(t, pids...)
	}
}
