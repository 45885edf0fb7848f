package picture

import (
	"fmt"
	"math"
	"path"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// Timeline draws launches and copies at the earliest step at which their streams, their events and the
// host's waits let them start. amiss is asked of each in turn whether to mark it.
func Timeline(all []report.Work, amiss func(report.Work) bool) Figure {
	const most = 24
	all = all[:min(len(all), most)]
	if len(all) == 0 {
		return Figure{}
	}
	var streams, marked []int
	for i, work := range all {
		if streams = append(streams, work.Stream); amiss(work) {
			marked = append(marked, i)
		}
	}
	steps, when := make([]int, len(all)), "."
	postpone(all, steps)
	if len(marked) == 2 && slices.Contains(all[marked[0]].Overlaps, marked[1]) {
		meeting := max(steps[marked[0]], steps[marked[1]])
		steps[marked[0]], steps[marked[1]] = meeting, meeting
		postpone(all, steps)
		when = ", except that the marked two are drawn together: nothing keeps them apart."
	}
	last := slices.Max(steps)
	slices.Sort(streams)
	streams = slices.Compact(streams)
	empty := func(label string) Row { return Row{label, slices.Repeat([]Cell{{Tone: idle}}, last+1)} }
	g, host := Grid{Columns: numbers(1, last+1, 1)}, empty("the host")
	for _, stream := range streams {
		g.Rows = append(g.Rows, empty(report.StreamName(stream)))
	}
	for i, work := range all {
		c := Cell{Tone: either(work.Kernel, used, good), Text: fmt.Sprintf(" #%d %s ", i+1, work.Name)}
		if c.Tip = work.Name + " at " + path.Base(work.Pos) + " could overlap"; len(work.Overlaps) == 0 {
			c.Tip += " nothing"
		}
		for _, other := range work.Overlaps {
			c.Tip += fmt.Sprintf(" #%d", other+1)
		}
		if slices.Contains(marked, i) {
			c.Tone = bad
		}
		if g.Rows[slices.Index(streams, work.Stream)].Cells[steps[i]] = c; work.Waited {
			host.Cells[steps[i]] = Cell{Tone: warn, Text: fmt.Sprintf(" waited before #%d ", i+1)}
		}
	}
	g.Rows = append(g.Rows, host)
	return Figure{
		Title: "Timeline",
		Caption: "Time runs to the right, # counts the work as it was queued, and one column can run at once. " +
			"Each stands at the earliest step that its stream, events and the host's waits allow" + when,
		Grids: []Grid{g},
		Legend: []Cell{key(used, "launch"), key(good, "copy or fill"), key(warn, "the host stood still"),
			key(bad, "what the check names")},
	}
}

// postpone moves each piece of work to a step after all that it must follow.
func postpone(all []report.Work, steps []int) {
	for i, work := range all {
		for earlier := range i {
			if !slices.Contains(work.Overlaps, earlier) {
				steps[i] = max(steps[i], steps[earlier]+1)
			}
		}
	}
}

// Occupancy draws one multiprocessor, filled with as many blocks of a launch as fit.
func Occupancy(kernel string, o report.Occupancy) Figure {
	const slots = 64
	row := func(label string, each float64, limits bool) Row {
		r := Row{Label: label}
		for i := range slots {
			c := Cell{Tone: either(limits, bad, idle)}
			if block := int((float64(i) + 0.5) / slots / each); block < o.Blocks() {
				c = Cell{Tone: hue(block), Tip: fmt.Sprint("block ", block)}
			}
			r.Cells = append(r.Cells, c)
		}
		return r
	}
	return Figure{
		Title:   "One multiprocessor, running " + kernel,
		Caption: fmt.Sprintf("Each colour is a block. The row that fills first keeps further blocks out. Occupancy: %v.", o),
		Grids: []Grid{{Compact: true, Rows: []Row{
			row(fmt.Sprint(o.MaxWarps, " warps"), float64(o.WarpsPerBlock)/float64(o.MaxWarps), true),
			row("shared memory", 1/float64(o.ByShared), false),
			row(fmt.Sprint(o.MaxBlocks, " blocks"), 1/float64(o.MaxBlocks), false),
		}}},
		Legend: []Cell{key(hue(0), "in use"), key(bad, "room for a warp, wasted"), key(idle, "free")},
	}
}

// A Plot is a roofline on logarithmic axes, in the page's pixels.
type Plot struct {
	XTicks, YTicks       []label
	Roof, Labels, Points []Point
}

// A Point is a place in a Plot.
type Point struct {
	X, Y int
	Text string
}

// add places a kernel. Those in one place share a label.
func (p *Plot) add(point Point) {
	if i := slices.IndexFunc(p.Points, func(q Point) bool { return q.X == point.X && q.Y == point.Y }); i >= 0 {
		p.Points[i].Text += ", " + point.Text
	} else {
		p.Points = append(p.Points, point)
	}
}

// Roofline places kernels under the roof of an H100, and shows how busy each keeps its parts.
func Roofline(kernels []*report.Profile) Figure {
	const tera, barCells = 1e12, 50
	at := func(intensity, rate float64, text string) Point {
		x, y := (math.Log2(intensity)+6)/14, (math.Log2(rate/tera)+5)/13
		return Point{60 + int(540*min(max(x, 0), 1)), 290 - int(280*min(max(y, 0), 1)), text}
	}
	roof := func(intensity float64) float64 { return min(intensity*report.PeakBytes, report.PeakSingle) }
	plot := &Plot{Labels: []Point{at(1, 6*tera, "global memory, 3.35 TB/s"), at(250, 85*tera, "float32 arithmetic")}}
	for _, x := range []float64{1.0 / 64, report.PeakSingle / report.PeakBytes, 256} {
		plot.Roof = append(plot.Roof, at(x, roof(x), ""))
	}
	for x := 1.0 / 64; x <= 256; x *= 4 {
		text := fmt.Sprint(x)
		if x < 1 {
			text = fmt.Sprint("1/", 1/x)
		}
		plot.XTicks = append(plot.XTicks, label{at(x, tera, "").X, text})
	}
	for _, y := range []float64{0.1, 1, 10, 100} {
		plot.YTicks = append(plot.YTicks, label{at(1, y*tera, "").Y, fmt.Sprint(y)})
	}
	f := Figure{
		Title: "Roofline", Roofline: plot,
		Caption: "The best that an H100 could do with each kernel's bytes and operations, if nothing were cached. " +
			"The bars show how long each part needs; the longest bounds the kernel.",
		Legend: []Cell{key(bad, "the bound"), key(used, "busy"), key(idle, "idle")},
	}
	for _, k := range kernels {
		c, bound := k.Total, k.Total.Bound()
		if bound.Name == "" {
			continue
		}
		if c.Arithmetic() > 0 {
			plot.add(at(c.Intensity(), float64(c.Arithmetic())/bound.Seconds, k.Kernel))
		}
		g := Grid{
			Compact: true, Name: fmt.Sprintf("%s: %d operations on %d bytes", k.Kernel, c.Arithmetic(), c.Bytes()),
		}
		for _, r := range c.Roofs() {
			busy := int(math.Ceil(barCells * r.Seconds / bound.Seconds))
			cells := slices.Repeat([]Cell{{Tone: either(r == bound, bad, used)}}, min(busy, barCells))
			g.Rows = append(g.Rows, Row{r.Name, append(cells, slices.Repeat([]Cell{{Tone: idle}}, barCells-len(cells))...)})
		}
		f.Grids = append(f.Grids, g)
	}
	return f
}
