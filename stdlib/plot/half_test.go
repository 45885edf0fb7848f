package plot

import (
	"slices"
	"testing"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

func TestHalvesAreNumbers(t *testing.T) {
	got := numbers("Line", []gpu.Float16{gpu.ToFloat16(-2), gpu.ToFloat16(0.5)})
	if !slices.Equal(got, []float64{-2, 0.5}) {
		t.Errorf("got the numbers %v", got)
	}
	got = pixels([][3]gpu.BFloat16{{gpu.ToBFloat16(1), {}, gpu.ToBFloat16(0.25)}})
	if !slices.Equal(got, []float64{1, 0, 0.25}) {
		t.Errorf("got the pixel %v", got)
	}
}
