package main

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpurepl/gpurepl/internal/tools/bigmath"
)

// The best approximation of x**n by lower powers on [-1, 1] is off by 2**(1-n), as Chebyshev showed.
func TestFitIsMinimax(t *testing.T) {
	const n = 6
	power := target{-1, 1, func(x number) (number, number) { return powers(x, n+1)[n], bigmath.Of(1) }}
	if _, worst := fit(power, n, 53); math.Abs(worst/math.Ldexp(1, 1-n)-1) > 0.002 {
		t.Errorf("the largest error is %v", worst)
	}
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	for name, write := range files {
		want, err := render(write)
		if err != nil {
			t.Fatal(err)
		}
		got, err := os.ReadFile(filepath.Join("..", "..", "..", "stdlib", "gpu", "libdevice", name))
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(bytes.ReplaceAll(got, []byte("\r"), nil), want) {
			t.Errorf("%s is stale: run go generate ./stdlib/gpu/libdevice", name)
		}
	}
}
