package plot

import (
	"fmt"
	"image/color"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/gpurepl/gpurepl/internal/system/ansi"
)

// A screen is what String may draw on.
type screen struct {
	columns, rows int
	colours       int // 0, 256 or trueColour
}

const trueColour = 1 << 24

func currentScreen() screen {
	columns, rows, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || columns == 0 {
		return screen{columns: 80, rows: 24}
	}
	s := screen{min(max(columns, 40), 160), min(max(rows, 12), 60), 256}
	switch depth := os.Getenv("COLORTERM"); {
	case os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || !ansi.Enable():
		s.colours = 0
	case depth == "truecolor" || depth == "24bit":
		s.colours = trueColour
	}
	return s
}

// The parameters of the escape sequence that sets a colour.
const (
	foreground = 38
	background = 48
	plain      = "\x1b[0m"
)

func (s screen) set(layer int, c color.RGBA) string {
	if s.colours == trueColour {
		return fmt.Sprintf("\x1b[%d;2;%d;%d;%dm", layer, c.R, c.G, c.B)
	}
	if max(c.R, c.G, c.B)-min(c.R, c.G, c.B) < 12 && c.G > 4 && c.G < 243 {
		return fmt.Sprintf("\x1b[%d;5;%dm", layer, 232+(int(c.G)-3)/10) // the ramp of greys
	}
	step := func(v uint8) int { // the cube's levels are 0, 95, 135, 175, 215 and 255
		if v < 48 {
			return 0
		}
		return max((int(v)-35)/40, 1)
	}
	return fmt.Sprintf("\x1b[%d;5;%dm", layer, 16+36*step(c.R)+6*step(c.G)+step(c.B))
}

func (s screen) tint(c color.RGBA, text string) string {
	if s.colours == 0 {
		return text
	}
	return s.set(foreground, c) + text + plain
}

// String draws the figure with text, to the size of the terminal on standard output. It uses
// colour if there is such a terminal and NO_COLOR is not set.
func (f Figure) String() string { return f.text(currentScreen()) }

func (f Figure) text(s screen) string {
	var rows []string
	if f.title != "" {
		rows = append(rows, f.title)
	}
	if f.raster != nil {
		rows = append(rows, f.rasterText(s)...)
	} else {
		rows = append(rows, f.chartText(s)...)
	}
	for i, row := range rows {
		rows[i] = strings.TrimRight(row, " ")
	}
	return strings.Join(rows, "\n")
}

// shades stand for lightness where there is no colour.
const shades = " .:-=+*#%@"

// rasterText draws two pixels in each character, one above the other.
func (f Figure) rasterText(s screen) (rows []string) {
	width, height := f.raster.fit(s.columns-1, 2*(s.rows-4))
	height = (height + 1) / 2
	scale, draw := heatColour, func(top, bottom color.RGBA) string {
		return s.set(foreground, top) + s.set(background, bottom) + "▀"
	}
	end := plain
	if s.colours == 0 {
		scale, end, draw = grey, "", func(top, bottom color.RGBA) string {
			light := func(c color.RGBA) float64 { return float64(color.GrayModel.Convert(c).(color.Gray).Y) / 255 }
			return string(shades[cell((light(top)+light(bottom))/2, len(shades))])
		}
	}
	img := f.pixels(width, 2*height, scale)
	for y := range height {
		var row strings.Builder
		for x := range width {
			if top, bottom := img.RGBAAt(x, 2*y), img.RGBAAt(x, 2*y+1); top.A == 0 && bottom.A == 0 {
				row.WriteString(end + "?")
			} else {
				row.WriteString(draw(top, bottom))
			}
		}
		rows = append(rows, row.String()+end)
	}
	key := fmt.Sprintf("%d x %d", f.raster.width, f.raster.height)
	if f.style == heat {
		const steps = 2 * len(shades)
		var bar strings.Builder
		for i := range steps {
			c := scale((float64(i) + 0.5) / float64(steps))
			bar.WriteString(draw(c, c))
		}
		levels := f.levels()
		key += fmt.Sprintf("   %s [%s] %s", label(levels.lo, 4), bar.String()+end, label(levels.hi, 4))
	}
	return append(rows, key)
}

