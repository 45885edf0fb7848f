package npy

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// The files in testdata were written by NumPy; testdata/make.py says how.
func TestFilesOfNumPy(t *testing.T) {
	for _, name := range []string{"f4", "f2", "big-endian", "fortran", "version2", "i8"} {
		data, shape, err := Load[float32](filepath.Join("testdata", name+".npy"))
		if got := fmt.Sprint(data, shape, err); got != "[-3 -2 -1 0 1 2 3 4 5 6 7 8] [2 3 2] <nil>" {
			t.Errorf("%s: %s", name, got)
		}
	}
	if got := fmt.Sprint(Load[complex128]("testdata/scalar.npy")); got != "[(1+2i)] [] <nil>" {
		t.Errorf("scalar: %s", got)
	}
}

func TestSaveWritesWhatNumPyDoes(t *testing.T) {
	name := filepath.Join(t.TempDir(), "an array.npy")
	if err := Save(name, [][3][2]float32{{{-3, -2}, {-1, 0}, {1, 2}}, {{3, 4}, {5, 6}, {7, 8}}}); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(name)
	if want, err := os.ReadFile("testdata/f4.npy"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %q\nwant %q (%v)", got, want, err)
	}
}

func roundTrip[T Element](t *testing.T, values ...T) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "a.npy")
	if err := Save(name, values); err != nil {
		t.Fatal(err)
	}
	got, shape, err := Load[T](name)
	if err != nil || !slices.Equal(got, values) || !slices.Equal(shape, []int{len(values)}) {
		t.Errorf("%T%v came back as %v, shape %v: %v", values, values, got, shape, err)
	}
}

func TestRoundTrip(t *testing.T) {
	type celsius float32
	roundTrip(t, true, false)
	roundTrip[int8](t, -128, 127)
	roundTrip(t, math.MinInt, 1)
	roundTrip[uint64](t, math.MaxUint64)
	roundTrip[celsius](t, 36.6)
	roundTrip[complex64](t, 1+2i)
	roundTrip[float64](t)
}

func file(descr, shape, data string) []byte {
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s}\n", descr, shape)
	return append([]byte(magic+"\x01\x00"), string([]byte{byte(len(text)), 0})+text+data...)
}

func decode[T any](content []byte) (reflect.Value, []int, error) {
	return read(bytes.NewReader(content), int64(len(content)), reflect.TypeFor[[]T]())
}

func TestRefusals(t *testing.T) {
	for want, content := range map[string][]byte{
		"not a .npy file":                          nil,
		"zip archive":                              []byte("PK\x03\x04 and so on"),
		"version is 9":                             []byte(magic + "\x09\x00"),
		"ends inside its header":                   []byte(magic + "\x01\x00\x40\x00{"),
		"the limit is 65536":                       []byte(magic + "\x02\x00\xff\xff\xff\x7f"),
		`"|O"; only booleans and numbers`:          file("'|O'", "(1,)", ""),
		"records":                                  file("[('a', '<i4')]", "(1,)", "1234"),
		"header is damaged":                        file("'<i4'", "(4611686018427387904, 4)", ""),
		"has 1000000000000 elements, and the file": file("'<i4'", "(1000000000000,)", "1234"),
		"element 1 is -1, which uint8 cannot hold": file("'|i1'", "(2,)", "\x01\xff"),
		"element 0 is 256, which":                  file("'<u2'", "(1,)", "\x00\x01"),
		"element 0 is 0.5, which":                  file("'<f2'", "(1,)", "\x00\x38"),
		"bool, which do not convert to uint8":      file("'|b1'", "(1,)", "\x01"),
	} {
		if _, _, err := decode[uint8](content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	name := filepath.Join(t.TempDir(), "a.npy")
	for want, err := range map[string]error{
		"3 elements do not have the shape [2 2]": Save(name, []int{1, 2, 3}, 2, 2),
		"the elements are string":                Save(name, []string{"a"}),
		"the data is string":                     Save(name, "3"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := os.Stat(name); err == nil {
		t.Error("a refused Save made its file")
	}
}

func checkRead(t *testing.T, content []byte) {
	if data, shape, err := decode[float64](content); err == nil {
		if n, ok := count(shape); !ok || n != data.Len() || n > len(content) {
			t.Errorf("%d elements for the shape %v, from %q", data.Len(), shape, content)
		}
	}
}

func TestDamagedFiles(t *testing.T) {
	original, err := os.ReadFile("testdata/fortran.npy")
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		content := slices.Clone(original)
		content[random.IntN(80)] = "0129,()'<>fiu -\x00"[random.IntN(16)]
		checkRead(t, content[:len(content)-random.IntN(2)*random.IntN(len(content))])
	}
}

func FuzzRead(f *testing.F) {
	f.Add(file("'>i2'", "(2, 1)", "1234"))
	f.Fuzz(checkRead)
}

func FuzzArchive(f *testing.F) {
	name := filepath.Join(f.TempDir(), "a.npz")
	if err := SaveArchive(name, map[string]any{"x": []int16{1, 2, 3}, "y": 1.5}); err != nil {
		f.Fatal(err)
	}
	seed, err := os.ReadFile(name)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(name, content, 0o666); err != nil {
			t.Fatal(err)
		}
		if data, shape, err := Load[float64](name + "/x"); err == nil {
			if n, _ := count(shape); n != len(data) {
				t.Errorf("%d elements for the shape %v", len(data), shape)
			}
		}
	})
}
