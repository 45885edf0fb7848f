package tests

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

// TestNotebookSurvives wants each mishap to cost what it does at the prompt.
func TestNotebookSurvives(t *testing.T) {
	t.Parallel()
	for _, device := range []string{"sim", "cuda"} {
		t.Run(device, func(t *testing.T) {
			if device == "cuda" {
				drivertest.NeedGPU(t)
			}
			nb := openNotebook(t, "GPUREPL_DEVICE="+device, "GPUREPL_WORKER=sim")
			nb.enter(hostileKernels, "")
			const rightKernels = "x := gpu.Alloc[int32](1); gpu.Launch(seven, one, x); gpu.Launch(scale, one, x, host); x.At(0)"
			nb.enter(rightKernels, "42")

			nb.expect("gpu.Launch(scale, one, x.Slice(0, 0), 2)", "index out of range", "cell1:")
			nb.interrupt("for {}", "interrupted")
			nb.interrupt(":sh sleep 1000; sleep 1000", "interrupted")
			nb.enter("x.At(0)", "42")

			nb.expect("gpu.Launch(stray, one)", "ILLEGAL_ADDRESS", "arrays are lost")
			nb.enter(rightKernels, "42")
			nb.interrupt("gpu.Launch(endless, one, x)", "interrupted", "endless", "arrays are lost")
			nb.enter(rightKernels, "42")

			nb.expect("huge := make([]byte, 1<<48)", "died: out of memory", "Lost variables: host, module")
			nb.enter("y := []int32{6}; gpu.Launch(scale, gpu.Grid(1).Block(1), y, 7); y", "[42]")
			interpreter := descendants(nb.pid)[0]
			nb.signal(interpreter, syscall.SIGKILL)
			awaitState(t, interpreter, "")
			nb.expect("1", "it was killed", "Lost variables: y")
			nb.enter("scale", "func(x []int32, by int32)")
		})
	}
}

func TestInterruptingTheDebuggerInANotebook(t *testing.T) {
	t.Parallel()
	nb := openNotebook(t)
	stdin := nb.connectAs("page", stdinPort, "DEALER")
	nb.shell = nb.connectAs("page", shellPort, "DEALER")
	nb.enter("x := []int32{0}", "")
	debug := func(commands ...string) (id string) {
		id = nb.shell.request("execute_request", map[string]any{"code": ":debug " + endlessKernel, "allow_stdin": true})
		for _, command := range commands {
			stdin.receive()
			stdin.request("input_reply", map[string]any{"value": command})
		}
		stdin.receive()
		return id
	}
	for _, commands := range [][]string{nil, {"step"}} {
		if got := nb.stop(debug(commands...)); !strings.HasSuffix(got, "interrupted") {
			t.Errorf("after %q the cell ends with %q", commands, got)
		}
		nb.enter("len(x)", "1")
	}
}

func TestNotebookLimitsOutput(t *testing.T) {
	t.Parallel()
	nb := openNotebook(t)
	nb.enter("line := strings.Repeat(`世`, 1000)", "")
	for code, want := range map[string]string{
		`for range 40_000 { fmt.Println(line) }; fmt.Println("the end")`:                       "the end",
		`for range 3000 { fmt.Println(1); println(2) }; "the result"`:                          "the result",
		`fmt.Print(strings.Repeat("x", 100<<20))`:                                              "103809024 more bytes",
		`for range 1100 { fmt.Println(gpu.Profile(func() {})) }; panic("the " + "last words")`: "the last words",
	} {
		got := nb.await(nb.start(code), "")
		if nb.check(code, got[max(len(got)-9000, 0):], []string{"too much output", want}); len(got) > 2<<20 {
			t.Errorf("%s sent %d bytes", code, len(got))
		}
	}
	id := nb.start("for { fmt.Println(line) }")
	if got := nb.await(id, "too much output") + nb.stop(id); !strings.HasSuffix(got, "interrupted") {
		t.Errorf("the flood ends with %q", got[len(got)-100:])
	}
	_, status, _ := strings.Cut(read(t, fmt.Sprintf("/proc/%d/status", nb.pid)), "VmHWM:")
	if peak, _ := strconv.Atoi(strings.Fields(status)[0]); peak == 0 || peak > 200<<10 {
		t.Errorf("the kernel took %d KiB", peak)
	}
}

func TestNotebookDropsBadMessages(t *testing.T) {
	t.Parallel()
	nb := openNotebook(t)
	nb.enter("n := 0", "")
	header, count := messageHeader("once", "execute_request"), `{"code":"n++"}`
	nb.shell.sendFrames(signed(notebookKey, header, "{}", "{}", count)...)
	nb.await("once", "")
	for _, frames := range [][]string{
		signed(notebookKey, header, "{}", "{}", count), // again
		signed("another key", messageHeader("a", "execute_request"), "{}", "{}", count),
		{"<IDS|MSG>", "", messageHeader("b", "execute_request"), "{}", "{}", count},
		signed(notebookKey, messageHeader("c", "execute_request"), "{}", "{}", `{"code":"n++"`),
		signed(notebookKey, messageHeader("d", "execute_request"), "{}", "{}", `{"code":1}`),
		signed(notebookKey, messageHeader("e", "execute_request"), "{}", "{}", "null"),
		signed(notebookKey, messageHeader("f", "execute_request"), "{}", count),
		signed(notebookKey, messageHeader("g", "no_request"), "{}", "{}", count),
		signed(notebookKey, "[]", "{}", "{}", count),
		{""},
	} {
		nb.shell.sendFrames(frames...)
	}
	nb.control.sendFrames(signed("another key", messageHeader("h", "shutdown_request"), "{}", "{}", "{}")...)
	nb.dial(shellPort) // and says nothing
	nb.connect(shellPort, "DEALER").write("\x02\x00\x00\x01\x00\x00\x00\x00\x00")
	nb.enter("n", "1")
	nb.shell = nb.connect(shellPort, "DEALER")
	nb.enter("n", "1")

	heartbeat := nb.connect(heartbeatPort, "REQ")
	if heartbeat.sendFrames("", "ping"); heartbeat.frames()[1] != "ping" {
		t.Error("the heartbeat is no echo")
	}
}

func TestNoChildOutlivesTheNotebook(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*notebook){
		"shutdown":    func(nb *notebook) { nb.control.request("shutdown_request", struct{}{}); nb.control.receive() },
		"server dies": func(nb *notebook) { nb.signal(nb.server.Process.Pid, syscall.SIGKILL) },
		"terminated":  func(nb *notebook) { nb.signal(nb.pid, syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			nb := openNotebook(t, "GPUREPL_WORKER=sim")
			nb.enter("x := gpu.Alloc[int32](1)", "")
			pids := descendants(nb.pid)
			background, err := strconv.Atoi(strings.TrimSpace(nb.await(nb.start(":sh sleep 1000 >/dev/null 2>&1 & echo $!"), "")))
			if err != nil || len(pids) != 2 {
				t.Fatalf("the kernel has the processes %v, want an interpreter and a worker; %v", pids, err)
			}
			nb.await(nb.start(`fmt.Println("go"); gpu.For(1, func(int) { for { gpu.AtomicAdd(&x.Data()[0], 1) } })`), "go")
			end(nb)
			awaitGone(t, append(pids, nb.pid, background)...)
		})
	}
}
