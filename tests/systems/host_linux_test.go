package systems

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// runHostTests runs the tests of host code, which depends on the processor and on Go's runtime.
// Without GPUREPL_FULL they run only with all code native, and those that skip names not at all.
func runHostTests(t *testing.T, emulator, skip string, settings ...string) {
	if os.Getenv("GPUREPL_OTHER_SYSTEMS") == "" {
		t.Skip("needs Wine, qemu and another release of Go: source .ci/install/systems.sh")
	}
	cmd := exec.Command("go", "test", "-timeout=0", "-vet=off", "-exec="+emulator)
	cmd.Env = append(append(os.Environ(), "CGO_ENABLED=0"), settings...)
	if os.Getenv("GPUREPL_FULL") == "" {
		cmd.Args = append(cmd.Args, "-skip="+strings.Trim("TestEachTier|"+skip, "|"))
		cmd.Env = append(cmd.Env, "GPUREPL_NATIVE_THRESHOLD=1")
	}
	cmd.Args = append(cmd.Args, "../../internal/host", "../../internal/host/abi")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestHostOnARM64(t *testing.T) {
	t.Parallel()
	const qemu = "qemu-aarch64 -L /usr/aarch64-linux-gnu"
	runHostTests(t, qemu, "TestGoSuite|TestNativeStacks|TestNativeSpeed", "GOARCH=arm64", "GPUREPL_TEST_EMULATOR="+qemu)
}

// nextGo is the newest release of Go. The other tests run with the one before it, which go.mod names.
const nextGo = "go1.27.3"

func TestHostOnNextGo(t *testing.T) {
	t.Parallel()
	runHostTests(t, "", "", "GOTOOLCHAIN="+nextGo)
}
