// Package hostcopy takes the host memory of one launch to the device, and brings back what the kernel changed:
//
//	kernel.Plan (says what to follow) -> Set (finds the memory) -> Upload -> the kernel -> Download
//
// What overlaps on the host overlaps on the device. That alone keeps sharing, cycles, pointers into
// the middle of things and their equality, so nothing has to know what an object is.
package hostcopy

import (
	"go/types"
	"iter"
	"slices"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/kernel"
)

// Nowhere is the device address of what has no bytes. It is not nil, and no memory lies there.
const Nowhere = 256

// A Set is the host memory of a launch. Its zero value is empty, and suffices for memory without links.
type Set struct {
	Host   kernel.Host
	Plan   *kernel.Plan
	Arrays Arrays

	// Unknown has what was found that the plan has no code for. Such a set cannot be uploaded.
	Unknown kernel.Findings

	Roots   []Root
	pieces  []piece
	parcels []parcel
	walk    *walk // once there are links
}

// Arrays hears of each device array in nested data.
type Arrays interface {
	// Array returns the device address and the length of the *gpu.Array at p.
	Array(p unsafe.Pointer, elems *kernel.Memory, name string) (address uint64, n int, err error)
}

// A Root is memory whose address is a parameter.
type Root struct {
	Name   string
	Param  int // the offset among the parameters
	Memory *kernel.Memory
	Start  unsafe.Pointer
	Len    int    // in elements
	Single bool   // it is one variable, not a slice
	Device uint64 // after Upload
}

// A piece is memory that one pointer leads to. There is one for each pointer, whatever they share.
type piece struct {
	start  unsafe.Pointer
	size   int
	memory *kernel.Memory
	link   *kernel.Link // describes the pointer; nil for most roots
	parent int          // the piece that holds the pointer, or isRoot
	at     int          // its offset there, or the index among the roots
	root   int          // the index of the one that leads here
	tag    int64        // of a value in an interface

	device uint64
	parcel int
}

const isRoot = -1

func (p *piece) address() uintptr { return uintptr(p.start) }
func (p *piece) end() uintptr     { return p.address() + uintptr(p.size) }

// Reset empties the set.
func (s *Set) Reset() {
	if len(s.Roots)+len(s.pieces)+len(s.parcels) == 0 && s.walk == nil { // as after most launches
		s.Host, s.Plan, s.Arrays = nil, nil, nil
		return
	}
	const kept = 64 // what a large graph needed is not held on to
	for _, p := range s.parcels {
		buffers.put(p.image)
	}
	*s = Set{Roots: emptied(s.Roots, kept), pieces: emptied(s.pieces, kept), parcels: emptied(s.parcels, kept)}
}

func emptied[T any](list []T, kept int) []T {
	if cap(list) > kept {
		return nil
	}
	clear(list)
	return list[:0]
}

// Add adds a root, unless it starts at nil.
func (s *Set) Add(root Root) {
	if root.Start != nil {
		size := root.Len * int(root.Memory.Size)
		s.add(piece{start: root.Start, size: size, memory: root.Memory}, isRoot, len(s.Roots))
		s.Roots = append(s.Roots, root)
	}
}

func (s *Set) add(p piece, parent, at int) {
	p.parent, p.at, p.root = parent, at, s.rootOf(parent, at)
	if len(s.pieces) == cap(s.pieces) {
		s.pieces = slices.Grow(s.pieces, len(s.pieces)) // append would copy a large list five times over
	}
	s.pieces = append(s.pieces, p)
}

func (s *Set) rootOf(parent, at int) int {
	if parent == isRoot {
		return at
	}
	return s.pieces[parent].root
}

// AddLinked adds what the word at p leads to, for the parameter at an offset.
func (s *Set) AddLinked(name string, param int, link *kernel.Link, p unsafe.Pointer) error {
	before := len(s.pieces)
	s.Roots = append(s.Roots, Root{Name: name, Param: param, Len: 1, Single: true})
	err := s.follow(link, p, isRoot, len(s.Roots)-1)
	if len(s.pieces) == before {
		s.Roots = s.Roots[:len(s.Roots)-1]
	} else {
		s.Roots[len(s.Roots)-1].Memory = s.pieces[before].memory
	}
	return err
}

// Pieces returns the host memory of one kind, as each pointer or slice leads to it.
func (s *Set) Pieces(memory *kernel.Memory) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := range s.pieces {
			p := &s.pieces[i]
			if (p.memory == memory || p.link != nil && p.link.Header == memory) && !yield(bytesAt(p.start, p.size)) {
				return
			}
		}
	}
}

// Writes reports whether the kernel may write any of the bytes at p, which may be nil.
func (s *Set) Writes(p unsafe.Pointer, size int64) bool {
	for i := range s.pieces {
		if in := &s.pieces[i]; in.memory.Written && uintptr(p) < in.end() && in.address() < uintptr(p)+uintptr(size) {
			return true
		}
	}
	return false
}

// Written reports whether the kernel may write any of the set.
func (s *Set) Written() bool {
	return slices.ContainsFunc(s.pieces, func(p piece) bool { return p.memory.Written })
}

// Plain returns the description of written elements of a type that holds no pointers.
func Plain(elem types.Type, size int) *kernel.Memory {
	grain := int64(1)
	if basic, ok := elem.Underlying().(*types.Basic); ok && basic.Info()&types.IsComplex == 0 {
		grain = int64(size)
	}
	return &kernel.Memory{Type: elem, Size: int64(size), Grain: grain, Written: true}
}
