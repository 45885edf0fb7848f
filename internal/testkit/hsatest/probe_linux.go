package hsatest

import (
	"testing"

	"github.com/ebitengine/purego"
)

// Probe calls one of the stand-in's own functions, in a child process on it:
// standin_allocated_bytes or standin_cu_mask.
func Probe(t testing.TB, name string) uint64 {
	t.Helper()
	library, err := purego.Dlopen("libhsakmt.so.1", purego.RTLD_NOW)
	if err != nil {
		t.Fatal(err)
	}
	var probe func() uint64
	purego.RegisterLibFunc(&probe, library, name)
	return probe()
}
