package picture

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// A Page is a picture of all the traced blocks of some launches.
type Page struct {
	Title    string
	Problem  string   // why the case failed, if it did
	Output   string   // what it printed
	Figures  []Figure // the first is what the page opens on
	Launches []Launch
}

//go:embed page.html
var pageTemplate string

// Write writes the page as HTML that needs no other file and no network.
func (p Page) Write(w io.Writer) error {
	t, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	var charts []launchChart
	for _, l := range p.Launches {
		charts = append(charts, l.chart())
	}
	return t.Execute(w, struct {
		Page
		Charts []launchChart
	}{p, charts})
}

// maxBlocks is how many blocks of a launch the page shows.
const maxBlocks = 16

type launchChart struct {
	Kernel  string
	Partial bool
	Blocks  []blockChart
}

type blockChart struct {
	Name      string
	Race      bool
	Intervals []intervalChart
}

type intervalChart struct {
	When   string
	Panels []panelChart
}

// A panelChart has a row for each thread and a column for each cell. Its lengths are in pixels.
type panelChart struct {
	Title               string
	Step, Width, Height int
	Rows, Columns       []label
	Races               []int // the left edges of the columns with one
	Marks               []mark
}

type label struct {
	At   int
	Text string
}

type mark struct {
	X, Y, Size         int
	Verb, Thread, Text string
}

func (l Launch) chart() launchChart {
	blocks := l.blocks()
	chart := launchChart{Kernel: l.Kernel, Partial: l.Trace.Dropped > 0 || len(blocks) > maxBlocks}
	for _, block := range blocks[:min(len(blocks), maxBlocks)] {
		b := blockChart{Name: l.BlockName(block)}
		for _, p := range l.panels(block) {
			if n := len(b.Intervals); n == 0 || b.Intervals[n-1].When != p.when() {
				b.Intervals = append(b.Intervals, intervalChart{When: p.when()})
			}
			last := &b.Intervals[len(b.Intervals)-1]
			last.Panels = append(last.Panels, l.panelChart(p))
			b.Race = b.Race || slices.ContainsFunc(p.accesses, races)
		}
		chart.Blocks = append(chart.Blocks, b)
	}
	return chart
}

func (l Launch) panelChart(p *panel) panelChart {
	const (
		left, top         = 52, 20 // room for the labels
		wanted            = 480    // size of the grid, unless its squares would be too small or large
		rowGap, columnGap = 14, 22 // between labels
		threadsOfAnyBlock = 1024
	)
	row := func(a report.TracedAccess) int { return a.Block*threadsOfAnyBlock + a.Thread }
	rows, cells := distinct(p.accesses, row), p.cells()
	step := min(22, max(4, wanted/max(len(rows), len(cells))))
	c := panelChart{
		Title: p.title(), Step: step,
		Width: left + step*len(cells) + columnGap/2, Height: top + step*len(rows) + rowGap/2,
	}
	for i := 0; i < len(rows); i += (rowGap + step - 1) / step {
		who := p.who(report.TracedAccess{Block: rows[i] / threadsOfAnyBlock, Thread: rows[i] % threadsOfAnyBlock})
		c.Rows = append(c.Rows, label{top + i*step + step/2, who})
	}
	for i := 0; i < len(cells); i += (columnGap + step - 1) / step {
		c.Columns = append(c.Columns, label{left + i*step + step/2, fmt.Sprint(cells[i])})
	}
	// Writes are drawn last and smaller, so that a read of the same cell shows around them.
	for _, v := range verbs {
		inset := step / 20
		if v != "read" {
			inset = step / 5
		}
		for _, a := range p.accesses {
			if verb(a) != v {
				continue
			}
			y, _ := slices.BinarySearch(rows, row(a))
			x, _ := slices.BinarySearch(cells, a.Index)
			thread := fmt.Sprintf("thread %s of block %s", l.ThreadName(a.Thread), l.BlockName(a.Block))
			text := fmt.Sprintf("%s: %s of %s[%d] at %v", thread, v, a.Variable, a.Index, a.Place)
			if a.Race {
				text += ", in a data race"
				c.Races = append(c.Races, left+x*step)
			}
			c.Marks = append(c.Marks, mark{left + x*step + inset, top + y*step + inset, step - 2*inset, v, thread, text})
		}
	}
	slices.Sort(c.Races)
	c.Races = slices.Compact(c.Races)
	return c
}
