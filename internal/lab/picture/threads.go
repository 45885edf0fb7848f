package picture

import (
	"fmt"
	"slices"
)

// A Kind picks some accesses.
type Kind struct {
	Name                  string // "Global reads"
	Shared, Write, Atomic bool
}

func (k Kind) has(a access) bool {
	if k.Atomic {
		return a.Shared == k.Shared && a.Atomic
	}
	return a.Shared == k.Shared && a.Write == k.Write && !a.Free
}

func (l Launch) threads() int { return l.Block[0] * l.Block[1] * l.Block[2] }

// byThread draws the threads of a block: in its own rows if it has two dimensions, and otherwise by warp.
func (l Launch) byThread(block int, cell func(thread int) Cell) Grid {
	width, name := min(warpSize, l.threads()), "warp "
	if l.Block[1] > 1 && l.Block[0] <= warpSize {
		width, name = l.Block[0], "y = "
	}
	g := Grid{Name: "block " + l.BlockName(block), Columns: numbers(0, width, 1)}
	for thread := range l.threads() {
		if thread%width == 0 {
			g.Rows = append(g.Rows, Row{Label: fmt.Sprint(name, thread/width)})
		}
		g.Rows[thread/width].Cells = append(g.Rows[thread/width].Cells, cell(thread))
	}
	return g
}

// Load draws how many accesses of a kind each thread made, in the block that has the busiest.
func (l Launch) Load(kind Kind, limit int) Figure {
	counts, busiest := map[[2]int]int{}, [2]int{}
	for _, a := range l.Trace.Accesses {
		if who := [2]int{a.Block, a.Thread}; kind.has(a) {
			if counts[who]++; counts[who] > counts[busiest] {
				busiest = who
			}
		}
	}
	if len(counts) == 0 {
		return Figure{}
	}
	g := l.byThread(busiest[0], func(thread int) Cell {
		n := counts[[2]int{busiest[0], thread}]
		if n == 0 {
			return Cell{Tone: idle}
		}
		return Cell{either(n <= limit, used, bad), fmt.Sprint(n), "thread " + l.ThreadName(thread)}
	})
	return Figure{
		Title:   fmt.Sprintf("%s of each thread of %s", kind.Name, l.Kernel),
		Caption: fmt.Sprintf("Each square is a thread, with its count. The budget is %d.", limit),
		Grids:   []Grid{g}, Legend: []Cell{key(used, "within the budget"), key(bad, "over it"), key(idle, "none")},
	}
}

// Stores draws which element of global memory each thread wrote first, in the first and the last blocks.
// Those at fault are given as block and thread.
func (l Launch) Stores(atFault ...[2]int) Figure {
	type cell struct {
		variable string
		index    int
	}
	first, writers := map[[2]int]access{}, map[cell]map[[2]int]bool{}
	for _, a := range l.Trace.Accesses {
		who, c := [2]int{a.Block, a.Thread}, cell{a.Variable, a.Index}
		if a.Shared || !a.Write {
			continue
		}
		if earlier, ok := first[who]; !ok || earlier.Atomic && !a.Atomic {
			first[who] = a
		}
		if writers[c] == nil {
			writers[c] = map[[2]int]bool{}
		}
		writers[c][who] = true
	}
	f := Figure{
		Title:   "What each thread of " + l.Kernel + " wrote",
		Caption: "Each square is a thread, with the index of the first element of global memory that it wrote.",
		Legend: []Cell{key(used, "its own element"), key(bad, "one that another thread wrote too, or X for a fault"),
			key(idle, "nothing")},
	}
	blocks := []int{0, l.Grid[0]*l.Grid[1]*l.Grid[2] - 1}
	if l.Trace.Dropped > 0 {
		blocks = blocks[:1]
	}
	for _, who := range atFault {
		blocks = append(blocks, who[0])
	}
	slices.Sort(blocks)
	for _, block := range slices.Compact(blocks) {
		f.Grids = append(f.Grids, l.byThread(block, func(thread int) Cell {
			who := [2]int{block, thread}
			switch a, wrote := first[who]; {
			case slices.Contains(atFault, who):
				return Cell{bad, "X", "thread " + l.ThreadName(thread) + " stopped with a fault"}
			case !wrote:
				return Cell{Tone: idle}
			case len(writers[cell{a.Variable, a.Index}]) > 1 && !a.Atomic:
				return Cell{bad, fmt.Sprint(a.Index), l.tip(a)}
			default:
				return Cell{used, fmt.Sprint(a.Index), l.tip(a)}
			}
		}))
	}
	return f
}

// Rounds draws which threads of a block used memory between each two barriers.
func (l Launch) Rounds(block int) Figure {
	const maxRounds, maxThreads = 24, 256
	threads := min(l.threads(), maxThreads)
	g := Grid{Compact: true, Columns: numbers(0, threads, warpSize)}
	for _, a := range l.Trace.Accesses {
		if a.Block != block || a.Interval >= maxRounds || a.Thread >= threads {
			continue
		}
		for len(g.Rows) <= a.Interval {
			g.Rows = append(g.Rows, Row{(&panel{interval: len(g.Rows)}).when(), slices.Repeat([]Cell{{Tone: idle}}, threads)})
		}
		g.Rows[a.Interval].Cells[a.Thread] = Cell{Tone: used, Tip: l.tip(a)}
	}
	if len(g.Rows) == 0 {
		return Figure{}
	}
	for _, row := range g.Rows {
		for warp := range slices.Chunk(row.Cells, warpSize) {
			for i := 0; i < len(warp) && slices.ContainsFunc(warp, func(c Cell) bool { return c.Tone == used }); i++ {
				if warp[i].Tone == idle {
					warp[i].Tone = warn
				}
			}
		}
	}
	return Figure{
		Title: fmt.Sprintf("Who is at work in block %s of %s", l.BlockName(block), l.Kernel),
		Caption: "Each row is the time between two barriers, and each column a thread. " +
			"A warp of 32 takes as long for one lane as for all.",
		Grids: []Grid{g},
		Legend: []Cell{
			key(used, "uses memory"), key(warn, "idle while its warp works"), key(idle, "its whole warp is idle"),
		},
	}
}
