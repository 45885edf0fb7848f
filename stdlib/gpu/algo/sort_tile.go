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

// keysOf returns the keys of one thread. More make longer writes, but take registers and time to compile.
func keysOf[K, V any]() int { return min(24, 160/(sizeOf[K]()+stagedSize[V]())) }

func tileOf[K, V any]() int { return threads * keysOf[K, V]() }

// A tile is a block's part of one pass of the radix sort. Each warp has a strip of it.
type tile[K gpu.Real, V any] struct {
	keys   []K // from the tile's start on, like values
	values []V
	place  int
	flip   uint32                 // of the digits, for a descending order
	counts *[warps][digits]uint32 // of each warp's digits, and later where its next such key goes
}

// sortTile moves one tile.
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
	t, digit := tile[K, V]{place: place, counts: gpu.Shared[[warps][digits]uint32]()}, gpu.ThreadIdx().X
	if descending {
		t.flip = digits - 1
	}
	for warp := range warps {
		t.counts[warp][digit] = 0
	}
	r := reporter[W]{ring, drawTicket(&all[0].tickets)}
	start := (r.ticket - earlierPasses*parts(len(keys), tileOf[K, V]())) * tileOf[K, V]()
	t.keys, t.values = keys[start:], values[min(start, len(values)):]

	own, ownDigits := make([]K, keysOf[K, V]()), make(digitList, parts(keysOf[K, V](), 4))
	count := t.count(own, ownDigits)
	// The count is told early, so that later tiles need not wait for this one.
	var before W
	if start == 0 {
		inAll := W(all[0].counts[place&7][uint32(digit)^t.flip])
		before = BlockScan(inAll, add[W]) - inAll
	}
	r.tell(before+W(count), start == 0)

	inTile := BlockScan(count, add[uint32]) - count
	places, ownValues := make([]uint32, keysOf[K, V]()), make([]V, keysOf[K, V]())
	t.order(own, ownDigits, inTile, places)
	t.loadValues(ownValues)
	if start > 0 {
		before = r.lookBack()
		r.tell(before+W(count), true)
	}
	t.stageValues(ownValues, places)

	shift := gpu.Shared[[digits]W]() // from the tile's order to the array's
	shift[digit] = before - W(inTile)
	gpu.SyncThreads()
	t.each(func(_, i int) {
		key := t.ordered()[i]
		to := shift[t.digitOf(key)] + W(i)
		toKeys[to] = key
		if sizeOf[V]() > 0 {
			toValues[:len(toKeys)][to] = t.orderedValue(i)
		}
	})
}

func (t *tile[K, V]) digitOf(key K) uint32 { return digitOf(key, t.place) ^ t.flip }

func (t *tile[K, V]) stripStart() int { return gpu.ThreadIdx().X / lanes * lanes * keysOf[K, V]() }

// each visits the calling thread's keys: j counts them, and i is their index in the tile.
func (t *tile[K, V]) each(visit func(j, i int)) {
	eachOfStrip(keysOf[K, V](), 1, t.stripStart(), len(t.keys), visit)
}

// A digitList keeps four digits in a register.
type digitList []uint32

func (l digitList) put(j int, digit uint32) { l[j/4] += digit << (j % 4 * 8) }
func (l digitList) at(j int) uint32         { return l[j/4] >> (j % 4 * 8) % digits }

// count loads the thread's keys, and returns how many of the tile's have the thread's digit.
// What lies past the end sorts last, and is never written.
func (t *tile[K, V]) count(own []K, ownDigits digitList) (count uint32) {
	loadStrip(own, 1, t.keys, t.stripStart(), lastKey[K](t.flip != 0))
	for j, key := range own {
		gpu.Unroll(0)
		ownDigits.put(j, t.digitOf(key))
		gpu.AtomicAdd(&t.counts[gpu.ThreadIdx().X/lanes][t.digitOf(key)], 1)
	}
	gpu.SyncThreads()
	for warp := range warps {
		count += t.counts[warp][gpu.ThreadIdx().X]
	}
	return count
}

// order puts the keys into shared memory by their digits, and notes where. Those with the thread's digit start at next.
func (t *tile[K, V]) order(own []K, ownDigits digitList, next uint32, places []uint32) {
	for warp := range warps {
		count := &t.counts[warp][gpu.ThreadIdx().X]
		*count, next = next, next+*count
	}
	gpu.SyncThreads()
	ordered := t.ordered()
	for j, key := range own {
		gpu.Unroll(0)
		// The min changes nothing, but proves the index: a check would be a branch among the ballots.
		places[j] = min(takePlace(&t.counts[gpu.ThreadIdx().X/lanes], ownDigits.at(j)), uint32(tileOf[K, V]()-1))
		ordered[places[j]] = key
	}
}

func (t *tile[K, V]) ordered() []K { return gpu.DynamicSharedAt[K](0, tileOf[K, V]()) }

// staged returns the shared memory after the keys.
func staged[S, K, V any]() []S {
	return gpu.DynamicSharedAt[S](tileOf[K, V]()*sizeOf[K](), tileOf[K, V]())
}

func (t *tile[K, V]) loadValues(own []V) {
	if size := sizeOf[V](); size > 0 && size <= maxStaged {
		t.each(func(j, i int) { own[j] = t.values[:len(t.keys)][i] })
	}
}

func (t *tile[K, V]) stageValues(own []V, places []uint32) {
	for j, to := range places {
		gpu.Unroll(0)
		if sizeOf[V]() > maxStaged {
			staged[uint16, K, V]()[to] = uint16(t.stripStart() + j*lanes + gpu.LaneID())
		} else if sizeOf[V]() > 0 {
			staged[V, K, V]()[to] = own[j]
		}
	}
}

func (t *tile[K, V]) orderedValue(i int) V {
	if sizeOf[V]() > maxStaged {
		return t.values[staged[uint16, K, V]()[i]]
	}
	return staged[V, K, V]()[i]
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
