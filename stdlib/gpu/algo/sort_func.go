package algo

import "github.com/gpurepl/gpurepl/stdlib/gpu"

// SortFunc sorts a by cmp, which returns a negative number if a comes before b, a positive one if it
// comes after, and 0 if they are equal. It is stable. If cmp is no ordering, the elements are left in some order.
func SortFunc[T any](a *gpu.Array[T], cmp func(a, b T) int) {
	t := begin("algo.SortFunc", core(a))
	defer t.End()
	t.NeedFunc("cmp", cmp == nil)
	n, tiles := a.Len(), parts(a.Len(), mergeTile)
	from, to := a, scratch[T](t, n)
	splits, broken := scratch[int](t, tiles), scratch[int](t, 1)
	t.Launch(sortTiles[T], tiles, to, from, cmp)
	for width := mergeTile; width < n; width *= 2 {
		from, to = to, from
		t.Launch(splitMerges[T], parts(tiles, threads), splits, broken, from, width, cmp)
		t.Launch(checkSplits, parts(tiles, threads), broken, splits, n, width)
		t.Launch(mergeTiles[T], tiles, to, from, splits, broken, width, cmp)
	}
	if to != a {
		t.Copy(core(a), core(to))
	}
}

// SortFunc is a merge sort. A block sorts a tile, and then pairs of sorted runs are merged until one
// is left. A merge is shared out by its output: a search finds how much of each share's predecessors
// comes from the first run. With a cmp that is no ordering those splits may cross, and elements would
// be lost. So they are checked, and runs whose splits cross are just put one after the other.

const (
	mergeShare = 7 // of a thread; odd, so that the lanes' shares start in different banks
	mergeTile  = threads * mergeShare
)

// A merge is of the run from lo up to mid with that from mid up to hi.
type merge struct{ lo, mid, hi int }

// mergeAt returns the merge that has position i, among runs of a width that end at n.
func mergeAt(i, width, n int) merge {
	lo := i - i%(2*width)
	return merge{min(lo, n), min(lo+width, n), min(lo+2*width, n)}
}

// split returns how far the first run is used up when the output has reached position i.
// before reports whether the element at one position must come before that at another.
func (m merge) split(i int, before func(i, j int) bool) int {
	lo, hi := max(m.lo, i-(m.hi-m.mid)), min(m.mid, i)
	for lo < hi {
		if middle := (lo + hi) >> 1; before(m.mid+i-middle-1, middle) {
			hi = middle
		} else {
			lo = middle + 1
		}
	}
	return lo
}

// A share is the part of a merge's output from start up to end, with the splits at both.
type share struct{ start, end, from, to int }

// shareAt returns the share of a size that starts at position i. splitAt gives the splits inside the merge.
func (m merge) shareAt(i, size int, splitAt func(share int) int) share {
	s := share{i, min(i+size, m.hi), splitAt(0), m.mid}
	if s.end < m.hi {
		s.to = splitAt(1)
	}
	return s
}

// fits reports whether a share's splits do not cross.
func (m merge) fits(s share) bool {
	return m.lo <= s.from && s.from <= s.to && s.to <= m.mid && s.to-s.from <= s.end-s.start &&
		s.from <= s.start && m.mid+s.end-s.to <= m.hi
}

func splitMerges[T any](splits, broken []int, a []T, width int, cmp func(a, b T) int) {
	if tile := gpu.GlobalIdx().X; tile < len(splits) {
		before := func(i, j int) bool { return cmp(a[i], a[j]) < 0 }
		splits[tile] = mergeAt(tile*mergeTile, width, len(a)).split(tile*mergeTile, before)
		if tile == 0 {
			broken[0] = 0
		}
	}
}

func tileShare(splits []int, tile, width, n int) (merge, share) {
	m := mergeAt(tile*mergeTile, width, n)
	return m, m.shareAt(tile*mergeTile, mergeTile, func(i int) int { return splits[tile+i] })
}

