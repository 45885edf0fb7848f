package report

import (
	"fmt"
	"slices"
)

// An Occupancy says how many blocks of a launch fit on one multiprocessor at a time.
type Occupancy struct {
	Threads, WarpsPerBlock, SharedBytes int // of a block
	MaxWarps, MaxBlocks                 int // of a multiprocessor
	ByShared                            int // the blocks for which its shared memory suffices
}

// Blocks returns how many fit.
func (o Occupancy) Blocks() int { return min(o.byThreads(), o.ByShared, o.MaxBlocks) }

func (o Occupancy) byThreads() int { return o.MaxWarps / max(o.WarpsPerBlock, 1) }

// Share returns the part of a multiprocessor's warps that are then in use, from 0 to 1.
func (o Occupancy) Share() float64 {
	return float64(o.Blocks()*o.WarpsPerBlock) / float64(max(o.MaxWarps, 1))
}

// Limit names what keeps one more block from fitting.
func (o Occupancy) Limit() string {
	switch o.Blocks() {
	case o.byThreads():
		return "threads"
	case o.ByShared:
		return "shared memory"
	}
	return "blocks"
}

func (o Occupancy) String() string {
	return fmt.Sprintf("%d%%, limited by %s: a multiprocessor holds %d blocks of %d threads and %d shared bytes",
		int(100*o.Share()), o.Limit(), o.Blocks(), o.Threads, o.SharedBytes)
}

// The peak rates of an H100 SXM, for each second.
const (
	PeakBytes  = 3.35e12
	PeakSingle = 67e12
	peakDouble = 34e12
	peakTensor = 989e12       // on 16-bit floats
	peakPasses = 132 * 1.98e9 // over shared memory: one a cycle in each multiprocessor
)

// SectorBytes is the size of a transaction.
const SectorBytes = 32

// Bytes returns how much global memory the transactions moved.
func (c Counts) Bytes() int64 { return c.Transactions * SectorBytes }

// Arithmetic returns the number of floating-point operations.
func (c Counts) Arithmetic() int64 {
	return c.SingleOperations + c.DoubleOperations + c.TensorOperations
}

// Intensity returns the operations for each byte.
func (c Counts) Intensity() float64 { return float64(c.Arithmetic()) / float64(max(c.Bytes(), 1)) }

// A Roof is one part of the device, and the least time that it needs for its share of some work.
type Roof struct {
	Name    string
	Seconds float64
}

// Roofs returns those of global memory, shared memory and arithmetic.
func (c Counts) Roofs() []Roof {
	return []Roof{
		{"global memory", float64(c.Bytes()) / PeakBytes},
		{"shared memory", float64(c.SharedRequests+c.BankConflicts) / peakPasses},
		{"arithmetic", float64(c.SingleOperations)/PeakSingle + float64(c.DoubleOperations)/peakDouble +
			float64(c.TensorOperations)/peakTensor},
	}
}

// Bound returns the roof that takes longest, or the zero Roof if none has anything to do.
func (c Counts) Bound() (bound Roof) {
	for _, roof := range c.Roofs() {
		if roof.Seconds > bound.Seconds {
			bound = roof
		}
	}
	return bound
}

// Roofline says what bounds the work, and how busy that leaves the rest.
func (c Counts) Roofline() string {
	bound := c.Bound()
	if bound.Name == "" {
		return "no floating-point operations, and no use of memory"
	}
	text := fmt.Sprintf("%d operations on %d bytes, %.3g a byte; bound by %s", c.Arithmetic(), c.Bytes(), c.Intensity(),
		bound.Name)
	others := slices.DeleteFunc(c.Roofs(), func(r Roof) bool { return r == bound })
	return fmt.Sprintf("%s (%s %.0f%% busy, %s %.0f%%)", text,
		others[0].Name, 100*others[0].Seconds/bound.Seconds, others[1].Name, 100*others[1].Seconds/bound.Seconds)
}
