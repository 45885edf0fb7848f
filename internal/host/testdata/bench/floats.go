package main

import "math"

func Run() int {
	x, sum := 0.0, 0.0
	for x < 10 {
		sum += math.Sqrt(x)*0.5 + x*x/3
		x += 0.001
	}
	return int(sum / 1000)
}
