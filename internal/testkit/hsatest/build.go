package hsatest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// The kernels' sources.
const (
	Kernels = "internal/testkit/hsatest/testdata/kernels.ll"
	Saxpy   = "scripts/hsa-saxpy/saxpy.ll"
)

var building sync.Mutex

// built returns the path of a file that build makes, once in a run of the tests.
func built(t testing.TB, name string, build func(path string) error) string {
	t.Helper()
	building.Lock()
	defer building.Unlock()
	path := filepath.Join(os.Getenv(buildDirVar), name)
	if _, err := os.Stat(path); err != nil {
		if err := build(path); err != nil {
			t.Fatal(err)
		}
	}
	return path
}

// The headers know the byte order of x86 only.
var cc = []string{"cc", "-Wall", "-DLITTLEENDIAN_CPU"}

var findHeaders = sync.OnceValue(func() error {
	return run("#include <hsa/hsa_ext_amd.h>\n#include <hsakmt.h>\n", append(cc, "-fsyntax-only", "-xc", "-")...)
})

// RequireHeaders skips the test unless C code can include ROCr's headers.
func RequireHeaders(t testing.TB) {
	t.Helper()
	requireLinux(t)
	if err := findHeaders(); err != nil {
		Missing(t, "no C compiler with ROCr's headers: %v", err)
	}
}

// CC runs the C compiler with source as its standard input.
func CC(t testing.TB, source string, args ...string) {
	t.Helper()
	RequireHeaders(t)
	if err := run(source, append(cc, args...)...); err != nil {
		t.Fatal(err)
	}
}

// StandIn returns the environment in which ROCr runs on the stand-in.
func StandIn(t testing.TB) []string {
	t.Helper()
	RequireHeaders(t)
	library := built(t, "libhsakmt.so.1", func(path string) error {
		// The stand-in relies on details of this one version, which is Debian 12's.
		if version, _ := exec.Command("dpkg-query", "-W", "-f=${Version}", "libhsa-runtime64-1").Output(); !bytes.HasPrefix(version, []byte("5.2.")) {
			Missing(t, "Debian's ROCr 5.2 is not installed")
		}
		dir := Path("internal/testkit/hsatest/testdata/standin")
		sources, _ := filepath.Glob(filepath.Join(dir, "*.c"))
		CC(t, "", append(sources, "-O1", "-shared", "-fPIC", "-pthread", "-o", path,
			"-Wl,-soname,libhsakmt.so.1", "-Wl,--version-script="+filepath.Join(dir, "symbols.map"))...)
		return nil
	})
	return []string{"LD_LIBRARY_PATH=" + filepath.Dir(library), "GPUREPL_HSA_LIBRARY=libhsa-runtime64.so.1"}
}

// Emulated is [StandIn] with the emulator, without which every kernel is an illegal instruction.
func Emulated(t testing.TB) []string {
	t.Helper()
	env := StandIn(t)
	emulator := built(t, "gcn", func(path string) error {
		dir := Path("internal/testkit/hsatest/gcn")
		if err := run("", "go", "list", "-C", dir, "-deps"); err != nil {
			Missing(t, "the emulator's modules are not available: %v", err)
		}
		return run("", "go", "build", "-C", dir, "-o", path)
	})
	return append(env, "STANDIN_EMULATOR="+emulator)
}

// Program builds a main package of this module and returns its path.
func Program(t testing.TB, dir string) string {
	t.Helper()
	return built(t, filepath.Base(dir), func(path string) error {
		return run("", "go", "build", "-ldflags=-s -w", "-o", path, "./"+dir)
	})
}

// CodeObject compiles and links LLVM IR for gfx90a, or as llcFlags say, and
// returns the path. The unlinked object is at the same path with ".o" added.
func CodeObject(t testing.TB, source string, llcFlags ...string) string {
	t.Helper()
	requireLinux(t)
	for _, tool := range []string{"llc-19", "ld.lld-19"} {
		if _, err := exec.LookPath(tool); err != nil {
			Missing(t, "%v", err)
		}
	}
	if len(llcFlags) == 0 {
		llcFlags = []string{"-mcpu=gfx90a"}
	}
	name := fmt.Sprintf("%.4x.co", sha256.Sum256(fmt.Append(nil, source, llcFlags)))
	return built(t, name, func(path string) error {
		if err := run("", append([]string{"llc-19", "-filetype=obj", source, "-o", path + ".o"}, llcFlags...)...); err != nil {
			return err
		}
		return run("", "ld.lld-19", "-shared", path+".o", "-o", path)
	})
}
