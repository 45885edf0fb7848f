// Package frontend translates a Go function, and all that it calls, to IR:
//
//	go/ssa -> (this package) -> ir -> compiler
//
// It does the part that depends only on the source and on the function values of a launch.
package frontend

import (
	"golang.org/x/tools/go/ssa"

	"fmt"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/script/statements"
)

// Mode says how a function is entered.
type Mode uint8

// The modes.
const (
	Launch   Mode = iota // a kernel, as gpu.Launch runs it
	For                  // the body of gpu.For, For2 or For3, launched on a one-dimensional grid
	Device               // a .func for PTX to call, in nvcc's convention
	ForTiles             // the body of gpu.For2 or For3, with an axis of the grid for each index
)

// A Request names a function to compile.
type Request struct {
	Func *ssa.Function
	Mode Mode
	// Call supplies the function values among the arguments and outer variables. Where it is nil,
	// or its Args are, the values that it cannot supply are errors if the kernel calls them.
	Call *kernel.Call
	// ByAddress passes every outer variable as a kernel.Variable. The runtime asks for it when
	// one that the plan takes not to change overlaps host memory that the kernel may write.
	ByAddress bool
	// Findings has what earlier launches met in nested data, and the sizes that they asked of make.
	Findings kernel.Findings
	// Statements, if not nil, asks for the notes that a debugger needs.
	Statements *statements.Table
	// Machine is asked only for a kernel that uses package tiles.
	Machine func() kernel.Machine
	// NoBounds leaves out index checks.
	NoBounds bool
	// NoFMA fuses no multiplication and addition that the source does not ask for.
	NoFMA bool
	// NVIDIAMath calls NVIDIA's __nv_ functions, as Code.Externs, in place of package libdevice.
	NVIDIAMath bool
}

// An AsmParser reads inline assembly for a back end, whose first operands are its results.
// What it returns becomes the Aux of an ir.Asm.
type AsmParser interface {
	ParseAsm(text string, operands []ir.Parameter, results int) (fmt.Stringer, error)
}

// A Translation is a function as IR, with what its launches need from the host.
type Translation struct {
	Plan         kernel.Plan
	Funcs        []*ir.Func // the entry, then those that stay calls
	ParamOffsets []int      // of the entry's parameters
	// Definitions has the definition that was compiled in for each function that is called.
	Definitions map[*ssa.Function]*ssa.Function
	SharedVars  map[*ir.Var]kernel.SharedVar
	// UsesMethodSets says that the code depends on which methods some types have.
	UsesMethodSets bool
	Makes          Makes
	Template       kernel.Code // what all variants have in common
}
