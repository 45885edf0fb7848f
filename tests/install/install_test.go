// Package install tries the three ways to get gpurepl, outside the checkout: a release archive,
// go install from a git repository, and an import in another module. They build the whole program
// several times, so they run only with GPUREPL_INSTALL=1, as in CI. The last two use the last commit.
package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const module = "github.com/gpurepl/gpurepl"

func need(t *testing.T) (root string) {
	if os.Getenv("GPUREPL_INSTALL") != "1" || runtime.GOOS != "linux" {
		t.Skip("needs Linux and GPUREPL_INSTALL=1")
	}
	return run(t, ".", nil, "git", "rev-parse", "--show-toplevel")
}

func run(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}

// fromCheckout makes the go command fetch this module from the checkout instead of its home.
func fromCheckout(t *testing.T, root string) (env []string, version string) {
	repository := t.TempDir()
	run(t, repository, nil, "git", "init", "--quiet", "--bare", "--initial-branch=main")
	run(t, root, nil, "git", "push", "--quiet", repository, "HEAD:refs/heads/main")
	return []string{
		"CGO_ENABLED=0", "GOPRIVATE=" + module, "GIT_CONFIG_COUNT=1", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}, run(t, root, nil, "git", "rev-parse", "HEAD")
}

// tryBinary runs an example and a lab with no Go to be found, and builds the example.
func tryBinary(t *testing.T, binary, version string) {
	home := filepath.Join(t.TempDir(), "a home é")
	if err := os.Mkdir(home, 0o777); err != nil {
		t.Fatal(err)
	}
	env := []string{"PATH=", "GOROOT=", "HOME=" + home, "XDG_STATE_HOME=", "XDG_DATA_HOME=", "GPUREPL_DEVICE=sim"}
	contains(t, run(t, home, env, binary, "version"), version)
	run(t, home, env, binary, "examples", "saxpy")
	contains(t, run(t, home, env, binary, "run", "saxpy"), "[12 24 36]")

	// With Go, the binary has all the source that a program needs.
	run(t, home, nil, binary, "build", "-o", "saxpy.exe", "saxpy")
	contains(t, run(t, home, env, filepath.Join(home, "saxpy.exe")), "[12 24 36]")

	run(t, home, env, binary, "lab", "start", "map", "first")
	starter := filepath.Join(home, "first", "kernel.go")
	if err := os.WriteFile(starter, []byte(run(t, home, env, binary, "lab", "solution", "--spoil", "first")), 0o666); err != nil {
		t.Fatal(err)
	}
	run(t, home, env, binary, "lab", "check", "first")
}

func TestArchives(t *testing.T) {
	root, dist := need(t), t.TempDir()
	run(t, root, nil, "go", "run", "./internal/tools/release", "-version", "v0.0.0-test", "-out", dist)
	if checked := run(t, dist, nil, "sha256sum", "--check", "SHA256SUMS"); strings.Count(checked, ": OK") != 5 {
		t.Errorf("want five archives:\n%s", checked)
	}
	name := "gpurepl-v0.0.0-test-linux-" + runtime.GOARCH
	contains(t, run(t, dist, nil, "tar", "xvzf", name+".tar.gz"), "licenses/github.com/traefik/yaegi/LICENSE")
	tryBinary(t, filepath.Join(dist, name, "gpurepl"), "v0.0.0-test")
}

func TestGoInstall(t *testing.T) {
	env, commit := fromCheckout(t, need(t))
	bin := t.TempDir()
	run(t, bin, append(env, "GOBIN="+bin), "go", "install", module+"/cmd/gpurepl@"+commit)
	tryBinary(t, filepath.Join(bin, "gpurepl"), commit[:12])
}

func TestAnotherModule(t *testing.T) {
	env, commit := fromCheckout(t, need(t))
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/user")); err != nil {
		t.Fatal(err)
	}
	run(t, dir, env, "go", "mod", "init", "example.com/user")
	run(t, dir, env, "go", "get", module+"/interp@"+commit, module+"/stdlib/gpu@"+commit)
	contains(t, run(t, dir, append(env, "GPUREPL_DEVICE=sim"), "go", "run", "."), "[2 4 6]\n[0 1 4]")
}
