package picture

import (
	"fmt"
	"slices"
)

// layOut draws the part of an array around one element: as rows and columns if it has them, and
// otherwise cut into lines.
func layOut(name string, dims []int, focus, columns int, cell func(i int) Cell) Grid {
	const maxRows = 34
	n := 1
	for _, dim := range dims {
		n *= dim
	}
	g := Grid{Name: name}
	if n == 0 {
		return g
	}
	width, label := min(n, 16), func(row int) string { return fmt.Sprintf("[%d]", row*16) }
	shownRows := 8
	if len(dims) > 1 {
		width, shownRows, label = dims[len(dims)-1], maxRows, func(row int) string { return fmt.Sprint("row ", row) }
	}
	if len(dims) > 2 {
		rows := dims[len(dims)-2]
		label = func(row int) string { return fmt.Sprintf("plane %d row %d", row/rows, row%rows) }
	}
	top, rows := window((n+width-1)/width, shownRows, focus/width)
	if len(dims) == 1 && top > 0 && top == focus/width { // show what comes just before, too
		top--
	}
	left, count := window(width, columns, focus%width)
	g.Columns = numbers(left, count, 1)
	for row := top; row < top+rows; row++ {
		r := Row{Label: label(row)}
		for i := row*width + left; i < min(n, row*width+left+count); i++ {
			r.Cells = append(r.Cells, cell(i))
		}
		g.Rows = append(g.Rows, r)
	}
	return g
}

// An Element is one of an answer. Got is "" if nothing wrote it.
type Element struct {
	Got, Want, Writer string
	Wrong             bool
}

// Answer draws an array beside what it should have been, around the first wrong element.
func Answer(name string, dims []int, first int, element func(i int) Element) Figure {
	const columns = 16
	got := layOut("yours", dims, first, columns, func(i int) Cell {
		e := element(i)
		switch {
		case e.Wrong && e.Got == "":
			return Cell{warn, "?", fmt.Sprintf("%s[%d] was never written", name, i)}
		case e.Wrong:
			return Cell{bad, e.Got, fmt.Sprintf("%s[%d] %s", name, i, e.Writer)}
		}
		return Cell{good, e.Got, fmt.Sprintf("%s[%d] %s", name, i, e.Writer)}
	})
	want := layOut("should be", dims, first, columns, func(i int) Cell {
		e := element(i)
		return Cell{Tone: either(e.Wrong, used, idle), Text: e.Want}
	})
	return Figure{
		Title: "The answer in " + name, Caption: "Around the first wrong element. A ? was never written.",
		Grids: []Grid{got, want}, Legend: []Cell{key(good, "right"), key(bad, "wrong"), key(warn, "never written")},
	}
}

// touches returns a block's accesses to a variable, by element.
func (l Launch) touches(block int, variable string) (byIndex map[int][]access, first int) {
	byIndex, first = map[int][]access{}, -1
	for _, a := range l.Trace.Accesses {
		if a.Block == block && a.Variable == variable {
			if byIndex[a.Index] = append(byIndex[a.Index], a); first < 0 {
				first = a.Index
			}
		}
	}
	return byIndex, max(first, 0)
}

// variables returns those of known shape that a block touches, in order.
func (l Launch) variables(block int, keep func(access) bool) (names []string) {
	const most = 4
	for _, a := range l.Trace.Accesses {
		if a.Block == block && len(names) < most && l.Shapes[a.Variable] != nil && keep(a) &&
			!slices.Contains(names, a.Variable) {
			names = append(names, a.Variable)
		}
	}
	return names
}

const mapColumns = 34 // a tile of 32 with its padding

