package sim

import (
	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// A function is decoded code, and the shape of the frames that run it.
type function struct {
	id      int
	unit    *unit
	decl    *ptx.Func
	builtin *builtin // instead of code
	code    []instr
	// For a debugger, unless the kernel compiler wrote it.
	body  []statement
	halts []halt

	vectors, predicates int // how many registers of each kind
	constants           []constant
	onEntry             []refresh
	frameBytes          uint64 // of local memory
	frameAlign          uint64

	params, results []passed
	kernelParams    []*variable
	paramBytes      uint64

	callees      []*function
	shared       []*variable
	traits       traits
	addressTaken bool
}

// functionAlign is the distance between the addresses of functions.
const functionAlign = 16

// A constant is a slot that holds the same bits in every lane and frame.
type constant struct {
	slot int
	bits uint64
}

// A refresh fills a slot whose value depends on the thread, the frame or the moment.
type refresh func(w *warp, f *frame)

type traits uint8

const (
	// communicates marks code whose blocks could affect each other, or the order of
	// whose blocks could show.
	communicates traits = 1 << iota
	// warpOrderShows marks code whose results could depend on the order of its warps, even without a race.
	warpOrderShows
	// irregular marks code that orders threads other than by whole blocks and warps.
	irregular
	callsIndirectly
	// narrowAtomics marks code with atomics on global memory whose scope is one block.
	narrowAtomics
)

// An effect is what an instruction does in the lanes of mask, which is not empty.
type effect func(w *warp, f *frame, mask uint32)

// An instr is a decoded instruction. It has an op, or an effect, or changes the flow.
type instr struct {
	op     alu.Op
	effect effect
	guard  int32 // a predicate's index, or unguarded
	negate uint32
	flow   flow
	// joins marks an instruction that other paths of the warp may reach by another way.
	joins bool
	// rank is the order in which the paths of a warp run, so that they meet as early as they can.
	rank int32

	jumps      []jump // one for a branch
	index      int    // the slot that selects among the jumps of a brx
	call       *call
	barrier    *barrierOp
	collective *collective
	wait       *wait
	site       *site
}

const unguarded = -1

type flow uint8

const (
	flowNext flow = iota
	flowBranch
	flowTable
	flowCall
	flowReturn
	flowExit
	flowBarrier
	flowCollective
	flowWait
)

// A jump is an edge of the flow graph.
type jump struct {
	pc   int
	rank int32 // of a path that has just taken it
	back bool  // it closes a loop
}

// maxCallers is how many of the calls that lead to a place a report names.
const maxCallers = 8

// A site says where an instruction came from.
type site struct {
	id      int
	instr   *ptx.Instr
	opcode  string
	pos     ptx.Pos
	place   report.Place
	callers []report.Place // the inlined calls that lead there, innermost first
	// hidden marks run-time support of a Go kernel, which is neither checked nor counted.
	hidden bool
	fromGo bool
	halt   *halt // if it is a note for a debugger
	narrow bool  // an atomic whose scope is one block
	study  *study
	pc     int // in the study's body
}