func checkSplits(broken, splits []int, n, width int) {
	if tile := gpu.GlobalIdx().X; tile < len(splits) {
		if m, s := tileShare(splits, tile, width, n); !m.fits(s) {
			gpu.AtomicStore(&broken[0], 1)
		}
	}
}

func mergeTiles[T any](dst, src []T, splits, broken []int, width int, cmp func(a, b T) int) {
	m, s := tileShare(splits, gpu.BlockIdx().X, width, len(src))
	second := m.mid + s.start - s.from
	if broken[0] != 0 {
		s.from, s.to = s.start, s.end
	}
	count, firsts := s.end-s.start, s.to-s.from
	at := stageTile(count, func(i int) *T {
		if i < firsts {
			return &src[s.from+i]
		}
		return &src[second+i-firsts]
	})
	order := gpu.Shared[[mergeTile]uint16]()
	mergeInBlock(order, merge{0, firsts, count}, func(i int) int { return i }, at, cmp)
	writeTile(dst[s.start:s.end], order, at)
}

func sortTiles[T any](dst, src []T, cmp func(a, b T) int) {
	start, first := gpu.BlockIdx().X*mergeTile, gpu.ThreadIdx().X*mergeShare
	count := min(mergeTile, len(src)-start)
	at := stageTile(count, func(i int) *T { return &src[start+i] })
	orders := gpu.Shared[[2][mergeTile]uint16]()
	order, next := &orders[0], &orders[1]
	for i := first; i < min(first+mergeShare, count); i++ {
		gpu.Unroll(1)
		to := i
		for ; to > first && cmp(at(i), at(int(order[to-1]))) < 0; to-- {
			order[to] = order[to-1]
		}
		order[to] = uint16(i)
	}
	gpu.SyncThreads()
	for width := mergeShare; width < count; width *= 2 {
		gpu.Unroll(1)
		mergeInBlock(next, mergeAt(first, width, count), func(i int) int { return int(order[i]) }, at, cmp)
		order, next = next, order
	}
	writeTile(dst[start:][:count], order, at)
}

// stageTile returns a function that reads a tile's elements: from a copy in shared memory, if they fit.
func stageTile[T any](count int, source func(i int) *T) func(i int) T {
	if sizeOf[T]() > maxStaged {
		return func(i int) T { return *source(i) }
	}
	tile := gpu.Shared[[mergeTile]T]()
	start := gpu.ThreadIdx().X / lanes * lanes * mergeShare
	eachOfStrip(mergeShare, 1, start, count, func(_, i int) { tile[i] = *source(i) })
	gpu.SyncThreads()
	return func(i int) T { return tile[i] }
}

// mergeInBlock does the calling thread's share of a merge, and ends with a barrier. Elements stay
// where they are: element(i) is the number of the one at position i, and out gets such numbers.
func mergeInBlock[T any](
	out *[mergeTile]uint16, m merge, element func(i int) int, at func(int) T, cmp func(a, b T) int,
) {
	before := func(i, j int) bool { return cmp(at(element(i)), at(element(j))) < 0 }
	splits, thread := gpu.Shared[[threads + 1]uint16](), gpu.ThreadIdx().X
	start := min(thread*mergeShare, m.hi)
	splits[thread] = uint16(m.split(start, before))
	gpu.SyncThreads()
	s := m.shareAt(start, mergeShare, func(i int) int { return int(splits[thread+i]) })
	second := m.mid + s.start - s.from
	if gpu.SyncThreadsOr(!m.fits(s)) {
		s.from, s.to = s.start, s.end
	}
	for i := s.start; i < s.end; i++ {
		gpu.Unroll(1)
		secondsLeft := s.end - i - (s.to - s.from)
		if s.from == s.to || secondsLeft > 0 && before(second, s.from) {
			out[i], second = uint16(element(second)), second+1
		} else {
			out[i], s.from = uint16(element(s.from)), s.from+1
		}
	}
	gpu.SyncThreads()
}

func writeTile[T any](dst []T, order *[mergeTile]uint16, at func(int) T) {
	for i := gpu.ThreadIdx().X; i < len(dst); i += threads {
		dst[i] = at(int(order[i]))
	}
}
