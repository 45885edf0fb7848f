package npy

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

func TestFloat16IsNumPys(t *testing.T) {
	name := filepath.Join(t.TempDir(), "halves.npy")
	data, shape, err := Load[gpu.Float16]("testdata/f4.npy")
	if err == nil {
		err = Save(name, data, shape...)
	}
	got, _ := os.ReadFile(name)
	if want, _ := os.ReadFile("testdata/f2.npy"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %q (%v)\nwant %q", got, err, want)
	}
}

func TestHalvesConvert(t *testing.T) {
	name := filepath.Join(t.TempDir(), "halves.npy")
	for _, c := range []struct {
		saved any
		want  string
	}{
		{
			[][2]gpu.BFloat16{{gpu.ToBFloat16(-1.5), gpu.ToBFloat16(1e30)}},
			"[-1.5 +Inf] [1 2] <nil> [-1.5 1.00025555e+30] [1 2] <nil>",
		},
		{[]gpu.Float16{gpu.ToFloat16(1025)}, "[1025] [1] <nil> [1024] [1] <nil>"},
		// By way of the nearest float32, these would be ties, and go down.
		{[]float64{2049 + 1e-9, 257 + 1e-9}, "[2050 257] [2] <nil> [2048 258] [2] <nil>"},
	} {
		if err := Save(name, c.saved); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(Load[gpu.Float16](name)) + " " + fmt.Sprint(Load[gpu.BFloat16](name)); got != c.want {
			t.Errorf("%v gives %s, want %s", c.saved, got, c.want)
		}
	}
	if _, _, err := Load[gpu.BFloat16]("testdata/scalar.npy"); err == nil {
		t.Error("a complex number became a half")
	}
}
