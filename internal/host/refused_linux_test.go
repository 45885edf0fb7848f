package host_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

const refuseVariable = "GPUREPL_TEST_REFUSE_EXECUTABLE_MEMORY"

func init() {
	if os.Getenv(refuseVariable) != "" && unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0) != nil {
		println("cannot refuse")
		os.Exit(0)
	}
}

func TestNativeMemoryRefused(t *testing.T) {
	const program = "testdata/programs/loops_taken_over"
	got, err := runProcess(t, program+".go", allNative, refuseVariable+"=1")
	if strings.HasPrefix(string(got), "cannot refuse") {
		t.Skip("this kernel cannot refuse executable memory")
	}
	if want := readFile(t, program+".out"); err != nil || string(got) != want {
		t.Errorf("error %v and output\n%s\nwant\n%s", err, got, want)
	}
}
