package tests

import (
	"archive/zip"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

// TestCommands runs the testscript files. In them "gpurepl N args..." runs the binary, on the
// simulator unless told otherwise, and wants exit status N. The condition [gpu] holds where there is one.
func TestCommands(t *testing.T) {
	haveGPU := false
	t.Run("find a GPU", func(t *testing.T) {
		drivertest.NeedGPU(t)
		haveGPU = true
	})
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/commands",
		Setup: func(env *testscript.Env) error {
			env.Setenv("GPUREPL_DEVICE", "sim")
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "gpu" {
				return false, errors.New("unknown condition")
			}
			return haveGPU, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"unzip": func(ts *testscript.TestScript, _ bool, args []string) {
				archive, err := zip.OpenReader(ts.MkAbs(args[0]))
				ts.Check(err)
				ts.Check(errors.Join(os.CopyFS(ts.MkAbs(args[1]), archive), archive.Close()))
			},
			"gpurepl": func(ts *testscript.TestScript, _ bool, args []string) {
				status := 0
				err := ts.Exec(binary, args[1:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); ok {
					status, err = exit.ExitCode(), nil
				}
				ts.Check(err)
				if strconv.Itoa(status) != args[0] {
					ts.Fatalf("exit status %d, want %s", status, args[0])
				}
			},
		},
	})
}
