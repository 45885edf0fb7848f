package host_test

import (
	"bufio"
	"bytes"
	"context"
	"go/build"
	"go/parser"
	"go/token"
	"hash/fnv"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/system/race"
)

// outOfScope lists the imports of programs that test the toolchain rather than the language.
var outOfScope = []string{"C", "os/exec", "reflect", "runtime", "syscall", "testing", "unsafe"}

// TestGoSuite runs the "// run" programs of Go's own test suite, where they lie. By default it
// takes the top level and a sample of the directories below.
func TestGoSuite(t *testing.T) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Skip("no go command:", err)
	}
	root := filepath.Join(strings.TrimSpace(string(goroot)), "test")
	if _, err := os.Stat(root); err != nil {
		t.Skip("this Go installation comes without its test suite")
	}
	leftOut := readLeftOut(t)
	for _, dir := range []string{".", "abi", "chan", "fixedbugs", "interface", "ken", "typeparam"} {
		files, _ := filepath.Glob(filepath.Join(root, dir, "*.go"))
		var passed, total atomic.Int64
		t.Run(strings.ReplaceAll(dir, ".", "top"), func(t *testing.T) {
			for _, file := range files {
				name := filepath.ToSlash(filepath.Join(dir, filepath.Base(file)))
				if !full && dir != "." && !sampled(name) || !isRunProgram(file) {
					continue
				}
				total.Add(1)
				t.Run(filepath.Base(file), func(t *testing.T) {
					if reason, ok := leftOut[name]; ok && !fitsTier(reason) {
						t.Skip(reason)
					}
					if name == "atomicload.go" && race.Enabled {
						t.Skip("it races on purpose")
					}
					t.Parallel()
					want, _ := os.ReadFile(strings.TrimSuffix(file, ".go") + ".out") // none if it prints nothing
					if got, err := runProcess(t, file); err != nil || !bytes.Equal(got, want) {
						t.Fatalf("%v, with the output\n%.600s", err, got)
					}
					passed.Add(1)
				})
			}
		})
		t.Logf("%s: %d of %d pass", dir, passed.Load(), total.Load())
	}
}

// fitsTier reports whether a program that is left out for this reason runs all the same.
func fitsTier(reason string) bool {
	if isInterpreted() {
		return full && strings.HasPrefix(reason, "slow")
	}
	return strings.HasPrefix(reason, "slow") || full && strings.HasPrefix(reason, "too long for the interpreter")
}

func sampled(name string) bool {
	h := fnv.New32a()
	h.Write([]byte(name))
	return h.Sum32()%16 == 0
}

// isRunProgram reports whether a file is to be run without arguments on this system, and is in scope.
func isRunProgram(path string) bool {
	src, err := os.ReadFile(path)
	if err != nil || !bytes.HasPrefix(src, []byte("// run\n")) {
		return false
	}
	if ok, _ := build.Default.MatchFile(filepath.Split(path)); !ok {
		return false
	}
	file, err := parser.ParseFile(token.NewFileSet(), path, src, parser.ImportsOnly)
	if err != nil {
		return false
	}
	for _, spec := range file.Imports {
		if path, _ := strconv.Unquote(spec.Path.Value); slices.Contains(outOfScope, path) {
			return false
		}
	}
	return true
}

func readLeftOut(t *testing.T) map[string]string {
	text, err := os.ReadFile("testdata/left-out.txt")
	if err != nil {
		t.Fatal(err)
	}
	reasons := map[string]string{}
	for lines := bufio.NewScanner(bytes.NewReader(text)); lines.Scan(); {
		if name, reason, ok := strings.Cut(lines.Text(), ": "); ok && !strings.HasPrefix(name, "#") {
			reasons[name] = reason
		}
	}
	return reasons
}

// runProcess runs a script in a process of its own and returns both its streams.
func runProcess(t *testing.T, path string, settings ...string) ([]byte, error) {
	limit := 10 * time.Minute // only so that a hang names its test
	if os.Getenv(emulatorVariable) != "" {
		limit = time.Hour
	}
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	return selfCommand(ctx, t, append(settings, scriptVariable+"="+path)...).CombinedOutput()
}
