package gpu

import "github.com/gpurepl/gpurepl/internal/sim/report"

// StartProfiler tells a profiler that is attached to the process, such as Nsight, to start collecting.
func StartProfiler() { process.rt.StartProfiler() }

// StopProfiler waits for the current device and tells such a profiler to stop.
func StopProfiler() { process.rt.StopProfiler() }

// A ProfileResult is what the simulator counted while a function ran.
type ProfileResult struct {
	Kernels []KernelProfile // one for each place that launched a kernel
	Work    []Work          // the first 1,000 launches and copies, in order
	text    string
	html    string
}

// String returns the tables that gpurepl run --profile prints.
func (p *ProfileResult) String() string { return p.text }

// HTML returns the profile's tables as a notebook shows them.
func (p *ProfileResult) HTML() string { return p.html }

// A KernelProfile sums the launches of one kernel from one place.
type KernelProfile struct {
	Kernel   string
	Pos      string // of the launch
	Launches int
	Total    Counts
	Lines    []LineProfile

	// Occupancy is the share of a multiprocessor's warps that the blocks can fill, from 0 to 1, registers aside.
	// OccupancyLimit is what keeps out one more block: "threads", "blocks" or "shared memory".
	Occupancy      float64
	OccupancyLimit string
	// Bound is the part of an H100 that needs longest for its share of the work:
	// "global memory", "shared memory" or "arithmetic", or "" if none has any.
	Bound string
}

// A LineProfile is the share of one source line.
type LineProfile struct {
	File string
	Line int
	Counts
}

// Counts tell what a piece of a kernel did.
type Counts struct {
	// These count once for each thread.
	GlobalReads, GlobalWrites, GlobalAtomics int
	SharedReads, SharedWrites, SharedAtomics int
	Barriers, Shuffles                       int

	// These count once for each warp.
	Instructions                int
	Branches, DivergentBranches int
	Transactions                int     // 32-byte sectors of global memory moved
	Coalescing                  float64 // the share of them that was needed, from 0 to 1
	BankConflicts               int     // extra passes over shared memory

	Bytes      int // of global memory that the transactions moved
	Operations int // floating-point; a multiply-add is two
}

// Work is one launch or copy.
type Work struct {
	Name, Pos string
	Stream    int   // numbered from 1; the default stream is 0
	Overlaps  []int // the indices of the work that a GPU could run at the same time
}

// Profile runs f, waits, and returns what its kernels did, by source line.
// The current device must be the simulator.
func Profile(f func()) *ProfileResult { return process.profile(f) }

func (b bound) profile(f func()) *ProfileResult {
	counted := b.rt.Profile(f)
	p := &ProfileResult{text: counted.String(), html: counted.HTML()}
	for _, k := range counted.Kernels {
		kernel := KernelProfile{Kernel: k.Kernel, Pos: k.Pos, Launches: k.Launches, Total: publicCounts(k.Total)}
		kernel.Occupancy, kernel.OccupancyLimit, kernel.Bound = k.Occupancy.Share(), k.Occupancy.Limit(), k.Total.Bound().Name
		for _, l := range k.Lines {
			kernel.Lines = append(kernel.Lines, LineProfile{l.Place.File, l.Place.Line, publicCounts(l.Counts)})
		}
		p.Kernels = append(p.Kernels, kernel)
	}
	for _, w := range counted.Timeline.Work {
		p.Work = append(p.Work, Work{w.Name, w.Pos, w.Stream, w.Overlaps})
	}
	return p
}

func publicCounts(c report.Counts) Counts {
	return Counts{
		GlobalReads: int(c.GlobalReads), GlobalWrites: int(c.GlobalWrites), GlobalAtomics: int(c.GlobalAtomics),
		SharedReads: int(c.SharedReads), SharedWrites: int(c.SharedWrites), SharedAtomics: int(c.SharedAtomics),
		Barriers: int(c.Barriers), Shuffles: int(c.Shuffles),
		Instructions: int(c.Instructions), Branches: int(c.Branches), DivergentBranches: int(c.DivergentBranches),
		Transactions: int(c.Transactions), Coalescing: c.Coalescing(), BankConflicts: int(c.BankConflicts),
		Bytes: int(c.Bytes()), Operations: int(c.Arithmetic()),
	}
}
