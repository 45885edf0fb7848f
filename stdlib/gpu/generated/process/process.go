// Package process starts and ends the programs and tests of "gpurepl build" and "gpurepl test" as
// "gpurepl run" does a script. It is not part of the public API, and may change in any release.
package process

import (
	"fmt"
	"os"
	"runtime"

	"github.com/gpurepl/gpurepl/internal/gpurt"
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
	// It is not the end if main is panicking, has called runtime.Goexit, or was called by a test.
	pcs := make([]uintptr, 2)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs)])
	caller, _ := frames.Next()
	above, _ := frames.Next()
	switch {
	case caller.Function == "runtime.gopanic":
		Finish()
	case above.Function == "runtime.main":
		if status := Finish(); status != 0 {
			os.Exit(status)
		}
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

// A Test is a *testing.T or a *testing.B.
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
