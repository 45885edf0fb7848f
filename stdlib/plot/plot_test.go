package plot

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var small = screen{columns: 40, rows: 16}

func TestHistogramCounts(t *testing.T) {
	got := Hist([]float64{0, 1, 1.5, math.NaN(), 1.9, 2, 3, math.Inf(1)}, 3).series[0]
	if !slices.Equal(got.y, []float64{1, 3, 2}) || !slices.Equal(got.x, []float64{0, 1, 2, 3}) {
		t.Errorf("counts %v between %v", got.y, got.x)
	}
}

func TestOneSpikeAmongManyPointsShows(t *testing.T) {
	y := make([]int8, 200_000)
	y[123_456] = 100
	rows := strings.Split(Line(y).text(small), "\n")
	label, top, _ := strings.Cut(rows[0], "┤")
	if at := utf8.RuneCountInString(top); strings.TrimSpace(label) != "100" || at != 21 && at != 22 {
		t.Errorf("the top row should be labelled 100 and have the spike at 62%% of 34 columns:\n%s",
			strings.Join(rows, "\n"))
	}
}

func TestHeatText(t *testing.T) {
	f := Heat([]float32{0, 1, float32(math.NaN()), 0.5}, 2)
	rows := strings.Split(f.text(small), "\n")
	if rows[0] != strings.Repeat(" ", 12)+strings.Repeat("@", 12) ||
		rows[11] != strings.Repeat("?", 12)+strings.Repeat("+", 12) {
		t.Errorf("got\n%s", strings.Join(rows, "\n"))
	}
	if text := f.text(screen{40, 16, trueColour}); !strings.Contains(text, "\x1b[38;2;255;255;255m") {
		t.Errorf("the greatest value is not white in %q", text)
	}
}

func saved(t *testing.T, f Figure, name string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := f.Save(path); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decoded(t *testing.T, f Figure) image.Image {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(saved(t, f, "a picture.PNG")))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func TestImageKeepsItsPixels(t *testing.T) {
	type rgb struct{ r, g, b float32 }
	for _, pixels := range []any{
		[]uint32{0, 0xff3300}, [][3]uint8{{}, {255, 51, 0}}, []color.RGBA{{}, {255, 51, 0, 0}}, []rgb{{}, {7, 0.2, -1}},
	} {
		img := decoded(t, Image(pixels, 1))
		got := color.RGBAModel.Convert(img.At(0, 1))
		if img.Bounds().Size() != image.Pt(1, 2) || got != (color.RGBA{255, 51, 0, 255}) {
			t.Errorf("%T: size %v, lower pixel %v", pixels, img.Bounds().Size(), got)
		}
	}
}

func TestBarsAreDrawnInAFile(t *testing.T) {
	img := decoded(t, Hist([]int{0, 0, 0, 0, 1}, 2).Size(400, 300))
	for p, filled := range map[image.Point]bool{{100, 50}: true, {300, 50}: false, {300, 240}: true} {
		if got := color.RGBAModel.Convert(img.At(p.X, p.Y)); (got == seriesColour(0)) != filled {
			t.Errorf("the pixel at %v is %v", p, got)
		}
	}
}

func TestTextStaysTextInSVG(t *testing.T) {
	const text = `a<b> & "c" $\x$`
	figure := Line([]int{1, 2}).Title(text).Labels(text, text).Legend(text)
	decoder := xml.NewDecoder(bytes.NewReader(saved(t, figure, "a.svg")))
	found := 0
	for {
		token, err := decoder.Token()
		if err == io.EOF {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if data, ok := token.(xml.CharData); ok && string(data) == text {
			found++
		}
	}
	if found != 4 {
		t.Errorf("the text is there %d times, want 4", found)
	}
}

func TestMistakes(t *testing.T) {
	y := []int{1, 2, 3}
	for want, mistake := range map[string]func(){
		"plot.Line: the data is <nil>":             func() { Line(nil) },
		"plot.Line: the elements are string":       func() { Line([]string{"a"}) },
		"plot.XY: x has 3 elements and y has 2":    func() { XY(y, y[:2]) },
		"plot.Scatter: there is an x but no y":     func() { Scatter(y) },
		"plot.Hist: 0 bins":                        func() { Hist(y, 0) },
		"plot.Heat: 3 elements do not make rows":   func() { Heat(y, 2) },
		"plot.Image: the elements are [2]int":      func() { Image([][2]int{{}}, 1) },
		"plot.Size: 100000 by 100":                 func() { Line(y).Size(100000, 100) },
		"plot.Range: 1 to 1 is not a range":        func() { Line(y).Range(1, 1) },
		"plot.Legend: 2 names for 1 series":        func() { Line(y).Legend("a", "b") },
		"a.jpg: the name must end in .png or .svg": func() { panic(Line(y).Save("a.jpg")) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			mistake()
		}()
	}
}

// TestAwkwardData draws seeded mixes of the values that break axes.
func TestAwkwardData(t *testing.T) {
	awkward := []float64{
		0, 1, -1, 1 + 1e-15, 1e-320, 1e300, math.MaxFloat64, -math.MaxFloat64, math.NaN(), math.Inf(1), 3, 1000,
	}
	random := rand.New(rand.NewPCG(8, 8))
	for i := range 600 {
		x, y := make([]float64, i%5), make([]float64, i%5)
		for j := range x {
			x[j], y[j] = awkward[random.IntN(len(awkward))], awkward[random.IntN(len(awkward))]
		}
		figures := []Figure{
			{}, Line(x, y), XY(x, y).LogX().LogY(), Scatter(x, y).Range(-1, 2), XY(x, y).LogY().Range(-2, -1),
			Hist(y, 1+i), Hist(y, 3).LogY(),
		}
		if len(y) > 0 {
			figures = append(figures, Heat(y, 1), Image(y, len(y)).Title("t"))
		}
		for j, f := range figures {
			text := f.text(screen{columns: 60, rows: 16})
			for row := range strings.Lines(text) {
				if utf8.RuneCountInString(row) > 61 || strings.Contains(row, "NaN") {
					t.Fatalf("figure %d of %v and %v:\n%s", j, x, y, text)
				}
			}
			var svg strings.Builder
			if i%7 != 0 {
				continue
			}
			err := f.Size(minPixels+i/4, minPixels).encode(&svg, ".svg")
			if err != nil || f.raster == nil && strings.Contains(svg.String(), "NaN") {
				t.Fatalf("figure %d of %v and %v: %v\n%s", j, x, y, err, svg.String())
			}
		}
	}
}
