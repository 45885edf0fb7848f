package main

import (
	"fmt"
	"lab"
)

func cases(s *lab.Suite) {
	smears(s, 9, 18, 1)
	smears(s, 16, 32, 4)
	smears(s, s.Odd(3, 7), s.Odd(35, 45), 3)
	s.Benchmark(func(c *lab.Case) { try(c, 2048, 2048, 10) })
}

func smears(s *lab.Suite, rows, cols, times int) {
	s.Case(fmt.Sprintf("%d x %d, times = %d", rows, cols, times), 1, func(c *lab.Case) { try(c, rows, cols, times) })
}

func try(c *lab.Case, rows, cols, times int) {
	image, out := c.Floats("image", rows, cols), c.Output("out", rows, cols)
	c.Call(develop, out, image, rows, cols, times)
	want := image.Values().([]float32)
	for range times {
		for i := len(want) - 1; i >= 0; i-- {
			if i%cols > 0 {
				want[i] = (want[i] + want[i-1]) / 2
			}
		}
	}
	c.ExpectValues(out, want)
	const onDevice = "Keep the picture in arrays on the device. " +
		"A host slice that is given to a launch is copied each time."
	c.AtMost(lab.BytesToDevice, 4*rows*cols, onDevice+" Only image needs to be copied in.")
	c.AtMost(lab.BytesToHost, 4*rows*cols, onDevice+" Only the last picture needs to be copied out.")
	c.AtLeast(lab.Operations, 2*times*rows*cols, "The kernel smear must do the work, once for each of times.")
	c.AtMost(lab.Launches, times, "One launch for each smear is enough.")
	blocks := ((rows + height - 1) / height) * ((cols + width - 1) / width)
	c.AtMost(lab.Threads, times*blocks*width*height, "Use blocks of 16 x 8, and round up so that no block is wholly idle.")
	c.AtLeast(lab.BytesToHost, 4*rows*cols, "The picture in out must be the one that the device made.")
}
