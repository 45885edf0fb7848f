package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// withJupyter installs the kernel and the tutorial in a new directory, and runs a Python script of testdata/jupyter there.
func withJupyter(t testing.TB, script string, args ...string) (stdout []byte) {
	t.Helper()
	python := os.Getenv("GPUREPL_JUPYTER_PYTHON")
	if python == "" {
		if python = "python3"; exec.Command(python, "-c", "import jupyter_client, nbclient, ipykernel").Run() != nil {
			t.Skip("needs a Python with jupyter_client, nbclient and ipykernel: name it in GPUREPL_JUPYTER_PYTHON")
		}
	}
	script, err := filepath.Abs(filepath.Join("testdata", "jupyter", script))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for _, line := range [][]string{
		{binary, "jupyter", "install", "--prefix", "a prefix"},
		{binary, "examples", "tutorial"},
		append([]string{python, script}, args...),
	} {
		cmd := exec.CommandContext(t.Context(), line[0], line[1:]...)
		cmd.Dir, cmd.Stderr = dir, t.Output()
		cmd.Env = append(os.Environ(), "GPUREPL_DEVICE=sim", "HOME="+dir, "XDG_STATE_HOME="+dir, "XDG_DATA_HOME="+dir,
			"JUPYTER_PATH="+filepath.Join(dir, "a prefix", "share", "jupyter"))
		if stdout, err = cmd.Output(); err != nil {
			t.Fatalf("%v: %v\n%s", line, err, stdout)
		}
	}
	return stdout
}

func TestJupyterClient(t *testing.T) {
	t.Parallel()
	withJupyter(t, "client.py")
}

// BenchmarkCell times a trivial cell beside one in IPython's kernel, from the request to the state idle.
func BenchmarkCell(b *testing.B) {
	var ours, ipython float64
	if _, err := fmt.Sscan(string(withJupyter(b, "roundtrip.py", "500")), &ours, &ipython); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours, "µs")
	b.ReportMetric(ipython, "IPython-µs")
}
