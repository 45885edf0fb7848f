// Package plot draws slices and device arrays, in the terminal and as PNG or SVG files.
//
// A Figure prints as a picture, so at the prompt
//
//	plot.Line(y)
//
// draws one, as fmt.Println(plot.Line(y)) does in a script, and
//
//	plot.Heat(grid, 256).Title("after 100 steps").Save("heat.png")
//
// writes a file. Data is a slice, a *gpu.Array or a gpu.Tensor of any number type, and is copied when
// the figure is made. NaNs and infinities leave gaps. Data of another type or a wrong length panics.
package plot

import (
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/gpurt/hostslice"
)

// A Figure is a finished description of a picture. Its methods return changed copies.
type Figure struct {
	style          style
	series         []series // of lines, points and bars
	raster         *raster  // of heat maps and images
	title          string
	xLabel, yLabel string
	legend         []string
	logX, logY     bool
	limits         *span
	width, height  int // of a file, in pixels; 0 for the default
}

type style int

const (
	lines style = iota
	points
	bars // x holds the edges, one more than y
	heat
	picture
)

type series struct{ x, y []float64 }

const (
	maxBins   = 10000
	minPixels = 256
	maxPixels = 8192
)

// refuse reports a mistake in the arguments of the exported function op.
func refuse(op, format string, args ...any) {
	panic(fmt.Errorf("plot.%s: "+format, append([]any{op}, args...)...))
}

// Line draws each of ys as a line over its indices. As with XY and Scatter, each row of a matrix is a y.
func Line(ys ...any) Figure {
	var f Figure
	for _, y := range rows("Line", ys) {
		x := make([]float64, len(y))
		for i := range x {
			x[i] = float64(i)
		}
		f.series = append(f.series, series{x, y})
	}
	return f
}

// XY draws each of ys as a line over x.
func XY(x any, ys ...any) Figure { return Figure{style: lines, series: paired("XY", x, ys)} }

// Scatter draws each of ys as points over x.
func Scatter(x any, ys ...any) Figure { return Figure{style: points, series: paired("Scatter", x, ys)} }

func paired(op string, xData any, ys []any) (all []series) {
	if len(ys) == 0 {
		refuse(op, "there is an x but no y")
	}
	x := numbers(op, xData)
	for _, y := range rows(op, ys) {
		if len(y) != len(x) {
			refuse(op, "x has %d elements and y has %d", len(x), len(y))
		}
		all = append(all, series{x, y})
	}
	return all
}

// Hist draws a histogram of data, with that many equal bins from its least to its greatest value.
func Hist(data any, bins int) Figure {
	if bins < 1 || bins > maxBins {
		refuse("Hist", "%d bins; there must be from 1 to %d", bins, maxBins)
	}
	values := numbers("Hist", data)
	extent := empty.including(values).widened()
	s := series{x: make([]float64, bins+1), y: make([]float64, bins)}
	for i := range s.x {
		s.x[i] = extent.at(float64(i) / float64(bins))
	}
	for _, v := range values {
		if finite(v) {
			s.y[cell(extent.fraction(v), bins)]++
		}
	}
	return Figure{style: bars, series: []series{s}}
}

// Heat draws data, which holds rows of width numbers with the top row first, as a heat map.
// For a matrix, a width of 0 stands for its own.
func Heat(data any, width int) Figure {
	width = widthOf("Heat", hostslice.Shape(data), width)
	return Figure{style: heat, raster: newRaster("Heat", numbers("Heat", data), 1, width)}
}

// Image draws data, which holds rows of width pixels with the top row first. A pixel is an array
// or struct of three numbers (red, green and blue; a fourth is ignored), or one number for grey.
// Floats run from 0 to 1 and integers from 0 to 255, but a uint32 alone is the colour 0xRRGGBB.
// Saved without a title or a size, the file has exactly these pixels.
//
// A tensor is a matrix of pixels, or has a third axis of 1, 3 or 4 numbers. A width of 0 stands for its own.
func Image(data any, width int) Figure {
	shape := hostslice.Shape(data)
	if len(shape) == 3 {
		data, shape = grouped(data, shape), shape[:2]
	}
	return Figure{style: picture, raster: newRaster("Image", pixels(data), channels, widthOf("Image", shape, width))}
}

// Title puts a title above the picture.
func (f Figure) Title(title string) Figure {
	f.title = title
	return f
}

// Labels names the axes.
func (f Figure) Labels(x, y string) Figure {
	f.xLabel, f.yLabel = x, y
	return f
}

// Legend names the lines or sets of points, in order.
func (f Figure) Legend(names ...string) Figure {
	if len(names) > len(f.series) {
		refuse("Legend", "%d names for %d series", len(names), len(f.series))
	}
	f.legend = slices.Clone(names)
	return f
}

// LogX makes the horizontal axis of lines or points logarithmic. Values that are not positive leave gaps.
func (f Figure) LogX() Figure {
	if f.style != lines && f.style != points {
		refuse("LogX", "it applies to lines and points only")
	}
	f.logX = true
	return f
}

// LogY is LogX for the vertical axis, and also applies to histograms.
func (f Figure) LogY() Figure {
	if f.raster != nil {
		refuse("LogY", "it applies to lines, points and histograms only")
	}
	f.logY = true
	return f
}

// Range fixes the vertical axis, or the values at the ends of a heat map's colours, so that figures compare.
func (f Figure) Range(lo, hi float64) Figure {
	if f.style == picture {
		refuse("Range", "it does not apply to images")
	}
	if !finite(lo) || !finite(hi) || lo >= hi {
		refuse("Range", "%v to %v is not a range", lo, hi)
	}
	f.limits = &span{lo, hi}
	return f
}

// Size sets the size of a saved file in pixels. The default is 800 by 500.
func (f Figure) Size(width, height int) Figure {
	if min(width, height) < minPixels || max(width, height) > maxPixels {
		refuse("Size", "%d by %d; each must be from %d to %d", width, height, minPixels, maxPixels)
	}
	f.width, f.height = width, height
	return f
}
