package plot

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// pixel is the length of one at the library's 96 dots an inch.
const pixel = vg.Inch / vgimg.DefaultDPI

// Save writes the figure to a file whose name ends in .png or .svg, replacing any that is there.
func (f Figure) Save(path string) error {
	var encoded bytes.Buffer
	if err := f.encode(&encoded, strings.ToLower(filepath.Ext(path))); err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return os.WriteFile(path, encoded.Bytes(), 0o666)
}

// PNG returns what Save writes to a .png file. A notebook shows it.
func (f Figure) PNG() []byte {
	var encoded bytes.Buffer
	if err := f.encode(&encoded, ".png"); err != nil {
		refuse("PNG", "%v", err)
	}
	return encoded.Bytes()
}

func (f Figure) encode(w io.Writer, extension string) error {
	width, height := cmp.Or(f.width, 800), cmp.Or(f.height, 500)
	bare := f.style == picture && f.title == ""
	if bare && f.width == 0 {
		width, height = f.raster.width, f.raster.height
	}
	var canvas vg.CanvasWriterTo
	switch x, y := vg.Length(width)*pixel, vg.Length(height)*pixel; {
	case extension == ".png" && bare:
		return png.Encode(w, f.pixels(width, height, nil))
	case extension == ".png":
		canvas = vgimg.PngCanvas{Canvas: vgimg.New(x, y)}
	case extension == ".svg":
		canvas = vgsvg.New(x, y)
	default:
		return errors.New("the name must end in .png or .svg")
	}
	page := draw.New(canvas)
	if bare {
		page.DrawImage(page.Rectangle, f.pixels(width, height, nil))
	} else {
		page.SetColor(color.White)
		page.Fill(page.Path())
		const margin = 10 * pixel
		page = draw.Crop(page, margin, -margin, margin, -margin)
		if f.raster != nil {
			f.drawRaster(page)
		} else {
			f.drawChart(page, width, height)
		}
	}
	_, err := canvas.WriteTo(w)
	return err
}

// frame returns an empty plot with the figure's texts. Both its axes run from 0 to 1 and carry the given marks.
func (f Figure) frame(x, y []gonum.Tick) *gonum.Plot {
	p := gonum.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = f.title, f.xLabel, f.yLabel
	p.Title.Padding, p.Legend.Top = 8*pixel, true
	p.X.Tick.Marker, p.Y.Tick.Marker = gonum.ConstantTicks(x), gonum.ConstantTicks(y)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, 1
	for _, text := range []*draw.TextStyle{
		&p.Title.TextStyle, &p.Legend.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle,
		&p.X.Tick.Label, &p.Y.Tick.Label,
	} {
		text.Font.Variant = "Sans"
	}
	return p
}

// A layer draws in a plot's data area.
type layer func(area draw.Canvas)

func (l layer) Plot(area draw.Canvas, _ *gonum.Plot) { l(area) }

func (f Figure) drawChart(page draw.Canvas, width, height int) {
	x, y := f.axes()
	p := f.frame(x.ticks(), y.ticks())
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{215}, color.Gray{215}
	p.Add(grid)
	for i, s := range f.series {
		pen := draw.LineStyle{Color: seriesColour(i), Width: 1.5 * pixel}
		glyph := draw.GlyphStyle{Color: pen.Color, Radius: 2 * pixel, Shape: draw.CircleGlyph{}}
		p.Add(layer(func(area draw.Canvas) {
			at := func(p point) vg.Point { return vg.Point{X: area.X(p.x), Y: area.Y(p.y)} }
			switch f.style {
			case lines:
				for _, path := range s.paths(x, y, width) {
					stroke := make([]vg.Point, len(path))
					for j, p := range path {
						stroke[j] = at(p)
					}
					if len(stroke) == 1 {
						area.DrawGlyph(glyph, stroke[0])
					}
					area.StrokeLines(pen, area.ClipLinesY(stroke)...)
				}
			case points:
				for _, p := range s.dots(x, y, width/2, height/2) {
					area.DrawGlyphNoClip(glyph, at(p))
				}
			default:
				outline := []vg.Point{at(point{1, 0}), at(point{0, 0})}
				for bin := range s.y {
					top := s.bar(y, bin, bin+1)
					outline = append(outline, at(point{x.place(s.x[bin]), top}), at(point{x.place(s.x[bin+1]), top}))
				}
				area.FillPolygon(pen.Color, outline)
			}
		}))
		if i < len(f.legend) && f.style == points {
			p.Legend.Add(f.legend[i], &plotter.Scatter{GlyphStyle: glyph})
		} else if i < len(f.legend) {
			p.Legend.Add(f.legend[i], &plotter.Line{LineStyle: pen})
		}
	}
	p.Draw(page)
}

// indexTicks marks whole rows or columns, at their middles.
func indexTicks(n int, downwards bool) (marks []gonum.Tick) {
	for _, v := range (span{0, float64(n)}).round() {
		if at := (v + 0.5) / float64(n); v == float64(int(v)) && at < 1 {
			if downwards {
				at = 1 - at
			}
			marks = append(marks, gonum.Tick{Value: at, Label: label(v, 14)})
		}
	}
	return marks
}

func inPixels(area draw.Canvas) (width, height int) {
	return max(int(area.Size().X/pixel), 1), max(int(area.Size().Y/pixel), 1)
}

// drawRaster resamples the data itself: the library's heat map draws a polygon for every cell.
func (f Figure) drawRaster(page draw.Canvas) {
	paint := func(f Figure) layer {
		return func(area draw.Canvas) {
			width, height := inPixels(area)
			area.DrawImage(area.Rectangle, f.pixels(width, height, heatColour))
		}
	}
	p := f.frame(indexTicks(f.raster.width, false), indexTicks(f.raster.height, true))
	p.Add(paint(f))
	keyWidth := vg.Length(0)
	if f.style == heat {
		keyWidth = 100 * pixel
	}
	page = draw.Crop(page, 0, -keyWidth, 0, 0)
	roomX, roomY := inPixels(p.DataCanvas(page))
	width, height := f.raster.fit(roomX, roomY)
	spareX, spareY := vg.Length(roomX-width)*pixel/2, vg.Length(roomY-height)*pixel/2
	page = draw.Crop(page, spareX, -spareX, spareY, -spareY)
	p.Draw(page)
	if f.style != heat {
		return
	}

	ramp := make([]float64, 256)
	for i := range ramp {
		ramp[i] = float64(-i)
	}
	key := Figure{}.frame(nil, axis{span: f.levels()}.ticks())
	key.HideX()
	key.Add(paint(Heat(ramp, 1)))
	beside := p.DataCanvas(page)
	beside.Min.X, beside.Max.X = page.Max.X+16*pixel, page.Max.X+keyWidth
	beside.Max.X = key.DataCanvas(beside).Min.X + 16*pixel
	key.Draw(beside)
}
