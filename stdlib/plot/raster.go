package plot

import (
	"image"
	"image/color"
	"sync"

	"gonum.org/v1/plot/palette/moreland"
)

// A raster is a grid with depth numbers in each cell.
type raster struct {
	values               []float64
	width, height, depth int
}

func newRaster(op string, values []float64, depth, width int) *raster {
	n := len(values) / depth
	if width < 1 || n == 0 || n%width != 0 {
		refuse(op, "%d elements do not make rows of %d", n, width)
	}
	return &raster{values, width, n / width, depth}
}

// fit returns the largest size of the raster's shape within a box. One that would be too thin to read is stretched.
func (r *raster) fit(width, height int) (w, h int) {
	w, h = width, width*r.height/r.width
	if h > height {
		w, h = height*r.width/r.height, height
	}
	return max(w, width/8, 1), max(h, height/8, 1)
}

// covered returns the run of n items that part i of so many parts shows. It is never empty.
func covered(i, parts, n int) (first, last int) {
	first = i * n / parts
	return first, max((i+1)*n/parts, first+1)
}

// paint resamples the raster. A pixel is the colour of the mean of its finite cells, or transparent.
func (r *raster) paint(width, height int, colour func(mean [channels]float64) color.RGBA) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for py := range height {
		top, bottom := covered(py, height, r.height)
		for px := range width {
			left, right := covered(px, width, r.width)
			var mean [channels]float64
			count := 0.0
			for y := top; y < bottom; y++ {
				for x := left; x < right; x++ {
					if values := r.values[(y*r.width+x)*r.depth:][:r.depth]; finite(values[0]) {
						count++
						for c, v := range values {
							mean[c] += v/count - mean[c]/count
						}
					}
				}
			}
			if count > 0 {
				img.SetRGBA(px, py, colour(mean))
			}
		}
	}
	return img
}

// levels returns the values at the ends of a heat map's colours.
func (f Figure) levels() span {
	if f.limits != nil {
		return f.limits.widened()
	}
	return empty.including(f.raster.values).widened()
}

// pixels draws a heat map in the colours of scale, or an image.
func (f Figure) pixels(width, height int, scale func(fraction float64) color.RGBA) *image.RGBA {
	if f.style == picture {
		return f.raster.paint(width, height, func(v [channels]float64) color.RGBA {
			return color.RGBA{octet(v[0]), octet(v[1]), octet(v[2]), 255}
		})
	}
	levels := f.levels()
	return f.raster.paint(width, height, func(v [channels]float64) color.RGBA { return scale(levels.fraction(v[0])) })
}

func octet(level float64) uint8 {
	if !finite(level) {
		return 0
	}
	return uint8(min(max(level, 0), 1)*255 + 0.5)
}

func grey(fraction float64) color.RGBA {
	v := octet(fraction)
	return color.RGBA{v, v, v, 255}
}

func heatColour(fraction float64) color.RGBA { return heatColours()[cell(fraction, 256)] }

// heatColours rise evenly in lightness, so that they also read in grey and with colour blindness.
var heatColours = sync.OnceValue(func() (table [256]color.RGBA) {
	scale := moreland.ExtendedBlackBody()
	scale.SetMax(float64(len(table) - 1))
	for i := range table {
		c, err := scale.At(float64(i))
		if err != nil {
			panic(err) // i is in the range just set
		}
		table[i] = color.RGBAModel.Convert(c).(color.RGBA)
	}
	return table
})

// seriesColour is readable on both white and black.
func seriesColour(i int) color.RGBA {
	colours := [...]color.RGBA{
		{40, 130, 220, 255}, {235, 125, 20, 255}, {40, 165, 80, 255},
		{220, 60, 70, 255}, {155, 105, 210, 255}, {20, 175, 185, 255},
	}
	return colours[i%len(colours)]
}
