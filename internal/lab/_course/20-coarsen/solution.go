package main

import "gpu"

const (
	blockSize = 64
	each      = 4 // points for a thread
)

// pull stores in out[i] the sum of mass[j] * (place[j] - points[i]) over all j.
// A block has blockSize threads, and blockSize*each points.
func pull(out, points, place, mass []float32) {
	first := gpu.BlockIdx().X*blockSize*each + gpu.ThreadIdx().X
	var x, sum [each]float32
	for k := range each {
		if i := first + k*blockSize; i < len(points) {
			x[k] = points[i]
		}
	}
	for j := range mass {
		m, p := mass[j], place[j]
		for k := range each {
			sum[k] += m * (p - x[k])
		}
	}
	for k := range each {
		if i := first + k*blockSize; i < len(out) {
			out[i] = sum[k]
		}
	}
}
