package hostcopy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// maxSteps is how many of the last steps of a long path a name has.
const maxSteps = 8

// path returns an expression for the word at an offset of a piece, or for a root.
func (s *Set) path(parent, at int) string {
	var steps []string
	for parent != isRoot && len(steps) < maxSteps {
		p := &s.pieces[parent]
		steps = append(steps, s.step(p, at))
		parent, at = p.parent, p.at
	}
	if parent != isRoot {
		steps = append(steps, "…")
	}
	slices.Reverse(steps)
	return s.Roots[s.rootOf(parent, at)].Name + strings.Join(steps, "")
}

// step returns the index and the selectors that lead to an offset of a piece.
func (s *Set) step(p *piece, at int) string {
	t, size := p.memory.Type, int(max(p.memory.Size, 1))
	switch {
	case t == nil:
		return ""
	case p.link == nil && !s.Roots[p.at].Single, p.link != nil && p.link.Kind == kernel.SliceLink:
		return fmt.Sprintf("[%d]%s", at/size, value.PartAt(t, at%size))
	case p.tag != 0:
		return fmt.Sprintf(".(%s)%s", value.Name(t), value.PartAt(t, at))
	}
	return value.PartAt(t, at)
}

// Nested returns the device memory of all that only links lead to, and a function that names a byte of it.
// The function stays valid after Reset, and keeps none of that memory alive, nor the arrays in it.
func (s *Set) Nested() (device uint64, size int, name func(offset int) string) {
	i := slices.IndexFunc(s.parcels, func(p parcel) bool { return p.nested })
	if i < 0 {
		return 0, 0, nil
	}
	device, kept := s.parcels[i].device, Set{Roots: slices.Clone(s.Roots), pieces: slices.Clone(s.pieces)}
	for i := range kept.Roots {
		kept.Roots[i].Start = nil
	}
	for i := range kept.pieces {
		kept.pieces[i].start = nil
	}
	return device, len(s.parcels[i].image), func(offset int) string {
		for i, p := range kept.pieces {
			if at := device + uint64(offset) - p.device; at < uint64(p.size) {
				return kept.path(i, int(at))
			}
		}
		return "nested data"
	}
}
