package algo

import (
	"math/bits"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// Values of up to maxStaged bytes go through shared memory beside their keys. Of a larger one, only
// its place in the tile does: it fills memory transactions by itself.
const maxStaged = 16

func stagedSize[V any]() int {
	if sizeOf[V]() > maxStaged {
		return 2
	}
	return sizeOf[V]()
}

// keysOf returns the keys of one thread. More of them make longer writes, but take registers.
func keysOf[K, V any]() int { return min(24, 160/(sizeOf[K]()+stagedSize[V]())) }

func tileOf[K, V any]() int { return threads * keysOf[K, V]() }

// sortTile moves one tile for one pass of the radix sort.
func sortTile[K gpu.Real, V any, W report](
	keys, toKeys []K, values, toValues []V, all []census, ring [][digits]W, place int, descending bool,
) {
	passes := passesOf[K](all[0].varying)
	if passes>>place&1 == 0 {
		return
	}
	earlierPasses := bits.OnesCount32(passes & (1<<place - 1))
	if earlierPasses%2 == 1 {
		keys, toKeys, values, toValues = toKeys, keys, toValues, values
	}
	var flip uint32
	if descending {
		flip = digits - 1
	}
	digitAt := func(key K) uint32 { return digitOf(key, place) ^ flip }

	thread, size := gpu.ThreadIdx().X, tileOf[K, V]()
	counts := gpu.Shared[[warps][digits]uint32]()
	for warp := range warps {
		counts[warp][thread] = 0
	}
	ticket := drawTicket(&all[0].tickets)
	tileStart := (ticket - earlierPasses*parts(len(keys), size)) * size
	keys, values = keys[tileStart:], values[min(tileStart, len(values)):]

	// Each warp counts the digits of a strip. What lies past the end sorts last, and is not written.
	own, ownCounts := make([]K, keysOf[K, V]()), &counts[thread/lanes]
	start := thread / lanes * lanes * len(own)
	stage := stage[V]{values, make([]V, keysOf[K, V]()), size * sizeOf[K]()}
	for j := range own {
		gpu.Unroll(0)
		own[j] = lastKey[K](descending)
	}
	eachOfStrip(len(own), 1, start, len(keys), func(j, i int) { own[j] = keys[i]; stage.load(j, i) })
	for _, key := range own {
		gpu.Unroll(0)
		gpu.AtomicAdd(&ownCounts[digitAt(key)], 1)
	}
	gpu.SyncThreads()

	// Each thread reports the count of one digit early, so that later tiles need not wait for it.
	var count uint32
	for warp := range warps {
		count += counts[warp][thread]
	}
	r := reporter[W]{ring, ticket}
	var before W
	if tileStart == 0 {
		inAll := W(all[0].counts[place&7][uint32(thread)^flip])
		before = BlockScan(inAll, add[W]) - inAll
		r.tell(before+W(count), true)
	} else {
		r.tell(W(count), false)
	}

	// The counts become where each warp's keys of each digit go in the tile.
	inTile := BlockScan(count, add[uint32]) - count
	next := inTile
	for warp := range warps {
		counts[warp][thread], next = next, next+counts[warp][thread]
	}
	gpu.SyncThreads()
	sorted := gpu.DynamicShared[K]()[:size]
	for j, key := range own {
		gpu.Unroll(0)
		to := takePlace(ownCounts, digitAt(key))
		sorted[to] = key
		stage.put(to, j, start+j*lanes+gpu.LaneID())
	}

	if tileStart > 0 {
		before = r.lookBack()
		r.tell(before+W(count), true)
	}
	shift := gpu.Shared[[digits]W]()
	shift[thread] = before - W(inTile)
	gpu.SyncThreads()
	eachOfStrip(len(own), 1, start, len(keys), func(_, i int) {
		key := sorted[i]
		to := shift[digitAt(key)] + W(i)
		if toKeys[to] = key; sizeOf[V]() > 0 {
			toValues[to] = stage.get(i)
		}
	})
}

// drawTicket numbers the blocks in the order in which they start, so that none waits for one that
// has no room to run. It is also a barrier.
func drawTicket(tickets *int) int {
	ticket := gpu.Shared[int]()
	if gpu.ThreadIdx().X == 0 {
		*ticket = gpu.AtomicAdd(tickets, 1)
	}
	gpu.SyncThreads()
	return *ticket
}

// takePlace gives each lane the next place for its digit, in the order of the lanes.
func takePlace(next *[digits]uint32, digit uint32) uint32 {
	// Eight ballots are quicker than gpu.Match, whose time grows with the number of different values.
	same := ^uint32(0)
	for bit := range 8 {
		set := digit&(1<<bit) != 0
		agree := gpu.Ballot(set)
		if !set {
			agree = ^agree
		}
		same &= agree
	}
	to := next[digit] + uint32(lanesBefore(same))
	gpu.SyncWarp()
	if same>>gpu.LaneID() == 1 {
		next[digit] = to + 1
	}
	gpu.SyncWarp()
	return to
}

// A stage takes a tile's values to their keys' places in the tile.
type stage[V any] struct {
	values, own []V // the tile's in device memory, and the thread's
	offset      int // in shared memory
}

func (s stage[V]) load(j, i int) {
	if size := sizeOf[V](); size > 0 && size <= maxStaged {
		s.own[j] = s.values[i]
	}
}

func (s stage[V]) put(to uint32, j, i int) {
	switch size := sizeOf[V](); {
	case size > maxStaged:
		gpu.DynamicSharedAt[uint16](s.offset, threads*len(s.own))[to] = uint16(i)
	case size > 0:
		gpu.DynamicSharedAt[V](s.offset, threads*len(s.own))[to] = s.own[j]
	}
}

func (s stage[V]) get(i int) V {
	if sizeOf[V]() > maxStaged {
		return s.values[gpu.DynamicSharedAt[uint16](s.offset, threads*len(s.own))[i]]
	}
	return gpu.DynamicSharedAt[V](s.offset, threads*len(s.own))[i]
}
