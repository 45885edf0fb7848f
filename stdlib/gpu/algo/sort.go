package algo

import (
	"math/bits"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// Sort sorts a in the order of cmp.Compare: NaNs come first, and the two zeros are equal. It is stable.
func Sort[T gpu.Real](a *gpu.Array[T]) {
	t := begin("algo.Sort", core(a))
	defer t.End()
	sortByKey[T, struct{}](t, a, nil, false)
}

// SortByKey sorts keys as Sort does, and moves each value with its key. It is stable.
func SortByKey[K gpu.Real, V any](keys *gpu.Array[K], values *gpu.Array[V]) {
	t := begin("algo.SortByKey", core(keys), core(values))
	defer t.End()
	t.NeedLength("keys", keys.Len(), "values", values.Len())
	t.NeedApart("keys", core(keys), "values", core(values))
	sortByKey(t, keys, values, false)
}

const (
	// maxFewKeys is how many keys one block sorts by comparing each with all.
	maxFewKeys = threads
	// maxNarrowKeys is how many keys are counted in the 30 bits that a report of 32 has for that.
	maxNarrowKeys = 1<<30 - 1<<16
	// maxRingRows bounds the memory for reports.
	maxRingRows = 1 << 14
)

func sortByKey[K gpu.Real, V any](t *gpurt.Task, keys *gpu.Array[K], values *gpu.Array[V], descending bool) {
	switch n := keys.Len(); {
	case n <= maxFewKeys:
		t.Launch(sortFew[K, V], min(n, 1), keys, values, descending)
	case n <= maxNarrowKeys:
		radixSort[K, V, uint32](t, keys, values, descending, maxRingRows)
	default:
		radixSort[K, V, uint64](t, keys, values, descending, maxRingRows)
	}
}

func sortFew[K gpu.Real, V any](keys []K, values []V, descending bool) {
	ranks, i := gpu.Shared[[maxFewKeys]uint64]()[:len(keys)], gpu.ThreadIdx().X
	if i >= len(keys) {
		return
	}
	key, own := keys[i], rank(keys[i])
	if descending {
		own = ^own
	}
	var value V
	if sizeOf[V]() > 0 {
		value = values[i]
	}
	ranks[i] = own
	gpu.SyncThreads()
	to := 0
	for other, r := range ranks {
		gpu.Unroll(8)
		if r < own || r == own && other < i {
			to++
		}
	}
	keys[to] = key
	if sizeOf[V]() > 0 {
		values[to] = value
	}
}

// The radix sort counts all digits in one sweep. Then a pass for each digit, from the lowest, reads
// and writes every key once: a block orders a tile in shared memory, and learns where its keys go from
// the reports of the tiles before it. This is Adinets and Merrill's Onesweep.

// A census is what the passes need to know of all keys. It starts as zeros.
type census struct {
	counts  [8][digits]int // by place and digit
	varying uint32         // a bit for each place at which keys differ
	tickets int            // that tiles have drawn, in all passes
}

// passesOf returns a bit for each place that needs a pass. Passes go back and forth between
// two arrays, so their number is made even, unless the key has but one place.
func passesOf[K gpu.Real](varying uint32) uint32 {
	if sizeOf[K]() == 1 || bits.OnesCount32(varying)%2 == 1 {
		return varying | (varying+1)&(1<<sizeOf[K]()-1)
	}
	return varying
}

func radixSort[K gpu.Real, V any, W report](
	t *gpurt.Task, keys *gpu.Array[K], values *gpu.Array[V], descending bool, maxRows int,
) {
	n, places, size := keys.Len(), sizeOf[K](), tileOf[K, V]()
	tiles := parts(n, size)
	rows := min(1<<bits.Len(uint(tiles)), maxRows)
	spareKeys, spareValues := scratch[K](t, n), scratch[V](t, values.Len())
	all, ring := scratch[census](t, 1), scratch[[digits]W](t, rows)
	t.Clear(core(all))
	t.Launch(takeCensus[K, W], countingBlocks(n/8), all, ring, keys)
	shared := size * (places + stagedSize[V]())
	for place := range places {
		for done := 0; done < tiles; done += rows - 1 {
			t.LaunchShared(sortTile[K, V, W], min(tiles-done, rows-1), shared,
				keys, spareKeys, values, spareValues, all, ring, place, descending)
		}
	}
	if places == 1 {
		t.Copy(core(keys), core(spareKeys))
		if values != nil {
			t.Copy(core(values), core(spareValues))
		}
	}
}

// takeCensus also clears the ring.
func takeCensus[K gpu.Real, W report](all []census, ring [][digits]W, keys []K) {
	own, digit := gpu.Shared[[8][digits]uint32](), gpu.ThreadIdx().X
	for row := gpu.BlockIdx().X; row < len(ring); row += gpu.GridDim().X {
		ring[row][digit] = 0
	}
	for place := range sizeOf[K]() {
		own[place][digit] = 0
	}
	gpu.SyncThreads()
	sweep(len(keys), func(i int) K { return keys[i] }, func(key K) {
		for place := range sizeOf[K]() {
			gpu.AtomicAdd(&own[place][digitOf(key, place)], 1)
		}
	})
	gpu.SyncThreads()
	var varying uint32
	for place := range sizeOf[K]() {
		count := own[place][digit]
		if count != 0 {
			gpu.AtomicAdd(&all[0].counts[place][digit], int(count))
		}
		if gpu.Any(count != 0 && uint32(digit) != digitOf(keys[0], place)) {
			varying |= 1 << place
		}
	}
	if gpu.LaneID() == 0 && varying != 0 {
		gpu.AtomicOr(&all[0].varying, varying)
	}
}
