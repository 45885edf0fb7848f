package codeobject

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/shamaton/msgpack/v3"

	"github.com/gpurepl/gpurepl/internal/testkit/hsatest"
)

func TestMain(m *testing.M) { hsatest.Main(m) }

func saxpy(t testing.TB) []byte {
	data, err := os.ReadFile(hsatest.CodeObject(t, hsatest.Saxpy))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestParse(t *testing.T) {
	m, err := Parse(saxpy(t))
	if err != nil {
		t.Fatal(err)
	}
	k := m.Kernels[0]
	want := []Arg{
		{Name: "y", TypeName: "float*", Kind: "global_buffer", Offset: 16, Size: 8},
		{Name: "n", TypeName: "uint", Kind: "by_value", Offset: 24, Size: 4},
		{Kind: "hidden_block_count_x", Offset: 32, Size: 4},
	}
	if m.Target != "amdgcn-amd-amdhsa--gfx90a" || k.Symbol != "saxpy.kd" || k.KernargSize != 288 || !slices.Equal(k.Args[2:5], want) {
		t.Errorf("got %+v", m)
	}
}

func TestBadInput(t *testing.T) {
	kernel := func(k Kernel) []byte {
		note, err := msgpack.Marshal(Metadata{Kernels: []Kernel{k}})
		if err != nil {
			t.Fatal(err)
		}
		return note
	}
	for _, c := range []struct {
		parse func([]byte) (*Metadata, error)
		input []byte
		want  string
	}{
		{Parse, nil, "no ELF header"},
		{Parse, []byte("\x7fELF\x02"), "truncated"},
		{Parse, []byte("__CLANG_OFFLOAD_BUNDLE__"), "clang-offload-bundler"},
		{decode, kernel(Kernel{KernargSize: MaxKernargSize + 1}), "the limit is 1048576"},
		{decode, kernel(Kernel{KernargSize: 8, Args: []Arg{{Offset: 4, Size: 8}}}), "lies outside"},
		{decode, []byte("\x81\xaeamdhsa.kernels\xdd\xff\xff\xff\xff"), "damaged"},
		{decode, append([]byte("\x81\xa1x"), bytes.Repeat([]byte{0x91}, 16<<20)...), "nesting depth"},
	} {
		if _, err := c.parse(c.input); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.20q: got error %v, want one with %q", c.input, err, c.want)
		}
	}
}

// checkArgsFit holds for any input: what Parse accepts, a launch can index.
func checkArgsFit(t *testing.T, data []byte) {
	m, err := Parse(data)
	if err != nil {
		return
	}
	for _, k := range m.Kernels {
		for _, a := range k.Args {
			if a.Offset < 0 || a.Size < 0 || uint(a.Offset)+uint(a.Size) > uint(k.KernargSize) {
				t.Fatalf("accepted %+v in %d bytes", a, k.KernargSize)
			}
		}
	}
}

func TestDamagedBytes(t *testing.T) {
	whole, random := saxpy(t), rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		data := bytes.Clone(whole)
		for range 1 + random.IntN(4) {
			data[random.IntN(len(data))] = byte(random.Uint32())
		}
		checkArgsFit(t, data)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(saxpy(f))
	f.Fuzz(checkArgsFit)
}
