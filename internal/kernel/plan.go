package kernel

import (
	"go/types"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/kernel/tensor"
)

// A Call holds the host values of one launch.
type Call struct {
	Host Host
	// Func is the address of the launched function value. It is nil for a function that is
	// known only by its source, which has no bindings.
	Func unsafe.Pointer
	// Args holds the address of each argument, already converted to its parameter's type.
	// For a slice parameter the runtime may instead hold a device array of its own.
	// For a parameter of any interface type it holds an any.
	Args []unsafe.Pointer
	// Machine says where the launch runs. It is nil where there is no launch.
	Machine func() Machine
}

// PlaceKind says how a Place is found from its parent.
type PlaceKind uint8

// The kinds of Place.
const (
	Launched PlaceKind = iota // the launched function value
	Arg                       // argument number Index
	Global                    // the package-level variable Var
	Field                     // Index bytes into the parent
	Deref                     // where the pointer at the parent points
	Binding                   // binding number Index of the function value at the parent
	Boxed                     // the value in the interface at the parent
)

// A Place is a way to find a value in host memory, followed anew at each launch.
type Place struct {
	Kind   PlaceKind
	Parent *Place
	Index  int
	Var    *ssa.Global
	Type   types.Type
	Name   string // as the user would write it, such as "sim.pos"
}

// Addr returns the address of the place in this call, or nil if a nil pointer is in the way.
// The plan's guards must hold.
func (p *Place) Addr(c *Call) unsafe.Pointer {
	switch p.Kind {
	case Launched:
		return c.Func
	case Arg:
		return c.Args[p.Index]
	case Global:
		return c.Host.Global(p.Var)
	}
	parent := p.Parent.Addr(c)
	switch {
	case parent == nil:
		return nil
	case p.Kind == Field:
		return unsafe.Add(parent, p.Index)
	case p.Kind == Deref:
		return *(*unsafe.Pointer)(parent)
	case p.Kind == Boxed:
		_, value := p.Parent.Unbox(c)
		return value
	default:
		return c.Host.Func(p.Parent.Type, parent).Bindings[p.Index]
	}
}

// Closure returns the function value at the place, which is nil behind a nil pointer.
func (p *Place) Closure(c *Call) Closure {
	if address := p.Addr(c); address != nil {
		return c.Host.Func(p.Type, address)
	}
	return Closure{}
}

// Unbox returns the dynamic type of the interface at the place, and the address of its value.
// Both are nil for a nil interface, and behind a nil pointer.
func (p *Place) Unbox(c *Call) (types.Type, unsafe.Pointer) {
	switch address := p.Addr(c); {
	case address == nil:
		return nil, nil
	case p.Kind == Arg:
		return c.Host.Unbox(*(*any)(address))
	default:
		return c.Host.Unbox(InterfaceAt(p.Type, address))
	}
}

// TensorLayout returns the layout at the place, which is the zero one behind a nil pointer.
func (p *Place) TensorLayout(c *Call) *tensor.Layout {
	if address := p.Addr(c); address != nil {
		return (*tensor.Layout)(address)
	}
	return new(tensor.Layout)
}

// InputKind says how an Input reaches the device.
type InputKind uint8

// The kinds of Input.
const (
	// Value copies the Size bytes at the place into the parameters.
	Value InputKind = iota
	// Slice is a host slice with elements of Size bytes or, where the place is an Arg, possibly a
	// device array. It takes a device address and a length, 8 bytes each.
	Slice
	// Array is a *gpu.Array with elements of Size bytes. It is passed like a Slice, nil as zeros.
	Array
	// Pointer is a host pointer to Size bytes, or nil. It takes a device address.
	Pointer
	// Variable copies the Size bytes at the place to device memory. It takes their device address.
	Variable
	// Linked is the *gpu.Array or the function value that Link describes. It takes the device address
	// that would stand for it in nested data.
	Linked
	// Facts is the NestedFacts of a launch that has nested data. It has no place.
	Facts
	// Count is how many indices gpu.For has on an Axis of the grid, in 8 bytes. It has no place.
	Count
	// Status is the device address of the launch's status record. It has no place.
	Status
)

// An Input is one parameter of a compiled kernel, or more for a Slice or an Array.
type Input struct {
	Kind    InputKind
	Place   *Place
	Offset  int        // in the parameter buffer
	Size    int64      // see InputKind
	Elem    types.Type // what the device address points to; nil for Value, Count and Status
	Written bool       // the kernel may store through the device address
	Axis    int        // of a Count
	Spare   bool       // a Slice takes its capacity too, and so much memory travels
	Memory  *Memory    // of a Slice, a Pointer or a Variable
	Link    *Link      // of a Linked
}

// GuardKind says what a Guard asks of its place.
type GuardKind uint8

// The kinds of Guard.
const (
	SameFunc     GuardKind = iota // the Closure there has this Func and this Compiled name
	SameType                      // the interface there holds a value of this Type, or is nil like it
	SameVariable                  // it has the address of Other
	SameForm                      // the tensor's layout there has this Form
)

// A Guard is something about the host's values that was compiled in.
// A plan serves only the calls in which its guards hold.
type Guard struct {
	Kind     GuardKind
	Place    *Place
	Func     *ssa.Function
	Compiled string
	Type     types.Type
	Form     int
	Other    *Place
}

// Holds reports whether the guard holds in this call. The guards before it must.
func (g *Guard) Holds(c *Call) bool {
	switch g.Kind {
	case SameType:
		t, _ := g.Place.Unbox(c)
		return t == g.Type
	case SameForm:
		return g.Place.TensorLayout(c).Form() == g.Form
	case SameVariable:
		return g.Place.Addr(c) == g.Other.Addr(c)
	}
	found := g.Place.Closure(c)
	return found.Func == g.Func && found.Compiled == g.Compiled
}

// A Plan says what a kernel needs from the host.
type Plan struct {
	Name   string  // the kernel's name in messages, such as "saxpy" or "main.func1"
	Guards []Guard // a guard's place depends only on the guards before it
	Inputs []Input
	// ParamBytes is the size of the parameter buffer, which is laid out as the driver expects
	// it in CU_LAUNCH_PARAM_BUFFER_POINTER.
	ParamBytes int
	Prints     bool // the kernel needs an output buffer
	// Boxes and Closures have what the code can find in the interfaces and function values of nested data.
	Boxes    map[types.Type]Box
	Closures map[Callee]Record
}
