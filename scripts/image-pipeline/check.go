package main

import (
	"fmt"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// compare runs the same filters in plain loops.
// A kernel fuses multiplications and additions, so a level may be off by one.
func compare(edges, rgb gpu.Tensor[uint8]) error {
	h, w, colours := rgb.Dim(0), rgb.Dim(1), rgb.ToHost()
	levels := make([]float32, h*w)
	for i := range levels {
		levels[i] = grey(colours[3*i], colours[3*i+1], colours[3*i+2])
	}
	for _, filter := range []func(neighbourhood) float32{blur, sobel} {
		source := levels
		levels = make([]float32, h*w)
		for y := range h {
			for x := range w {
				levels[y*w+x] = filter(func(dy, dx int) float32 { return source[clamp(y+dy, h)*w+clamp(x+dx, w)] })
			}
		}
	}
	for i, got := range edges.ToHost() {
		if off := int(got) - int(levels[i]); off < -1 || off > 1 {
			return fmt.Errorf("row %d, column %d is %d, and %v on the host", i/w, i%w, got, levels[i])
		}
	}
	return nil
}
