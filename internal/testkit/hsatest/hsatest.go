// Package hsatest runs tests on AMD's real runtime without an AMD GPU:
//
//	test -> hsa, rt -> libhsa-runtime64 -> testdata/standin -> gcn
//
// The stand-in takes the place of libhsakmt and the kernel driver, and hands
// kernels to the emulator in the module gcn. Everything is built from source. A
// test skips when a tool is missing, or fails if GPUREPL_REQUIRE_HSA is set.
package hsatest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	childVar    = "HSATEST_CHILD"
	buildDirVar = "HSATEST_BUILD" // what has been built, shared with child processes
	timeLimit   = 5 * time.Minute
)

// Main is TestMain for a package that uses this one.
func Main(m *testing.M) {
	if os.Getenv(childVar) != "" {
		os.Exit(m.Run())
	}
	dir, err := os.MkdirTemp("", "hsatest")
	if err == nil {
		err = os.Setenv(buildDirVar, dir)
	}
	if err != nil {
		panic(err)
	}
	code := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// InChild runs the calling top-level test again in a process of its own, with the
// variables that env returns, and reports whether this is that process. The
// runtime starts once in a process, and aborts or hangs it when misused.
func InChild(t *testing.T, env func(testing.TB) []string) bool {
	t.Helper()
	if os.Getenv(childVar) != "" {
		return true
	}
	ctx, cancel := context.WithTimeout(t.Context(), timeLimit+time.Minute)
	defer cancel()
	child := exec.CommandContext(ctx, os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", "-test.timeout="+timeLimit.String())
	for _, arg := range os.Args {
		if strings.HasPrefix(arg, "-test.gocoverdir=") {
			child.Args = append(child.Args, arg)
		}
	}
	child.Env = append(append(os.Environ(), env(t)...), childVar+"=1")
	out, err := child.CombinedOutput()
	switch {
	case err == nil && bytes.Contains(out, []byte("--- SKIP: "+t.Name()+" ")):
		t.Skipf("%s", out)
	case err != nil || !bytes.Contains(out, []byte("--- PASS: "+t.Name()+" ")):
		t.Fatalf("child process: %v\n%s", err, out)
	}
	t.Logf("%s", out)
	return false
}

// Missing skips a test that lacks something.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("GPUREPL_REQUIRE_HSA") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format+" (.ci/install/hsa.sh lists what the HSA tests need)", args...)
}

var moduleRoot = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
})

// Path returns the absolute form of a path from the root of the repository.
func Path(path string) string { return filepath.Join(moduleRoot(), path) }

// run runs a tool in the root of the repository.
func run(input string, args ...string) error {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stdin = moduleRoot(), strings.NewReader(input)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return nil
}

func requireLinux(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("AMD's runtime exists only for Linux")
	}
}
