package hostcopy

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/kernel"
)

// fakeDevice has addresses that are offsets into its bytes.
type fakeDevice struct{ memory []byte }

func (d *fakeDevice) Allocate(bytes int) (uint64, error) {
	at := (len(d.memory) + 511) &^ 255
	d.memory = slices.Grow(d.memory, at+bytes-len(d.memory))[:at+bytes]
	return uint64(at), nil
}
func (d *fakeDevice) Upload(dst uint64, src []byte) error   { copy(d.memory[dst:], src); return nil }
func (d *fakeDevice) Download(dst []byte, src uint64) error { copy(dst, d.memory[src:]); return nil }
func (d *fakeDevice) word(at uint64) uint64                 { return binary.LittleEndian.Uint64(d.memory[at:]) }

// send uploads a slice, and returns its device address.
func send[T any](tb testing.TB, s *Set, d *fakeDevice, memory *kernel.Memory, list []T) uint64 {
	params := make([]byte, 8)
	s.Add(Root{Memory: memory, Start: unsafe.Pointer(&list[0]), Len: len(list)})
	if err := s.Complete(); err != nil {
		tb.Fatal(err)
	}
	if _, err := s.Upload(d, params); err != nil {
		tb.Fatal(err)
	}
	return binary.LittleEndian.Uint64(params)
}

type vertex struct {
	value int
	next  *vertex
	peers []vertex
}

func vertices() *kernel.Memory {
	m := &kernel.Memory{Size: int64(unsafe.Sizeof(vertex{})), Grain: 8, Written: true}
	m.Links = []kernel.Link{{Kind: kernel.PointerLink, Offset: 8, To: m}, {Kind: kernel.SliceLink, Offset: 16, To: m}}
	return m
}

// ring returns vertices in a cycle, each of which also has all the later ones as a slice.
func ring(n int) []vertex {
	list := make([]vertex, n)
	for i := range list {
		list[i] = vertex{i, &list[(i+1)%n], list[i:]}
	}
	return list
}

func TestSharedPartsTravelOnce(t *testing.T) {
	const n, size = 100_000, uint64(unsafe.Sizeof(vertex{}))
	list, d := ring(n), new(fakeDevice)
	var s Set
	first := send(t, &s, d, vertices(), list[n-1:]) - (n-1)*size
	if got := uint64(len(d.memory)); got > n*size+256 {
		t.Errorf("%d bytes on the device for %d on the host", got, n*size)
	}
	for i := range uint64(n) {
		at := first + i*size
		if d.word(at) != i || d.word(at+8) != first+(i+1)%n*size || d.word(at+16) != at || d.word(at+32) != n-i {
			t.Fatalf("vertex %d is % x", i, d.memory[at:][:size])
		}
	}
	if got := s.Originals().Of(first + 5*size + 8); got != unsafe.Pointer(&list[5].next) {
		t.Errorf("the original is at %p, not at %p", got, &list[5].next)
	}
}

func TestOnlyChangesComeBack(t *testing.T) {
	for _, n := range []int{10, 3 << 20} {
		list, d := make([]uint16, n+1)[1:], new(fakeDevice)
		var s Set
		at := send(t, &s, d, &kernel.Memory{Size: 2, Grain: 2, Written: true}, list)
		want := make([]uint16, n)
		for i := range want {
			if want[i] = uint16(i) | 1; i%2 == 0 {
				list[i] = want[i]
			} else {
				binary.LittleEndian.PutUint16(d.memory[at+2*uint64(i):], want[i])
			}
		}
		if err := s.Download(d); err != nil || !slices.Equal(list, want) {
			t.Errorf("%d elements: %v, and the list starts with %v", n, err, list[:10])
		}
	}
}

// BenchmarkNested times the host's part of a launch: finding the data, rewriting it, and bringing it back.
func BenchmarkNested(b *testing.B) {
	numbers := &kernel.Memory{Size: 8, Grain: 8, Written: true}
	slice := &kernel.Memory{Size: 24, Grain: 8, Links: []kernel.Link{{Kind: kernel.SliceLink, To: numbers}}}
	for _, n := range []int{10_000, 100_000, 1_000_000} {
		rows, chain := make([][]int, n), make([]vertex, 1)
		for i := range rows {
			rows[i] = make([]int, 1+i%7)
			chain[0].next = &vertex{next: chain[0].next}
		}
		b.Run(fmt.Sprint("rows/", n), func(b *testing.B) { roundTrips(b, slice, rows) })
		b.Run(fmt.Sprint("list/", n), func(b *testing.B) { roundTrips(b, vertices(), chain) })
		b.Run(fmt.Sprint("ring/", n), func(b *testing.B) { roundTrips(b, vertices(), ring(n)[:1]) })
	}
}

func roundTrips[T any](b *testing.B, memory *kernel.Memory, list []T) {
	b.ReportAllocs()
	d := new(fakeDevice)
	for b.Loop() {
		var s Set
		d.memory = d.memory[:0]
		if send(b, &s, d, memory, list); s.Download(d) != nil {
			b.Fatal("the download failed")
		}
		s.Reset()
	}
}
