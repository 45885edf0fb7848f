package main

import "gpu"

const (
	guests  = 64 // at a table, which is a block
	rounds  = 3
	scandal = 90 // a story this juicy, or more
)

// gossip stores in heard the juiciest story that reaches each guest, and adds to shocked[0] the number
// who have heard a scandal. An empty seat has the story 0, and passes on what it hears.
func gossip(heard, shocked, stories []int32) {
	seats := gpu.Shared[[guests]int32]()
	t, i := gpu.ThreadIdx().X, gpu.GlobalIdx().X
	seats[t] = 0
	if i < len(stories) {
		seats[t] = stories[i]
	}
	gpu.SyncThreads() // all are seated
	for range rounds {
		story := seats[(t+1)%guests]
		gpu.SyncThreads() // all have listened
		seats[t] = max(seats[t], story)
		gpu.SyncThreads()
	}
	if i < len(heard) {
		heard[i] = seats[t]
		if seats[t] >= scandal {
			gpu.AtomicAdd(&shocked[0], 1)
		}
	}
}
