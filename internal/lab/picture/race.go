package picture

import (
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// parties finds two accesses that make up a race between the given places.
func (l Launch) parties(places [2]report.Place) (pair [2]access, found bool) {
	type cell struct {
		addr  uint64
		block int
	}
	earlier := map[cell][]access{}
	for _, b := range l.Trace.Accesses {
		c := cell{addr: b.Addr}
		if b.Shared {
			c.block = b.Block
		}
		for _, a := range earlier[c] {
			apart := a.Block != b.Block || a.Thread != b.Thread && a.Interval == b.Interval
			if apart && (a.Write || b.Write) && b.Race && b.Place == places[1] {
				return [2]access{a, b}, true
			}
		}
		if b.Race && b.Place == places[0] {
			earlier[c] = append(earlier[c], b)
		}
	}
	return pair, false
}

// Race draws the two threads of a race side by side, and then all who use the cells around it.
// It also returns the block of the first.
func (l Launch) Race(places [2]report.Place) (Figure, int) {
	pair, found := l.parties(places)
	if !found {
		return Figure{}, 0
	}
	cure := "No barrier comes between the two marked accesses, so either may be first."
	if pair[0].Block != pair[1].Block {
		cure = "They are in different blocks, which no barrier joins, so either marked access may be first."
	}
	return Figure{
		Title: fmt.Sprintf("The race for %s in %s", l.element(pair[0]), l.Kernel),
		Caption: "What the two threads do, from left to right. " + cure +
			" The squares show who reads (R) and writes (W) the cells nearby.",
		Grids:  []Grid{l.stories(pair), l.scene(pair)},
		Legend: []Cell{key(bad, "in a race"), key(used, "not in one")},
	}, pair[0].Block
}

// stories lists what two threads do in the interval of their race, between the barriers around it.
func (l Launch) stories(pair [2]access) Grid {
	const shown = 5
	g := Grid{Name: "the two threads"}
	for _, party := range pair {
		var own []access
		for _, a := range l.Trace.Accesses {
			if a.Block == party.Block && a.Thread == party.Thread && a.Interval == party.Interval {
				own = append(own, a)
			}
		}
		start := max(0, min(slices.Index(own, party)-shown/2, len(own)-shown))
		opening := Cell{Tone: idle, Text: "start"}
		if party.Interval > 0 {
			opening = Cell{Tone: good, Text: fmt.Sprint("barrier ", party.Interval)}
		}
		if start > 0 {
			opening.Text += " ..."
		}
		row := Row{fmt.Sprintf("thread %s of block %s", l.ThreadName(party.Thread), l.BlockName(party.Block)),
			[]Cell{opening}}
		for _, a := range own[start:min(len(own), start+shown)] {
			text := fmt.Sprintf(" %s %s :%d ", verb(a), l.element(a), a.Place.Line)
			row.Cells = append(row.Cells, Cell{either(a == party, bad, used), text, l.tip(a)})
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

// scene draws the threads that use the cells around a race.
func (l Launch) scene(pair [2]access) Grid {
	const width, height = 12, 12
	at, first := pair[0], max(0, pair[0].Index-width/2)
	near := func(a access) bool {
		within := func(p access) bool { return a.Block == p.Block && a.Interval == p.Interval }
		return a.Variable == at.Variable && a.Index >= first && a.Index < first+width &&
			(within(pair[0]) || within(pair[1]))
	}
	list := slices.DeleteFunc(slices.Clone(l.Trace.Accesses), func(a access) bool { return !near(a) })
	who := func(a access) int { return a.Block*l.threads() + a.Thread }
	threads := distinct(list, who)
	if len(threads) > height {
		threads = append(threads[:height-2], who(pair[0]), who(pair[1]))
		slices.Sort(threads)
		threads = slices.Compact(threads)
	}
	cells := distinct(list, func(a access) int { return a.Index })
	count := cells[len(cells)-1] + 1 - first
	g := Grid{Name: (&panel{variable: at.Variable, shared: at.Shared}).title(), Columns: numbers(first, count, 1)}
	for _, thread := range threads {
		label := fmt.Sprintf("thread %s of block %s", l.ThreadName(thread%l.threads()), l.BlockName(thread/l.threads()))
		g.Rows = append(g.Rows, Row{label, slices.Repeat([]Cell{{Tone: idle}}, count)})
	}
	for _, a := range list {
		if row, ok := slices.BinarySearch(threads, who(a)); ok {
			c, letter := &g.Rows[row].Cells[a.Index-first], either(a.Write, "W", "R")
			if c.Text != "" && c.Text != letter {
				letter = "RW"
			}
			*c = Cell{either(a.Race, bad, used), letter, l.tip(a)}
		}
	}
	return g
}
