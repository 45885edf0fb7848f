// Package process starts and ends the programs and tests of "gpurepl build" and "gpurepl test" as
// "gpurepl run" does a script. It is not part of the public API, and may change in any release.
package process

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
	"github.com/gpurepl/gpurepl/stdlib"
)

// The exit statuses of a script.
const (
	statusCannotRun = 1
	statusPanic     = 2
	statusReported  = 66
)

// Start ends the program if its settings or its device are of no use.
func Start() {
	if err := gpurt.Start(); err != nil {
		fmt.Fprintln(os.Stderr, "gpurepl:", err)
		os.Exit(statusCannotRun)
	}
}

// Finish waits for the device, prints what kernels and checkers have to say, and returns the status that follows.
func Finish() (status int) {
	if err := gpurt.Default().Finish(); err != nil {
		fmt.Fprintln(os.Stderr, "panic:", err)
		return statusPanic
	}
	if gpurt.Default().Reported() {
		return statusReported
	}
	return 0
}

// End is what main defers first.
func End() {
	calls := callers()
	switch {
	case calls[0].Function != "runtime.gopanic":
		// It is not the end if main has called runtime.Goexit, or was called by a test.
		if calls[1].Function == "runtime.main" {
			exitOnFailure()
		}
	case isOurs(calls[1]) && slices.ContainsFunc(calls, isRuntimeMain):
		crash(recover(), calls[1:])
	default:
		Finish()
	}
}

// callers returns the calls above its own caller, and at least two.
func callers() (calls []runtime.Frame) {
	pcs := make([]uintptr, 100)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs)])
	for more := true; more || len(calls) < 2; {
		var call runtime.Frame
		call, more = frames.Next()
		calls = append(calls, call)
	}
	return calls
}

func isRuntimeMain(call runtime.Frame) bool { return call.Function == "runtime.main" }

func isOurs(call runtime.Frame) bool {
	return strings.HasPrefix(call.Function, stdlib.Module+"/internal/") || strings.HasPrefix(call.Function, stdlib.GPU)
}

// crash ends the program for a panic that our packages have raised. If that is the error of a call or a kernel,
// their own frames would only hide the user's.
func crash(value any, calls []runtime.Frame) {
	Finish()
	if _, ok := value.(*gpu.Error); !ok {
		panic(value)
	}
	fmt.Fprintf(os.Stderr, "panic: %s\n\ngoroutine 1 [running]:\n", strings.ReplaceAll(fmt.Sprint(value), "\n", "\n\t"))
	for _, call := range calls[:slices.IndexFunc(calls, isRuntimeMain)] {
		if !isOurs(call) {
			fmt.Fprintf(os.Stderr, "%s()\n\t%s:%d\n", call.Function, call.File, call.Line)
		}
	}
	os.Exit(statusPanic)
}

// EndTests is what TestMain defers first.
func EndTests() {
	if callers()[0].Function != "runtime.gopanic" {
		exitOnFailure()
	}
}

func exitOnFailure() {
	if status := Finish(); status != 0 {
		os.Exit(status)
	}
}

// EndExample is what an example defers first. So its kernels' output is its own, and their faults fail it.
func EndExample() {
	if err := gpurt.Default().Finish(); err != nil {
		panic(err)
	}
}

// Exit returns what stands for os.Exit. A status other than 0 is kept.
func Exit(exit func(int)) func(int) {
	return func(status int) {
		if ours := Finish(); status == 0 {
			status = ours
		}
		exit(status)
	}
}

// A Test is a *testing.T, B or F.
type Test interface {
	Cleanup(func())
	Error(...any)
	Helper()
}

// Watch fails a test, when it ends, for the reports and the faults of the kernels that it has launched.
func Watch(t Test) {
	t.Helper()
	end := gpurt.Default().Listen()
	t.Cleanup(func() {
		t.Helper()
		reports, faults := end()
		for _, report := range reports {
			t.Error(report)
		}
		if faults != nil {
			t.Error(faults)
		}
	})
}
