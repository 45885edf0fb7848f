package hostcopy

import (
	"fmt"
	"go/types"
	"slices"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/kernel"
)

const (
	wordSize = 8
	pageSize = 4096
	// stretch is how many elements lie between the places at which a scan notes how far it goes.
	stretch = 64
)

// A walk remembers what has been scanned, so that shared parts and cycles cost their size once.
type walk struct {
	followed map[uintptr]*wordSet // by page
	page     uintptr              // the latest of them
	words    *wordSet

	scanned map[milestone]uintptr // the end of the longest scan that has come by
	made    map[standInKey]piece

	sightings map[types.Type]int // of the unknown types
}

type wordSet [pageSize / wordSize / 64]uint64

type standInKey struct {
	original unsafe.Pointer
	elems    *kernel.Memory
}

type milestone struct {
	address uintptr
	memory  *kernel.Memory
}

func (s *Set) walking() *walk {
	if s.walk == nil {
		s.walk = &walk{
			followed: map[uintptr]*wordSet{}, scanned: map[milestone]uintptr{}, made: map[standInKey]piece{},
			sightings: map[types.Type]int{},
		}
	}
	return s.walk
}

// first reports whether the word at an address is met for the first time.
func (w *walk) first(address uintptr) bool {
	if page := address / pageSize; page != w.page {
		if w.page, w.words = page, w.followed[page]; w.words == nil {
			w.words = new(wordSet)
			w.followed[page] = w.words
		}
	}
	word := address % pageSize / wordSize
	bits, bit := &w.words[word/64], uint64(1)<<(word%64)
	seen := *bits&bit != 0
	*bits |= bit
	return !seen
}

// Complete adds all that the roots lead to.
func (s *Set) Complete() error {
	for i := 0; i < len(s.pieces); i++ {
		if p := s.pieces[i]; len(p.memory.Links) > 0 {
			if err := s.scan(i, p.memory, 0, p.size); err != nil {
				return err
			}
		}
	}
	// A switch tests for the types in this order.
	slices.SortStableFunc(s.Unknown.Types, func(a, b types.Type) int {
		return s.walk.sightings[b] - s.walk.sightings[a]
	})
	return nil
}

// scan follows the links of the elements between two offsets of a piece.
func (s *Set) scan(index int, memory *kernel.Memory, from, to int) error {
	w, start, size := s.walking(), s.pieces[index].start, int(memory.Size)
	for at := from; at < to; at += size {
		if address := uintptr(start) + uintptr(at); to-at > stretch*size && address/uintptr(size)%stretch == 0 {
			here := milestone{address, memory}
			done := w.scanned[here]
			w.scanned[here] = max(done, uintptr(start)+uintptr(to))
			if done > address {
				at += int(done-address) - size
				continue
			}
		}
		for i := range memory.Links {
			if err := s.visit(index, &memory.Links[i], at+int(memory.Links[i].Offset)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Set) visit(index int, link *kernel.Link, at int) error {
	if link.Kind == kernel.Inline {
		return s.scan(index, link.To, at, at+int(link.Count*link.To.Size))
	}
	word := unsafe.Add(s.pieces[index].start, at)
	if *(*unsafe.Pointer)(word) == nil || !s.walk.first(uintptr(word)) {
		return nil
	}
	return s.follow(link, word, index, at)
}

// follow adds the piece that a word leads to, if any.
func (s *Set) follow(link *kernel.Link, word unsafe.Pointer, parent, at int) (err error) {
	p := piece{start: *(*unsafe.Pointer)(word), memory: link.To}
	if p.start == nil {
		return nil
	}
	switch link.Kind {
	case kernel.PointerLink:
		p.size = int(link.To.Size)
	case kernel.SliceLink:
		slice := *(*[]struct{})(word)
		if p.size = len(slice) * int(link.To.Size); link.Spare {
			p.size = cap(slice) * int(link.To.Size)
		}
	case kernel.InterfaceLink:
		p = s.boxed(link, word)
	default:
		if p, err = s.standIn(link, word, parent, at); err != nil {
			return fmt.Errorf("%s: %w", s.path(parent, at), err)
		}
	}
	if p.memory != nil {
		p.link = link
		s.add(p, parent, at)
	}
	return nil
}

func (s *Set) boxed(link *kernel.Link, word unsafe.Pointer) piece {
	t, value := s.Host.Unbox(kernel.InterfaceAt(link.Type, word))
	box, known := s.Plan.Boxes[t]
	if known {
		return piece{start: value, size: int(box.Size), memory: box.Memory, tag: box.Tag}
	}
	if s.walk.sightings[t]++; s.walk.sightings[t] == 1 {
		s.Unknown.Types = append(s.Unknown.Types, t)
	}
	return piece{}
}

// header is a *gpu.Array as a kernel sees it.
var header = &kernel.Memory{Size: 2 * wordSize, Grain: wordSize}

// standIn returns the memory that the device has in place of an array or a closure, which it makes once.
func (s *Set) standIn(link *kernel.Link, word unsafe.Pointer, parent, at int) (piece, error) {
	w, key := s.walking(), standInKey{*(*unsafe.Pointer)(word), link.To}
	if p, made := w.made[key]; made {
		return p, nil
	}
	if link.Kind == kernel.FuncLink {
		w.made[key] = s.closure(link, word)
		return w.made[key], nil
	}
	address, n, err := s.Arrays.Array(word, link.To, s.Roots[s.rootOf(parent, at)].Name)
	w.made[key] = piece{start: unsafe.Pointer(&[2]uint64{address, uint64(n)}), size: int(header.Size), memory: header}
	return w.made[key], err
}

func (s *Set) closure(link *kernel.Link, word unsafe.Pointer) piece {
	closure := s.Host.Func(link.Type, word)
	record, known := s.Plan.Closures[closure.Callee()]
	if !known {
		if !slices.ContainsFunc(s.Unknown.Funcs, func(f kernel.FoundFunc) bool {
			return f.Callee == closure.Callee()
		}) {
			s.Unknown.Funcs = append(s.Unknown.Funcs, kernel.FoundFunc{Callee: closure.Callee(), Type: link.Type})
		}
		return piece{}
	}
	// The function value keeps alive what these words point to.
	words := make([]int64, record.Size/wordSize)
	words[0] = record.Number
	start := unsafe.Pointer(&words[0])
	for i, binding := range record.Bindings {
		offset, size := binding[0], int(binding[1])
		copy(bytesAt(start, int(record.Size))[offset:], bytesAt(closure.Bindings[i], size))
	}
	return piece{start: start, size: int(record.Size), memory: record.Memory}
}

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }
