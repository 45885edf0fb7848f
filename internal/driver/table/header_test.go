package table

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
)

// includeDir returns the directory of NVIDIA's headers, if they are of the table's release or later.
func includeDir(t *testing.T) string {
	path, err := toolkit.Header("cudaProfilerTypedefs.h")
	if err != nil {
		cudatest.MissingTool(t, err)
	}
	dir := filepath.Dir(path)
	if _, err := os.Stat(filepath.Join(dir, "cudaProfiler.h")); err != nil {
		cudatest.MissingTool(t, err)
	}
	version := regexp.MustCompile(`#define CUDA_VERSION (\d+)`).FindStringSubmatch(read(t, dir, "cuda.h"))
	if n, _ := strconv.Atoi(version[1]); n < 13000 {
		cudatest.MissingTool(t, fmt.Errorf("the headers are of CUDA %d, older than the table", n))
	}
	return dir
}

func read(t *testing.T, dir string, names ...string) (all string) {
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		all += string(text)
	}
	return all
}

// TestAgainstHeaders has a C compiler check each constant's value, each handle's size, and each
// function's type against both its bound symbol and the typedef of its version.
func TestAgainstHeaders(t *testing.T) {
	dir := includeDir(t)
	cc, err := exec.LookPath("cc")
	if err != nil {
		cudatest.MissingTool(t, err)
	}
	var c strings.Builder
	check := func(what, format string, args ...any) {
		fmt.Fprintf(&c, "_Static_assert(%s, %q);\n", fmt.Sprintf(format, args...), what)
	}
	// The macro makes cuda.h declare every version of a function under its symbol's own name.
	c.WriteString("#define __CUDA_API_VERSION_INTERNAL\n#include <cudaTypedefs.h>\n#include <cudaProfiler.h>\n#include <cudaProfilerTypedefs.h>\n")
	for _, e := range Enums {
		check(e.Name, "sizeof(%s) == 4", e.C)
		for _, m := range e.Members {
			check(m.Name, "%s == %d", m.Name, m.Value)
		}
	}
	sizes := map[string]int{"int32": 4, "uint64": 8, "uintptr": 8, "[64]byte": 64, "[128]byte": 128}
	for _, h := range Handles {
		check(h.Name, "sizeof(%s) == %d", h.C, sizes[h.Underlying])
	}
	for _, f := range Functions {
		params := f.CParams()
		if params == "" {
			params = "void"
		}
		const same = "__builtin_types_compatible_p(%s, CUresult (*)(%s))"
		check(f.Symbol(), same, "__typeof__(&"+f.Symbol()+")", params)
		check(f.Symbol()+"'s typedef", same, fmt.Sprintf("PFN_cu%s_v%d", f.Name, f.Version), params)
	}
	cmd := exec.Command(cc, "-fsyntax-only", "-w", "-I", dir, "-x", "c", "-")
	cmd.Stdin = strings.NewReader(c.String())
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// TestVersions checks that a symbol's suffix counts the typedefs up to its version.
func TestVersions(t *testing.T) {
	typedefs := read(t, includeDir(t), "cudaTypedefs.h", "cudaProfilerTypedefs.h")
	for _, f := range Functions {
		earlier := 0
		for _, m := range regexp.MustCompile(`\*PFN_cu`+f.Name+`_v(\d+)\)`).FindAllStringSubmatch(typedefs, -1) {
			if version, _ := strconv.Atoi(m[1]); version < f.Version {
				earlier++
			}
		}
		if want := []string{"", "_v2", "_v3", "_v4"}[earlier]; f.Suffix != want {
			t.Errorf("cu%s at %d has the suffix %q, want %q", f.Name, f.Version, f.Suffix, want)
		}
	}
}
