package images

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

func load[T Level](t *testing.T, path string, channels int) gpu.Tensor[T] {
	t.Helper()
	tensor, err := Load[T](path, channels)
	if err != nil {
		t.Fatal(err)
	}
	return tensor
}

// The files in testdata were written by Pillow; testdata/make.py says how.
func TestFilesOfPillow(t *testing.T) {
	for _, test := range []struct {
		name     string
		channels int
		want     string
	}{
		{"alpha.png", 4, "[1 2 4] [255 0 0 255 10 20 30 0]"},
		{"palette.png", 4, "[1 2 4] [255 0 0 255 10 20 30 0]"},
		{"alpha.png", 3, "[1 2 3] [255 0 0 10 20 30]"},
		{"alpha.png", 1, "[1 2] [76 18]"},
		{"deep.png", 3, "[2 1 3] [4 4 4 255 255 255]"},
		{"grey.jpg", 4, "[1 1 4] [200 200 200 255]"},
	} {
		tensor := load[uint8](t, "testdata/"+test.name, test.channels)
		if got := fmt.Sprintf("%v %d", tensor.Shape(), tensor.ToHost()); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
	if got := load[uint16](t, "testdata/deep.png", 1).ToHost(); !slices.Equal(got, []uint16{1000, 65535}) {
		t.Errorf("16 bits: got %v", got)
	}
}

func roundTrip[T Level](t *testing.T, name string, tolerance float64, level func(i int) T) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	for _, channels := range []int{1, 3, 4} {
		if channels == 4 && tolerance > 0 {
			continue
		}
		levels := make([]T, 5*7*channels)
		for i := range levels {
			levels[i] = level(i)
		}
		if err := Save(path, gpu.ToTensor(levels, 5, 7, channels)); err != nil {
			t.Fatal(err)
		}
		got := load[T](t, path, channels)
		if err := gpu.Compare(got.ToHost(), levels, tolerance); err != nil || got.Dim(0) != 5 {
			t.Errorf("%s with %d channels of %T: shape %v, %v", name, channels, levels, got.Shape(), err)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	roundTrip(t, "a picture.PNG", 0, func(i int) uint8 { return uint8(i * 37) })
	roundTrip(t, "a.png", 0, func(i int) uint16 { return uint16(i * 4099) })
	roundTrip(t, "a.png", 0, func(i int) float32 { return float32(i*37%256) / 255 })
	roundTrip(t, "a.jpeg", 0.02, func(i int) float64 { return 0.3 + float64(i)/400 })
}

func TestFloatsAreClamped(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.png")
	if err := Save(path, gpu.ToTensor([]float64{-1, math.NaN(), 0.5, math.Inf(1)}, 2, 2)); err != nil {
		t.Fatal(err)
	}
	if got := load[uint8](t, path, 1).ToHost(); !slices.Equal(got, []uint8{0, 0, 128, 255}) {
		t.Errorf("got %v", got)
	}
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	loading := func(path string, channels int) error {
		_, err := Load[uint8](path, channels)
		return err
	}
	for want, err := range map[string]error{
		"neither a PNG nor a JPEG": loading("testdata/make.py", 3),
		"1, 3 or 4 channels, not":  loading("testdata/alpha.png", 2),
		"the limit is":             loading("testdata/huge.jpg", 3),
		"the shape is [3 5 7]":     Save(filepath.Join(dir, "a.png"), gpu.NewTensor[uint8](3, 5, 7)),
		"the shape is [0 5]":       Save(filepath.Join(dir, "a.png"), gpu.NewTensor[uint8](0, 5)),
		"must end in .png":         Save(filepath.Join(dir, "a.gif"), gpu.NewTensor[uint8](3, 5)),
		"a JPEG has no alpha":      Save(filepath.Join(dir, "a.jpg"), gpu.NewTensor[uint8](3, 5, 4)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Errorf("a refused Save made %v", files)
	}
}
