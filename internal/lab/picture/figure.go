package picture

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Figure shows one idea, as grids of cells that a terminal and a page can both draw.
type Figure struct {
	Title, Caption string
	Roofline       *Plot // only on a page
	Grids          []Grid
	Legend         []Cell
}

// A Grid is a table of cells.
type Grid struct {
	Name    string
	Columns []string
	Rows    []Row
	Compact bool // the cells have no text
}

// A Row is a line of a Grid.
type Row struct {
	Label string
	Cells []Cell
}

// A Cell is a square of a Grid. Its Tip shows when it is pointed at.
type Cell struct {
	Tone      Tone
	Text, Tip string
}

// A Tone is a cell's colour, by its name in the page's styles.
type Tone string

const (
	blank Tone = "blank"
	idle  Tone = "idle"
	used  Tone = "used"
	good  Tone = "good"
	warn  Tone = "warn"
	bad   Tone = "bad"
)

// hue tells neighbouring warps or blocks apart.
func hue(n int) Tone { return Tone(fmt.Sprint("hue", n%4)) }

func key(tone Tone, text string) Cell { return Cell{Tone: tone, Text: text} }

const warpSize = 32

// numbers labels n columns from first on, every so many.
func numbers(first, n, every int) []string {
	labels := make([]string, n)
	for i := 0; i < n; i += every {
		labels[i] = fmt.Sprint(first + i)
	}
	return labels
}

// window returns the start of at most size of n things that has focus in view, and how many there are.
func window(n, size, focus int) (first, count int) {
	count = min(n, size)
	return min(focus/size*size, n-count), count
}

// Text draws the figure for a terminal, which has no colours: a mark follows each cell that is amiss.
func (f Figure) Text() string {
	var b strings.Builder
	b.WriteString(f.Title + "\n")
	line := " "
	for word := range strings.FieldsSeq(f.Caption) {
		if len(line)+len(word) >= textWidth {
			b.WriteString(line + "\n")
			line = " "
		}
		line += " " + word
	}
	b.WriteString(line + "\n")
	for _, g := range f.Grids {
		g.draw(&b)
	}
	for _, k := range f.Legend {
		if k.Tone == bad || k.Tone == idle || f.Grids[0].Compact {
			fmt.Fprintf(&b, "  %s %s\n", glyph(k.Tone), k.Text)
		}
	}
	return b.String()
}

func glyph(tone Tone) string {
	switch tone {
	case blank:
		return " "
	case idle:
		return "."
	case bad:
		return "!"
	case warn:
		return "+"
	}
	return "#"
}

func (c Cell) text() string {
	switch {
	case c.Text == "":
		return glyph(c.Tone)
	case c.Tone == bad:
		return c.Text + glyph(bad)
	}
	return c.Text
}

func (g Grid) draw(b *strings.Builder) {
	const widest = 132 // 32 lanes and their labels
	margin, widths, focus := 0, make([]int, len(g.Columns)), -1
	for _, row := range g.Rows {
		margin = max(margin, utf8.RuneCountInString(row.Label))
		widths = append(widths, make([]int, max(0, len(row.Cells)-len(widths)))...)
		for i, c := range row.Cells {
			if widths[i] = max(widths[i], utf8.RuneCountInString(c.text())); c.Tone == bad && focus < 0 {
				focus = i
			}
		}
	}
	if len(widths) == 0 {
		return
	}
	for i := 0; !g.Compact && i < len(widths); i++ {
		if widths[i]++; i < len(g.Columns) {
			widths[i] = max(widths[i], len(g.Columns[i])+1)
		}
	}
	first, count := window(len(widths), max(1, (widest-margin)/max(1, slices.Max(widths))), max(focus, 0))
	line := func(label string, text func(int) string) {
		row := fmt.Sprintf("  %*s ", margin, label)
		for i := first; i < first+count; i++ {
			row += fmt.Sprintf("%*s", widths[i], text(i))
		}
		b.WriteString(strings.TrimRight(row, " ") + "\n")
	}
	if g.Name != "" {
		b.WriteString("  " + g.Name + "\n")
	}
	if len(g.Columns) > 0 && !g.Compact {
		line("", func(i int) string { return nth(g.Columns, i) })
	}
	for _, row := range g.Rows {
		line(row.Label, func(i int) string {
			if i >= len(row.Cells) {
				return ""
			}
			return row.Cells[i].text()
		})
	}
	if count < len(widths) {
		fmt.Fprintf(b, "  (%d more columns)\n", len(widths)-count)
	}
}

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
