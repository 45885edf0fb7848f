// Package frame describes the frames of native code, which the compiler lays out and package host walks.
package frame

import (
	"go/token"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// A Size is the room that one call takes in the two arrays of abi.Enter, in bytes.
type Size struct{ Words, Pointers uintptr }

// Plus returns the room for both.
func (s Size) Plus(other Size) Size { return Size{s.Words + other.Words, s.Pointers + other.Pointers} }

// Code is one compiled unit.
type Code struct {
	*abi.Executable
	Room  Size             // that it needs to run
	Pure  bool             // it is worth giving to abi.TryPure
	Keeps []unsafe.Pointer // all that the code has the address of
}

// A Source is a place in a function, with the calls that were inlined on the way to it.
type Source struct {
	Function    *ssa.Function
	Pos         token.Pos
	Instruction ssa.Instruction
	Hidden      bool // from stacks
	Caller      *Source
}

// A Site is a call in native code. Its address lies in the eight bytes before the return address.
type Site struct {
	*Layout
	Source *Source // nil in an adapter
	Step   int     // the call's number among the unit's instructions
}

// A Layout is the frame of one unit.
type Layout struct {
	Size
	Tenancies []Tenancy
	Defers    *Defers // nil if it keeps none
}

// A Tenancy says that a slot for pointers is needed from one step to another.
type Tenancy struct{ Slot, From, To int }

// SiteBefore returns the Site of a return address.
//
//go:nocheckptr
func SiteBefore(returnAddress unsafe.Pointer) *Site {
	return *(**Site)(unsafe.Add(returnAddress, -8))
}

// Visible yields the calls that a stack shows for the site, innermost first.
func (s *Site) Visible(yield func(*Source) bool) {
	for source := s.Source; source != nil; source = source.Caller {
		if !source.Hidden && !yield(source) {
			return
		}
	}
}

// ClearDead drops the pointers that the frame will not use after the call.
func (s *Site) ClearDead(pointers []unsafe.Pointer) {
	needed := make([]bool, len(pointers))
	for _, t := range s.Tenancies {
		if t.From <= s.Step && s.Step < t.To {
			needed[t.Slot] = true
		}
	}
	for i := range pointers {
		if !needed[i] {
			pointers[i] = nil
		}
	}
}