// Owners draws each matrix with the thread of a block that first touched each element.
func (l Launch) Owners(block int) Figure {
	f := Figure{
		Title: fmt.Sprintf("Matrices, as block %s of %s sees them", l.BlockName(block), l.Kernel),
		Caption: "A number is the first thread of the block to touch that element, counted with X fastest, " +
			"and a colour is its warp. " +
			"In global memory a warp should lie along a row.",
		Legend: []Cell{key(idle, "not touched by this block"), key(bad, "in a data race")},
	}
	for _, name := range l.variables(block, func(a access) bool { return len(l.Shapes[a.Variable]) > 1 }) {
		touches, first := l.touches(block, name)
		f.Grids = append(f.Grids, layOut(describe(touches[first]), l.Shapes[name], first, mapColumns, func(i int) Cell {
			list := touches[i]
			switch {
			case len(list) == 0:
				return Cell{Tone: idle}
			case slices.ContainsFunc(list, races):
				return Cell{bad, fmt.Sprint(list[0].Thread), l.tip(list[0])}
			}
			return Cell{hue(list[0].Thread / warpSize), fmt.Sprint(list[0].Thread), l.tip(list[0])}
		}))
	}
	return f
}

func describe(list []access) string {
	p := panel{variable: list[0].Variable, shared: list[0].Shared}
	return p.title() + ", " + verb(list[0])
}

// Reuse draws how many accesses of one kind each element had, from l and the other launches of its kernel.
// Repeats are marked if they are amiss.
func (l Launch) Reuse(kind Kind, others []Launch, amiss bool) Figure {
	type cell struct {
		variable string
		index    int
	}
	counts, launches := map[cell]int{}, 0
	for _, launch := range append([]Launch{l}, others...) {
		if launch.Kernel != l.Kernel {
			continue
		}
		launches++
		for _, a := range launch.Trace.Accesses {
			if kind.has(a) {
				counts[cell{a.Variable, a.Index}]++
			}
		}
	}
	repeated := either(amiss, bad, warn)
	f := Figure{
		Title:   fmt.Sprintf("%s of each element by %s", kind.Name, l.Kernel),
		Caption: "A number says how often threads went to memory for that element",
		Legend:  []Cell{key(used, "once"), key(repeated, "more than once"), key(idle, "never")},
	}
	f.Caption += either(launches > 1, fmt.Sprintf(", in %d launches.", launches), ".")
	for _, name := range l.variables(0, kind.has) {
		f.Grids = append(f.Grids, layOut(name, l.Shapes[name], 0, mapColumns, func(i int) Cell {
			if n := counts[cell{name, i}]; n > 0 {
				return Cell{either(n == 1, used, repeated), fmt.Sprint(n), fmt.Sprintf("%s[%d]", name, i)}
			}
			return Cell{Tone: idle}
		}))
	}
	return f
}

// Unwritten draws the first variable in shared memory of which a block reads a cell before any write.
func (l Launch) Unwritten() Figure {
	type cell struct {
		block, index int
		variable     string
	}
	written, early := map[cell]access{}, map[cell]access{}
	var first *access
	for _, a := range l.Trace.Accesses {
		c := cell{a.Block, a.Index, a.Variable}
		if _, ok := written[c]; ok || !a.Shared {
			continue
		}
		if a.Write && !a.Atomic {
			written[c] = a
		} else if early[c] = a; first == nil {
			first = &a
		}
	}
	if first == nil || l.Shapes[first.Variable] == nil {
		return Figure{}
	}
	g := layOut(first.Variable, l.Shapes[first.Variable], first.Index, mapColumns, func(i int) Cell {
		c := cell{first.Block, i, first.Variable}
		if a, ok := early[c]; ok {
			return Cell{bad, fmt.Sprint(a.Thread), l.tip(a)}
		}
		if a, ok := written[c]; ok {
			return Cell{good, fmt.Sprint(a.Thread), l.tip(a)}
		}
		return Cell{Tone: idle}
	})
	return Figure{
		Title:   fmt.Sprintf("Shared memory of block %s of %s", l.BlockName(first.Block), l.Kernel),
		Caption: "A number is the thread that wrote the cell or, where none had, a thread that read it.",
		Grids:   []Grid{g},
		Legend:  []Cell{key(good, "written"), key(bad, "read while it held garbage"), key(idle, "never used")},
	}
}
