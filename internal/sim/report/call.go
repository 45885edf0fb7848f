// Package report holds what goes into the simulator to name things, and what
// comes out of it: the checkers' reports, profiles and access traces.
//
//	gpu -> Call -> driver -> simulator -> Result -> gpu, labs, stderr
//
// All of it is plain data, with a printed form.
package report

import (
	"fmt"
	"strings"
)

// A Call describes a launch or a copy in the user's terms. Every field is optional.
type Call struct {
	Name   string  // the kernel's Go name, or the operation: "ToHost"
	Pos    string  // where the script made the call: "main.go:20:2"
	Arrays []Array // the device memory that it was given
	Shared []Shared
	// Indexed says that each thread runs one index of a parallel loop, by which
	// reports should name it.
	Indexed bool

	Profile bool // collect Result.Profile
	Writers bool // collect Result.Writers for Arrays
	Trace   int  // keep this many accesses at most in Result.Trace
	// Budget is the number of warp instructions after which the launch fails
	// with the kind OverBudget. Zero is no limit.
	Budget   int64
	Debugger Debugger

	Schedule Schedule
	// Strict makes the profile count what the source costs, however it is spelled. An atomic is also
	// the read and the write that it makes. A read is free if it is only printed, is from one of the
	// Tables, or repeats one of the thread's last RecentReads since a barrier.
	// Reading a register that nothing has set ends the launch, and a shuffle from a lane that takes no part gives NaN.
	Strict bool
	Tables []Array
	// Known has the names that host code has for memory. They are the ones for a race between two calls.
	Known []Array
}

// A Schedule is one of the orders in which a GPU may run the threads of a launch.
type Schedule uint8

const (
	InOrder     Schedule = iota
	Reversed             // blocks, warps and the lanes of an atomic go from the last to the first
	Interleaved          // several blocks run at once, and a warp gives way after each atomic read
)

// RecentReads is how many values a compiler is trusted to keep in registers.
const RecentReads = 8

// An Array names a range of device memory.
type Array struct {
	Name     string
	Addr     uint64
	Len      int // in elements
	ElemSize int
	Part     Part
	Single   bool // a variable, which takes no index
	ReadOnly bool // the launch cannot write through it
}

// Holds reports whether an address lies in the array.
func (a Array) Holds(addr uint64) bool { return addr-a.Addr < uint64(a.Len*a.ElemSize) }

// Shared names a variable in shared memory.
type Shared struct {
	Symbol   string // its name in the PTX
	Name     string
	Dims     []int // outermost first; none for a scalar, and 0 for dynamic shared memory
	ElemSize int
	Part     Part
}

// A Part names what lies at an offset of an element: ".pos[2]". Nil names nothing.
type Part func(offset int) string

// A Result is what the simulator learned from one launch or copy.
type Result struct {
	Reports []Report // those after which the program goes on
	Profile *Profile
	Trace   *Trace
	Writers []Writers
	// These come with a Profile.
	ThinBarriers []ThinBarrier
	EmptyShuffle *Party // the first from a lane that took no part, which is harmless if its result is not used
}

// A ThinBarrier is one that opened for only some threads of a block, since the others had ended.
type ThinBarrier struct {
	Places         []Place // of the barrier, then of the inlined calls that lead to it
	Block, Threads int
}

// Unnamed is the file of PTX that was loaded without a name.
const Unnamed = "ptx"

// A Place is a line of the source that .loc names, or else of the PTX.
type Place struct {
	File      string
	Line, Col int // Col is 0 if unknown
}

func (p Place) String() string {
	if p.Col == 0 {
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col)
}

// Writers tells who last stored to each element of an array during a launch.
type Writers struct {
	Array string
	// Threads has, for each element up to MaxWriters, its writer's block number
	// times the block's size plus its number in the block, or -1.
	Threads []int
	Places  []Place // where it stored
}

// MaxWriters is the number of an array's elements that Writers covers.
const MaxWriters = 1 << 20

// A Trace lists the first accesses of a launch to shared and global memory.
type Trace struct {
	Accesses []TracedAccess
	Dropped  int64 // accesses beyond the limit
}

// A TracedAccess is one thread's access to one element.
type TracedAccess struct {
	Block, Thread int // numbers, with X fastest
	Interval      int // how many barriers the thread had passed
	Variable      string
	Shared        bool
	Index         int // of the element, counted through all dimensions
	Write, Atomic bool
	Race          bool // it takes part in a data race
	Place         Place
	Free          bool // Call.Strict does not count it
	Request       int  // the same for the lanes of one instruction of a warp
	Addr          uint64
	Bytes         int
}

// Coordinates prints a thread's or block's index, leaving out the axes on which
// dim, the size of its block or grid, is 1.
func Coordinates(index, dim [3]int) string {
	axes := 3
	for axes > 1 && dim[axes-1] == 1 {
		axes--
	}
	if axes == 1 {
		return fmt.Sprint(index[0])
	}
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(index[:axes]), "[]"), " ", ",") + ")"
}
