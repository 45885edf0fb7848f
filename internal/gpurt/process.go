package gpurt

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gpurepl/gpurepl/internal/driver/platform"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

var process, badSettings = newProcess()

// Default returns the runtime of a compiled program. For scripts, each session
// replaces this function with one that returns its own.
func Default() *Runtime { return process }

// newProcess takes from the environment what a script takes from its flags.
// A setting that makes no sense keeps its default.
func newProcess() (*Runtime, error) {
	var errs []error
	setting := func(name, usual, other string) bool {
		value := os.Getenv(name)
		if value != "" && value != usual && value != other {
			errs = append(errs, fmt.Errorf("%s is %q, but it must be %s or %s", name, value, usual, other))
		}
		return value == other
	}
	setting("GPUREPL_FMA", "on", "off") // kernels read it themselves
	rt := newRuntime(Options{
		NoCheck:    setting(platform.CheckVariable, "on", "off"),
		NoBounds:   setting("GPUREPL_BOUNDS", "on", "off"),
		NVIDIAMath: setting("GPUREPL_LIBDEVICE", "builtin", "nvidia"),
	}, platform.Process())
	rt.outbox.strict = testing.Testing()
	rt.platform.SetOnReport(func(r *report.Report) {
		rt.outbox.addReport(r)
		rt.deliver() // the program may never wait through package gpu
	})
	return rt, errors.Join(errs...)
}

// Start returns why a compiled program cannot start, as a script could not: a setting makes no sense,
// or a GPU that is asked for by name is missing.
func Start() error {
	err := errors.Join(badSettings, process.platform.Invalid())
	if err == nil && strings.HasPrefix(os.Getenv("GPUREPL_DEVICE"), "cuda") {
		err = process.Open()
	}
	return err
}

var settingsShown atomic.Bool

// showSettingsToTestCache reads the settings again once the tests have begun, which is when their flags are parsed.
// The go command notices only what is read from then on, and would take a pass on a GPU for one under the checkers.
func showSettingsToTestCache() {
	if settingsShown.Load() || !flag.Parsed() {
		return
	}
	settingsShown.Store(true)
	for _, name := range []string{"DEVICE", "CHECK", "BOUNDS", "FMA", "LIBDEVICE", "SIM_DEVICES", "TILES"} {
		_ = os.Getenv("GPUREPL_" + name)
	}
}
