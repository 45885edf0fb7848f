package kernel

import (
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// Host memory that holds pointers goes to the device with the same layout. The compiler says which
// words of it the kernel may follow, and the runtime copies what they lead to and rewrites them:
//
//	pointer, slice  the device address of the copy; the capacity is the length unless the Link has Spare
//	*gpu.Array      the address of a header: the address of the elements, and their number
//	interface       the tag of the dynamic type, or 0, and the address of the value
//	function        the address of a closure: the function's number, and then its bindings
//
// All other words keep the host's bits, and mean nothing to the kernel.

// A Memory describes the elements of some host memory.
type Memory struct {
	Type types.Type // nil for a closure
	Size int64
	// Grain is the size of the smallest number in an element. No store changes less.
	Grain   int64
	Written bool
	Links   []Link
}

// LinkKind says what a Link holds.
type LinkKind uint8

// The kinds of Link.
const (
	PointerLink   LinkKind = iota
	SliceLink              //
	ArrayLink              // a *gpu.Array; To describes its elements
	InterfaceLink          // leads to one of Plan.Boxes
	FuncLink               // leads to one of Plan.Closures
	Inline                 // no pointer, but Count elements of To that hold some
)

// A Link is a part of an element that the kernel may follow.
type Link struct {
	Kind   LinkKind
	Offset int64
	Type   types.Type
	To     *Memory
	Header *Memory // stands for the headers of an ArrayLink
	Count  int64
	Spare  bool // the slice's capacity travels
}

// NestedFacts are what the other parameters cannot show of a launch with nested data.
type NestedFacts uint64

// The facts.
const (
	Apart        NestedFacts = 1 << iota // nothing that the kernel writes overlaps memory of another kind
	BoxesAligned                         // the value of each interface lies at a multiple of BoxAlign
)

// BoxAlign is the alignment that the widest loads need.
const BoxAlign = 16

// A Box is how the values of one dynamic type lie behind interfaces.
type Box struct {
	Tag int64
	*Memory
}

// A Record is how the closures of one function lie in device memory.
type Record struct {
	Number int64
	*Memory
	Bindings [][2]int64 // the offset and the size of each
}

// A Callee is the function of a Closure.
type Callee struct {
	Func          *ssa.Function
	Compiled, Why string
}

// Callee returns c without its bindings.
func (c Closure) Callee() Callee { return Callee{c.Func, c.Compiled, c.Why} }

// A FoundFunc is a function, and the type of the value in which it was found.
type FoundFunc struct {
	Callee
	Type types.Type
}

// Findings are what launches have met that no guard can describe, and that code must be compiled for.
type Findings struct {
	Types     []types.Type        // in the interfaces of nested data
	Funcs     []FoundFunc         // in its function values
	MakeSizes map[FaultSite]int64 // the elements that each call of make needs
}

// Empty reports whether there are no findings.
func (f Findings) Empty() bool { return len(f.Types)+len(f.Funcs)+len(f.MakeSizes) == 0 }

// With returns the findings of both.
func (f Findings) With(more Findings) Findings {
	sizes := map[FaultSite]int64{}
	maps.Copy(sizes, f.MakeSizes)
	maps.Copy(sizes, more.MakeSizes)
	return Findings{slices.Concat(f.Types, more.Types), slices.Concat(f.Funcs, more.Funcs), sizes}
}
