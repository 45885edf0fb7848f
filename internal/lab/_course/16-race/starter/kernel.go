package main

import (
	"fmt"
	"gpu"
)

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
	for range rounds {
		seats[t] = max(seats[t], seats[(t+1)%guests])
		gpu.SyncThreads()
	}
	if i < len(heard) {
		heard[i] = seats[t]
		if seats[t] >= scandal {
			shocked[0]++
		}
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	stories := []int32{5, 95, 20, 10, 30, 15}
	heard, shocked := make([]int32, len(stories)), make([]int32, 1)
	gpu.Launch(gossip, gpu.Grid(1).Block(guests), heard, shocked, stories)
	fmt.Println(heard, shocked)
}
