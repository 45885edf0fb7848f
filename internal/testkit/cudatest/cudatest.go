// Package cudatest decides what becomes of a test that lacks NVIDIA's tools or a GPU. It skips with the reason,
// unless the environment says that this machine has them: then it fails, so that a broken installation shows.
package cudatest

import (
	"os"
	"testing"
)

// MissingTool ends a test that lacks a part of the CUDA toolkit, or the C compiler that goes with it.
func MissingTool(tb testing.TB, why error) {
	tb.Helper()
	missing(tb, "GPUREPL_REQUIRE_CUDA", "needs NVIDIA's tools", why)
}

// MissingGPU ends a test that found no GPU that works.
func MissingGPU(tb testing.TB, why error) {
	tb.Helper()
	missing(tb, "GPUREPL_REQUIRE_GPU", "needs a GPU", why)
}

func missing(tb testing.TB, variable, need string, why error) {
	tb.Helper()
	if os.Getenv(variable) != "" {
		tb.Fatalf("%s, and %s is set: %v", need, variable, why)
	}
	tb.Skipf("%s: %v", need, why)
}
