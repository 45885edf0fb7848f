package npy

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

func TestArchivesOfNumPy(t *testing.T) {
	const counted = "[-3 -2 -1 0 1 2 3 4 5 6 7 8] [2 3 2] <nil>"
	for path, want := range map[string]string{
		"stored.npz/weights":       counted,
		"stored.npz/step":          "[7] [] <nil>",
		"deflated.npz/layer/größe": counted,
		"deflated.npz":             counted,
		"stored.npz":               `it has the arrays ["weights" "step"]`,
		"stored.npz/bias":          `it has no array "bias", but ["weights" "step"]`,
		"missing.npz/bias":         "open testdata/missing.npz/bias",
	} {
		if got := fmt.Sprint(Load[float32]("testdata/" + path)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
	if got := fmt.Sprint(Names("testdata/stored.npz")); got != "[weights step] <nil>" {
		t.Errorf("the names are %s", got)
	}
}

func mustRead(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestNoAxesAreKept(t *testing.T) {
	name, want := filepath.Join(t.TempDir(), "a.npy"), mustRead(t, "testdata/no-axes.npy")
	data, shape, _ := Load[float32]("testdata/no-axes.npy")
	for _, save := range []func() error{
		func() error { return Save(name, data, shape...) },
		func() error { return Save(name, float32(2.5)) },
	} {
		if err := save(); err != nil || !bytes.Equal(mustRead(t, name), want) {
			t.Errorf("got %q (%v)\nwant %q", mustRead(t, name), err, want)
		}
	}
}

func TestTensors(t *testing.T) {
	loaded, err := LoadTensor[gpu.Float16]("testdata/fortran.npy")
	if err != nil {
		t.Fatal(err)
	}
	name := filepath.Join(t.TempDir(), "My Model.NPZ")
	arrays := map[string]any{"same": loaded, "turned": loaded.Index(1).Transpose(0, 1), "step": 7}
	if err := SaveArchive(name, arrays); err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(mustRead(t, name), mustRead(t, "testdata/f2.npy")) {
		t.Error("the archive lacks the bytes that NumPy writes")
	}
	for member, want := range map[string]string{"turned": "[3 5 7 4 6 8] [2 3]", "step": "[7] [1]"} {
		got, err := LoadTensor[int](filepath.Join(name, member))
		if err != nil || fmt.Sprint(got.ToHost(), got.Shape()) != want {
			t.Errorf("%s: got %v (%v), want %s", member, got, err, want)
		}
	}
	if err := SaveArchive(name, map[string]any{"deep": [1][1][1][1][1][1]int{}}); err != nil {
		t.Fatal(err)
	}
	if _, err := LoadTensor[int](name); err == nil || !strings.Contains(err.Error(), "more than a tensor's 5 axes") {
		t.Errorf("six axes: %v", err)
	}
}

// A damaged archive gives an error or the right numbers.
func TestDamagedArchives(t *testing.T) {
	name, random := filepath.Join(t.TempDir(), "a.npz"), rand.New(rand.NewPCG(1, 2))
	for file, member := range map[string]string{"stored.npz": "/weights", "deflated.npz": ""} {
		original := mustRead(t, "testdata/"+file)
		want, _, _ := Load[int]("testdata/" + file + member)
		for range 500 {
			content := slices.Clone(original)
			content[random.IntN(len(content))] = byte(random.Uint32())
			if err := os.WriteFile(name, content, 0o666); err != nil {
				t.Fatal(err)
			}
			if got, _, err := Load[int](name + member); err == nil && !slices.Equal(got, want) {
				t.Fatalf("got %v from %q", got, content)
			}
		}
	}
}
