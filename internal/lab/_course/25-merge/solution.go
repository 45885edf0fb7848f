package main

import "gpu"

const each = 8 // outputs for a thread

// coRank returns how many of the first k outputs come from a.
func coRank(k int, a, b [][2]int32) int {
	lo, hi := max(0, k-len(b)), min(k, len(a))
	for lo < hi {
		if i := (lo + hi) / 2; a[i][0] <= b[k-i-1][0] {
			lo = i + 1
		} else {
			hi = i
		}
	}
	return lo
}

// merge stores in out the pairs of a and b, which are sorted by their first number. Of equal keys, those of a go first.
// It runs with at least one thread for every each elements of out.
func merge(out, a, b [][2]int32) {
	first := gpu.GlobalIdx().X * each
	if first >= len(out) {
		return
	}
	i := coRank(first, a, b)
	j := first - i
	for k := first; k < min(first+each, len(out)); k++ {
		if j == len(b) || i < len(a) && a[i][0] <= b[j][0] {
			out[k] = a[i]
			i++
		} else {
			out[k] = b[j]
			j++
		}
	}
}
