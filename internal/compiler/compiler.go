// Package compiler turns a Go function into kernels:
//
//	go/ssa -> frontend -> ir -> opt -> a Backend, such as ptxgen
//
// Analyze does the part that depends only on the source and on the function values of a launch.
// The Unit that it returns then yields Code for each launch, from a small cache of variants.
package compiler

import (
	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// A Target says what kind of PTX to make.
type Target struct {
	SM int // the compute capability, such as 90
	// Faithful keeps every shared and global access and every barrier as the source has it,
	// for the simulator's checkers and its profile.
	Faithful bool
	// NoPasses runs only the passes that code generation needs, for differential tests.
	NoPasses bool
	// Annotate puts the Go lines into the PTX as comments.
	Annotate bool
}

// A Backend writes optimized IR as the text that a device's driver loads.
type Backend interface {
	frontend.AsmParser
	// Generate returns the module for an entry and all that it calls.
	Generate(entry *ir.Func, options Options) Output
}

// Options say what to generate.
type Options struct {
	SM       int
	Device   bool   // the entry is a .func for PTX to call, not a kernel
	Block    [3]int // the only block size that will be launched, or zeros
	Annotate bool   // quote the Go lines in comments
	Callers  bool   // tell the inlined calls that lead to each barrier and warp operation
	Notes    bool   // a debugger is to stop at faults
	// Bodies has the finished form of each function that a Call names. The others are external.
	Bodies map[*ir.Func]*ir.Func
}

// Output is a generated module and what is in it.
type Output struct {
	Text      string
	Entry     string
	Externs   []string
	Shared    []Symbol
	SyncsGrid bool  // it has a barrier for the whole launch
	Checks    []int // the sites of the checks, sorted
}

// A Symbol is the name that a variable has in the text.
type Symbol struct {
	Var  *ir.Var
	Name string
}
