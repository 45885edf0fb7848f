package kernel

import (
	"go/token"
	"go/types"
	"slices"
)

// A Shape is the size of a launch, in X, Y, Z order.
type Shape struct {
	Grid, Block [3]int
	SharedBytes int // of dynamic shared memory
}

// Code is one compiled variant of a kernel. It never changes, so its address can key a cache.
type Code struct {
	PTX   string
	Entry string // the name of the .entry or .func
	// Faults and Prints are indexed by the site numbers that the code writes.
	Faults []FaultSite
	Prints []PrintSite
	Notes  []*Note // only for a debugger
	// Checks lists the fault sites that the passes could not remove.
	Checks []int
	// Strings holds the constant strings. A string in a record is an offset into it and a length.
	Strings string
	Shared  []SharedVar
	// StackBytes is the stack that each thread needs, where recursion hides it from the driver.
	StackBytes int
	// SyncsGrid says that its blocks wait for each other, so that all must be resident at once.
	SyncsGrid bool
	Tiling    *Tiling // nil unless it uses package tiles
	// Externs names the PTX functions that the code calls and a link must supply.
	Externs []string
}

// HasOutput reports whether the code prints, panics aside.
func (c *Code) HasOutput() bool {
	return slices.ContainsFunc(c.Prints, func(site PrintSite) bool { return site.Kind == Output })
}

// A SharedVar is one gpu.Shared variable.
type SharedVar struct {
	Symbol string // in the PTX
	Name   string // in the source
	Type   types.Type
	Pos    token.Position
}

// A PrintKind says what a record in a launch's output is for.
type PrintKind uint8

// The kinds. A thread writes what the interfaces among its operands hold before the record that has them.
const (
	Output     PrintKind = iota // a call of fmt.Print, Printf or Println
	PanicValue                  // a panic with a value
	Held                        // the value in an interface of a later record
	HeldTarget                  // likewise, but the interface holds a pointer to this
)

// A PrintSite is a place that writes a record.
type PrintSite struct {
	Kind PrintKind
	Func string // the function of package fmt that formats the operands
	// HostPointers says that an operand is a pointer, to the copy of something that the host has.
	HostPointers bool
	Args         []PrintArg // if it has a format, that is the first
	Size         int        // of the whole record, a multiple of 8
}

// A PrintArg is one operand within a print record. It is laid out as Go lays out Type, except that a string is
// an offset into Code.Strings and a length, 8 bytes each, and that an interface is left blank.
// What a nil interface holds has the type of nil.
type PrintArg struct {
	Type   types.Type
	Offset int
}