func (f Figure) chartText(s screen) (rows []string) {
	x, y := f.axes()
	height := min(s.rows-8, 16)
	labels, margin := make([]string, height), 0
	for _, tick := range y.ticks() {
		labels[height-1-cell(tick.Value, height)] = tick.Label
		margin = max(margin, len(tick.Label))
	}
	width := min(s.columns, 100) - margin - 3
	if f.style == bars && len(f.series[0].y) <= width {
		width -= width % len(f.series[0].y) // so that all bars are as wide
	}
	var body []string
	if f.style == bars {
		body = f.series[0].barText(s, y, width, height)
	} else {
		body = f.dotText(s, x, y, width, height)
	}

	if f.yLabel != "" {
		rows = append(rows, f.yLabel)
	}
	for i, row := range body {
		edge := "┤"
		if labels[i] == "" {
			edge = "│"
		}
		rows = append(rows, fmt.Sprintf("%*s %s%s", margin, labels[i], edge, row))
	}
	rule, under := []rune(strings.Repeat("─", width)), ""
	for _, tick := range x.ticks() {
		column := cell(tick.Value, width)
		start := min(margin+2+column-len(tick.Label)/2, margin+2+width-len(tick.Label))
		if start > len(under) {
			rule[column] = '┬'
			under += strings.Repeat(" ", start-len(under)) + tick.Label
		}
	}
	rows = append(rows, fmt.Sprintf("%*s └%s", margin, "", string(rule)), under)
	if f.xLabel != "" {
		rows = append(rows, fmt.Sprintf("%*s", margin+2+(width+utf8.RuneCountInString(f.xLabel))/2, f.xLabel))
	}
	if len(f.legend) > 0 {
		key := strings.Repeat(" ", margin)
		for i, name := range f.legend {
			mark := "━━"
			if f.marked(s) {
				mark = string(marks[i%len(marks)])
			}
			key += "  " + s.tint(seriesColour(i), mark) + " " + name
		}
		rows = append(rows, key)
	}
	return rows
}

func (b series) barText(s screen, y axis, width, height int) []string {
	eighths := []rune(" ▁▂▃▄▅▆▇█")
	rows := make([]string, height)
	for i := range rows {
		row := make([]rune, width)
		for column := range row {
			first, last := covered(column, width, len(b.y))
			bar := b.bar(y, first, last)
			level := int(bar*float64(8*height) + 0.5)
			if bar > 0 {
				level = max(level, 1) // a rare value stays visible
			}
			row[column] = eighths[min(max(level-8*(height-1-i), 0), 8)]
		}
		rows[i] = s.tint(seriesColour(0), string(row))
	}
	return rows
}

// marks tell series apart where there is no colour.
const marks = "*o+x#@"

func (f Figure) marked(s screen) bool { return s.colours == 0 && len(f.series) > 1 }

// dotText draws lines and points in Braille characters, which have two dots by four.
func (f Figure) dotText(s screen, x, y axis, width, height int) []string {
	type character struct {
		dots   rune
		series int
	}
	bits := [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}
	grid := make([]character, width*height)
	columns, lines := 2*width, 4*height
	for i, data := range f.series {
		dot := func(p point) {
			if p.y >= 0 && p.y <= 1 {
				column, line := cell(p.x, columns), lines-1-cell(p.y, lines)
				c := &grid[line/4*width+column/2]
				c.dots, c.series = c.dots|bits[line%4][column%2], i
			}
		}
		if f.style == points {
			for _, p := range data.dots(x, y, columns, lines) {
				dot(p)
			}
			continue
		}
		for _, path := range data.paths(x, y, columns) {
			from := path[0]
			for _, to := range path {
				trace(from, to, columns, lines, dot)
				from = to
			}
		}
	}
	rows := make([]string, height)
	for i, c := range grid {
		switch {
		case c.dots == 0:
			rows[i/width] += " "
		case f.marked(s):
			rows[i/width] += string(marks[c.series%len(marks)])
		default:
			rows[i/width] += s.tint(seriesColour(c.series), string(0x2800+c.dots))
		}
	}
	return rows
}

// trace calls dot for points on a segment that are at most one cell of a grid apart.
func trace(from, to point, columns, lines int, dot func(point)) {
	clip := func(p *point) {
		if inside := min(max(p.y, 0), 1); inside != p.y {
			p.x, p.y = p.x+(inside-p.y)*(to.x-from.x)/(to.y-from.y), inside
		}
	}
	if max(from.y, to.y) < 0 || min(from.y, to.y) > 1 {
		return
	}
	a, b := from, to
	clip(&a)
	clip(&b)
	dx, dy := b.x-a.x, b.y-a.y
	steps := int(max(max(dx, -dx)*float64(columns), max(dy, -dy)*float64(lines))) + 1
	for i := range steps {
		t := float64(i) / float64(steps)
		dot(point{a.x + t*dx, a.y + t*dy})
	}
	dot(b)
}
