// Package table lists the CUDA driver's functions, types and constants. It is the one source of
//
//	table -> gen -+-> driver.Driver and its constants
//	              +-> libcuda's calls
//	              +-> the worker's wire format
//	              +-> package cu
//
// and a test compares it with NVIDIA's headers. Only the generator and tests import it.
package table

import "strings"

// A Trait is something that the generator must know about a function.
type Trait uint

// The traits.
const (
	// InContext marks a function that works in the current context. Its method takes that
	// context as a first argument.
	InContext Trait = 1 << iota
	// Blocks marks a function that may wait for the device.
	Blocks
	// Queues marks a function that only adds work to a stream.
	Queues
	// Revokes marks a function after which a call that once succeeded may fail.
	Revokes
	// Destroys marks a function that ends the life of its first argument.
	Destroys
	// OwnNative marks a function whose libcuda method is written by hand.
	OwnNative
	// OwnPublic marks a function whose form in package cu is written by hand.
	OwnPublic
	// OwnWire marks a function that the worker does not pass on as it is.
	OwnWire
	// Stack marks a function of the stack of current contexts. A goroutine has no thread of its
	// own, so package cu keeps that stack and Driver has no such method.
	Stack
)

// A Function is one entry point of the driver.
type Function struct {
	Name string // without "cu"
	// Suffix and Version identify the symbol that is bound: the first completes its name, the
	// second is the CUDA release that introduced it, as cudaTypedefs.h writes it.
	Suffix  string
	Version int
	Traits  Trait
	// Params lists "name type" in C's order, with "out" before the out-parameters.
	// A type is an Enum, a Handle or a key of Scalars.
	Params string
	// C gives the C parameter types where they do not follow from Params.
	C   string
	Doc string // completes the name
}

// A Handle is a type that names one of the driver's objects.
type Handle struct {
	Name, Underlying, C, Doc string
	Object                   bool // the driver dereferences it
}

// Handles lists the handle types.
var Handles = []Handle{
	{"Device", "int32", "CUdevice", "a GPU, as DeviceGet returns it", false},
	{"DevicePtr", "uint64", "CUdeviceptr", "an address in device memory", false},
	{"Context", "uintptr", "CUcontext", "the owner of memory, modules, streams and events on one device", true},
	{"Module", "uintptr", "CUmodule", "loaded device code", true},
	{"Function", "uintptr", "CUfunction", "a kernel of a module", true},
	{"Stream", "uintptr", "CUstream", "a queue of device work. Zero is the default stream", true},
	{"Event", "uintptr", "CUevent", "a marker in a stream", true},
	{"Graph", "uintptr", "CUgraph", "a description of work and of what must precede what", true},
	{"GraphNode", "uintptr", "CUgraphNode", "a launch, a fill or a copy in a graph", true},
	{"GraphExec", "uintptr", "CUgraphExec", "a graph that is ready to be launched", true},
	{"LinkState", "uintptr", "CUlinkState", "a link in progress", true},
	{"IpcMemHandle", "[64]byte", "CUipcMemHandle", "the name of an allocation for another process", false},
	{"TensorMap", "[128]byte", "CUtensorMap", "a tensor and the box in which kernels copy it", false},
}

// A Scalar is a type of the table that has no declaration of its own.
type Scalar struct {
	Go string
	C  string
}

// Scalars maps the table's other types to Go and C.
var Scalars = map[string]Scalar{
	"int":     {"int", "int"},
	"uint":    {"int", "unsigned int"},
	"size":    {"int", "size_t"},
	"bool":    {"bool", "int"},
	"uint8":   {"uint8", "unsigned char"},
	"uint16":  {"uint16", "unsigned short"},
	"uint32":  {"uint32", "unsigned int"},
	"uint64":  {"uint64", ""},
	"float32": {"float32", "float"},
	"string":  {"string", "const char *"},
	"dims":    {"[3]int", ""},
	"ints":    {"[]int", ""},
	"data":    {"[]byte", ""}, // the callee keeps nothing of it
	"host":    {"[]byte", ""}, // host memory whose address matters
	"nodes":   {"[]GraphNode", ""},
	"options": {"JITOptions", ""},
	"log":     {"JITLog", ""},
}

// A Param is one parameter or result.
type Param struct {
	Name, Type string
	Out        bool
}

// Has reports whether f has any of the traits.
func (f Function) Has(t Trait) bool { return f.Traits&t != 0 }

// Symbol returns the name of f in the library.
func (f Function) Symbol() string { return "cu" + f.Name + f.Suffix }

// List parses f.Params.
func (f Function) List() []Param {
	var list []Param
	for text := range strings.SplitSeq(f.Params, ",") {
		if w := strings.Fields(text); len(w) > 0 {
			list = append(list, Param{w[len(w)-2], w[len(w)-1], w[0] == "out"})
		}
	}
	return list
}

// CParams returns the C types of f's parameters, separated by commas.
func (f Function) CParams() string {
	if f.C != "" {
		return f.C
	}
	var types []string
	for _, p := range f.List() {
		c := p.C()
		if p.Out {
			c += " *"
		}
		types = append(types, c)
	}
	return strings.Join(types, ", ")
}

// C returns the C type of p's value.
func (p Param) C() string {
	for _, h := range Handles {
		if h.Name == p.Type {
			return h.C
		}
	}
	for _, e := range Enums {
		if e.Name == p.Type {
			return e.C
		}
	}
	return Scalars[p.Type].C
}

// Go returns the Go type of p, with a prefix if package driver declares it.
func (p Param) Go(prefix string) string {
	name := p.Type
	if s, ok := Scalars[name]; ok {
		name = s.Go
	}
	if elem := strings.TrimPrefix(name, "[]"); elem[0] >= 'A' && elem[0] <= 'Z' {
		return strings.TrimSuffix(name, elem) + prefix + elem
	}
	return name
}

// Object reports whether p is a handle that the driver dereferences.
func (p Param) Object() bool {
	for _, h := range Handles {
		if h.Name == p.Type {
			return h.Object
		}
	}
	return false
}
