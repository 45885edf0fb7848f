package report

import "github.com/gpurepl/gpurepl/internal/kernel/status"

// A Debugger watches a launch. The launch waits while a method runs, and ends if that returns an error.
type Debugger interface {
	// Reached is told that some lanes are about to run a statement: one that a note marks, or
	// in PTX without notes a new line.
	Reached(w Warp, lanes uint32, at *Statement) error
	// Found is told of a problem as soon as a lane has caused it. After a final one the launch ends.
	Found(w Warp, lane int, problem *Report, final bool) error
	// Faulted is told that a thread of a Go kernel is about to end with a fault.
	Faulted(w Warp, lane int, fault status.Fault) error
	// Running is called now and then, wherever the lanes are.
	Running(w Warp, lanes uint32) error
	// Followed returns the thread that is stepping, if one is. Where their order cannot show in the results,
	// the other warps of its block run only while it waits.
	Followed() (block uint64, thread int, ok bool)
	// Ended is the last call. It is given what names the launch's threads.
	Ended(name func(block uint64, thread int) string)
}

// A Statement is where a thread can stop. Its address identifies it.
type Statement struct {
	Note  int // the number that the kernel compiler gave it, or NoNote
	Place Place
	Func  string // in the PTX
	Text  string // the instruction, if it has NoNote
}

// NoNote is the Note of a line of PTX.
const NoNote = -2

// A Warp is the view that a Debugger has of one, and through it of the launch. It is valid during a call.
type Warp interface {
	// Number returns that of its block, and that of its first thread in the block.
	Number() (block uint64, thread int)
	Shape() (grid, block [3]int)
	// Live returns the lanes that have not ended.
	Live() uint32
	// Together returns the lanes that are at the same instruction as one that has not ended.
	Together(lane int) uint32
	// Calls returns a lane's statement in each function that it is in, innermost first.
	Calls(lane int) []*Statement
	// Operand returns an operand of the note at which a lane last was.
	Operand(lane, index int) uint64
	// Register returns a register of hand-written PTX, and its type, or "" if the lane sees none of that name.
	Register(lane int, name string) (bits uint64, typ string)
	// Registers lists those that the lane has written.
	Registers(lane int) []string
	// Read returns up to 8 bytes from a generic address, if memory is there.
	Read(lane int, addr uint64, size int) (bits uint64, ok bool)
	// Other returns the warp that has a thread, if its block is running.
	Other(block uint64, thread int) (w Warp, ended bool)
	// Name returns what reports call a thread.
	Name(block uint64, thread int) string
}
