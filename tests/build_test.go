package tests

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/goproxytest"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

// TestBuild runs the testscript files that need the go command. In them "gpurepl N args..." and
// "program N FILE args..." want exit status N, "own-proxy" takes modules from testdata/build/proxy, and
// "needs-modules PATH..." skips the file if those cannot be had, or fails if GPUREPL_REQUIRE_MODULES is set.
func TestBuild(t *testing.T) {
	needGo(t)
	proxy, err := goproxytest.NewServer("testdata/build/proxy", "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Close)
	env := goEnvironment(t)
	t.Parallel()
	warmUp(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/build",
		Setup: func(e *testscript.Env) error {
			e.Values["t"] = e.T()
			e.Setenv("GPUREPL_DEVICE", "sim")
			for name, value := range env {
				e.Setenv(name, value)
			}
			return nil
		},
		Condition: func(name string) (bool, error) {
			holds, ok := map[string]bool{"full": os.Getenv("GPUREPL_FULL") != "", "cgo": env["CGO_ENABLED"] == "1"}[name]
			if !ok {
				return false, errors.New("unknown condition")
			}
			return holds, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"gpurepl": func(ts *testscript.TestScript, _ bool, args []string) { wantStatus(ts, args[0], binary, args[1:]) },
			"program": func(ts *testscript.TestScript, _ bool, args []string) { wantStatus(ts, args[0], args[1], args[2:]) },
			"own-proxy": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Setenv("GOPROXY", proxy.URL)
				ts.Setenv("GOSUMDB", "off")
				ts.Setenv("GOMODCACHE", ts.MkAbs(".modules"))
				ts.Setenv("GOFLAGS", env["GOFLAGS"]+" -modcacherw")
			},
			"needs-modules": func(ts *testscript.TestScript, _ bool, paths []string) {
				err := ts.Exec("go", append([]string{"mod", "download"}, paths...)...)
				if err != nil && os.Getenv("GPUREPL_REQUIRE_MODULES") == "" {
					ts.Value("t").(testscript.T).Skip("needs modules that cannot be downloaded: ", ts.ReadFile("stderr"))
				}
				ts.Check(err)
			},
		},
	})
}

var warm sync.Once

// warmUp compiles the runtime once, which builds that start side by side would each do.
func warmUp(t *testing.T) {
	warm.Do(func() {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "warm.go"), []byte(`package warm; import _ "gpu"`), 0o666); err != nil {
			t.Fatal(err)
		}
		gpurepl(t, "build", dir) // the tests will show any failure
	})
}

func wantStatus(ts *testscript.TestScript, want, program string, args []string) {
	status, err := 0, ts.Exec(program, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != want {
		ts.Fatalf("exit status %d, want %s", status, want)
	}
}

// goEnvironment returns what lets the go command in a test use the caches and the proxy that it has outside.
func goEnvironment(t *testing.T) (env map[string]string) {
	out, err := exec.Command("go", "env", "-json",
		"CGO_ENABLED", "GOCACHE", "GOFLAGS", "GOMODCACHE", "GOPATH", "GOPROXY", "GOSUMDB", "GOTOOLCHAIN").Output()
	if err == nil {
		err = json.Unmarshal(out, &env)
	}
	if err != nil {
		t.Fatal(err)
	}
	env["GOFLAGS"] += " -ldflags=-w" // which halves the time of a link
	for _, name := range []string{
		"HOME", "XDG_CACHE_HOME", "LocalAppData", "SSL_CERT_DIR", "SSL_CERT_FILE",
		"HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy",
	} {
		env[name] = os.Getenv(name)
	}
	return env
}

// TestBuiltPrograms builds a sample of the scripts unchanged, or all with GPUREPL_FULL, and wants what they print when run.
func TestBuiltPrograms(t *testing.T) {
	needGo(t)
	t.Parallel()
	warmUp(t)
	scripts, _ := filepath.Glob("testdata/cases/kernels/*.go")
	outputs, _ := filepath.Glob("../scripts/*/output.txt")
	for _, output := range outputs {
		scripts = append(scripts, filepath.Dir(output))
	}
	if os.Getenv("GPUREPL_FULL") == "" {
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(scripts), func(i, j int) { scripts[i], scripts[j] = scripts[j], scripts[i] })
		scripts = scripts[:3]
	}
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(filepath.Base(script), ".go"), func(t *testing.T) {
			// A copy lies outside this module, so it is built against the source that the binary brings.
			dir := t.TempDir()
			err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(read(t, mainFile(script))), 0o666)
			if filepath.Ext(script) == "" {
				dir = filepath.Join(dir, "copy")
				err = os.CopyFS(dir, os.DirFS(script))
			}
			program := filepath.Join(dir, "program.exe")
			if built := gpurepl(t, "build", "-ldflags=-w", "-o", program, dir); err != nil || built.status != 0 {
				t.Fatal(err, built)
			}
			for _, tg := range []target{checked, onGPU} {
				t.Run(tg.name, func(t *testing.T) { compareBuilt(t, tg, dir, program) })
			}
		})
	}
}

func mainFile(script string) string {
	if filepath.Ext(script) == "" {
		return filepath.Join(script, "main.go")
	}
	return script
}

func compareBuilt(t *testing.T, tg target, script, program string) {
	if tg.name == onGPU.name {
		drivertest.NeedGPU(t)
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(program)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "GPUREPL_DEVICE="+tg.name), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	got, want := outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}, tg.run(t, script)
	if got != want || got.stdout == "" {
		t.Errorf("%v\nas a script: %v", got, want)
	}
}
