package main

import "gpu"

const candidates = 16

// tally adds to bins[v] how often v occurs in votes. Its blocks have more threads than there are
// candidates, but there may be far fewer threads than votes.
func tally(bins, votes []int32) {
	hall := gpu.Shared[[candidates]int32]()
	t := gpu.ThreadIdx().X
	if t < candidates {
		hall[t] = 0
	}
	gpu.SyncThreads()
	for i := gpu.GlobalIdx().X; i < len(votes); i += gpu.GlobalDim().X {
		gpu.AtomicAdd(&hall[votes[i]], 1)
	}
	gpu.SyncThreads() // all votes are in
	if t < candidates {
		gpu.AtomicAdd(&bins[t], hall[t])
	}
}
