package native

import (
	"fmt"
	"os"
	"runtime"
	"strconv"

	"github.com/gpurepl/gpurepl/internal/host"
)

// Variable names the environment variable that is "on" or "off". The flag --native sets it, and
// so reaches the processes that a session starts.
const Variable = "GPUREPL_NATIVE"

// ThresholdVariable names the one that holds a host.Config's Threshold, for tests.
const ThresholdVariable = "GPUREPL_NATIVE_THRESHOLD"

// Configure gives c a compiler, unless the environment or the processor rules that out.
// On macOS, where it is untested, the environment must ask for it.
func Configure(c *host.Config) error {
	setting := os.Getenv(Variable)
	if setting != "" && setting != "on" && setting != "off" {
		return fmt.Errorf("%s is %q, but must be on or off", Variable, setting)
	}
	if setting == "off" || setting == "" && runtime.GOOS == "darwin" || processor() == nil {
		return nil
	}
	c.Native = compiler{}
	c.Threshold, _ = strconv.Atoi(os.Getenv(ThresholdVariable)) // 0 if it is not set
	return nil
}
