package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"text/tabwriter"
)

// A Profile counts what one launch did, or several launches of one kernel.
type Profile struct {
	Kernel      string
	Pos         string
	Launches    int
	Grid, Block [3]int // of the first launch
	Total       Counts
	Lines       []Line // by file and line
	// PerThread has, for each count, the most that any one thread reached.
	PerThread Operations
	// Steps is the floating-point instructions that the slowest block must run one after another:
	// those of its busiest warp between each two barriers.
	Steps     int64
	Occupancy Occupancy // the lowest of the launches
}

// A Line is the part of a profile that one source line caused.
type Line struct {
	Place Place
	Counts
}

// Operations are counted once for each thread that performs them.
type Operations struct {
	GlobalReads, GlobalWrites int64
	SharedReads, SharedWrites int64
	GlobalAtomics             int64
	SharedAtomics             int64
	Barriers                  int64 // of the block
	Shuffles                  int64
}

// Counts adds to Operations what is counted once for a warp.
type Counts struct {
	Operations
	Instructions       int64
	ThreadInstructions int64 // Instructions, weighted by the lanes that ran each
	Branches           int64 // conditional ones
	DivergentBranches  int64 // those at which the lanes went different ways
	GlobalRequests     int64 // instructions that reached global memory
	Transactions       int64 // 32-byte sectors that they moved
	IdealTransactions  int64 // the fewest sectors that could hold the same bytes
	SharedRequests     int64
	BankConflicts      int64 // extra passes, where lanes wanted different words of one bank

	// Floating-point operations, by the unit that does them. Those on 16 bits count as single.
	SingleOperations, DoubleOperations, TensorOperations int64
}

// Coalescing is the share of the transactions that were needed, from 0 to 1.
func (c Counts) Coalescing() float64 {
	if c.Transactions == 0 {
		return 1
	}
	return min(1, float64(c.IdealTransactions)/float64(c.Transactions))
}

func (o *Operations) fields() [8]*int64 {
	return [...]*int64{&o.GlobalReads, &o.GlobalWrites, &o.SharedReads, &o.SharedWrites,
		&o.GlobalAtomics, &o.SharedAtomics, &o.Barriers, &o.Shuffles}
}

// Raise lifts each count to at least other's.
func (o *Operations) Raise(other Operations) {
	from := other.fields()
	for i, to := range o.fields() {
		*to = max(*to, *from[i])
	}
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	from := other.fields()
	for i, to := range c.fields() {
		*to += *from[i]
	}
	c.Instructions += other.Instructions
	c.ThreadInstructions += other.ThreadInstructions
	c.Branches += other.Branches
	c.DivergentBranches += other.DivergentBranches
	c.GlobalRequests += other.GlobalRequests
	c.Transactions += other.Transactions
	c.IdealTransactions += other.IdealTransactions
	c.SharedRequests += other.SharedRequests
	c.BankConflicts += other.BankConflicts
	c.SingleOperations += other.SingleOperations
	c.DoubleOperations += other.DoubleOperations
	c.TensorOperations += other.TensorOperations
}

// AddLine counts c for the line of place, and in the total.
func (p *Profile) AddLine(place Place, c Counts) {
	place.Col = 0
	i, found := slices.BinarySearchFunc(p.Lines, place, func(l Line, at Place) int {
		return cmp.Or(cmp.Compare(l.Place.File, at.File), cmp.Compare(l.Place.Line, at.Line))
	})
	if !found {
		p.Lines = slices.Insert(p.Lines, i, Line{Place: place})
	}
	p.Lines[i].Add(c)
	p.Total.Add(c)
}

// Merge adds the profile of further launches to p.
func (p *Profile) Merge(other *Profile) {
	if p.Launches == 0 || other.Occupancy.Share() < p.Occupancy.Share() {
		p.Occupancy = other.Occupancy
	}
	p.Launches += other.Launches
	p.Steps += other.Steps
	p.PerThread.Raise(other.PerThread)
	for _, l := range other.Lines {
		p.AddLine(l.Place, l.Counts)
	}
}

// String returns a heading, a table with a row for each line, the occupancy and the roofline.
func (p *Profile) String() string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
	// A strings.Builder takes every write.
	_, _ = table.Write([]byte(strings.Join(p.rows(), "")))
	_ = table.Flush()
	return p.heading() + "\n" + b.String() + p.footing()
}

func (p *Profile) heading() string {
	text := "profile of " + p.Kernel
	if p.Pos != "" {
		text += " (" + p.Pos + ")"
	}
	text += fmt.Sprintf(": grid %s, block %s", Coordinates(p.Grid, p.Grid), Coordinates(p.Block, p.Block))
	if p.Launches > 1 {
		text += fmt.Sprintf(", %d launches", p.Launches)
	}
	return text
}

// rows returns the lines of the table, with a tab after each cell.
func (p *Profile) rows() []string {
	rows := []string{"line\tinstructions\tlanes\ttransactions\tcoalesced\tshared\tbank " +
		"conflicts\tdivergent\toperations\t\n"}
	for _, l := range p.Lines {
		rows = append(rows, l.row(fmt.Sprintf("%s:%d", path.Base(l.Place.File), l.Place.Line)))
	}
	return append(rows, p.Total.row("total"))
}

func (p *Profile) footing() string {
	return fmt.Sprintf("  occupancy: %v\n  roofline:  %s\n", p.Occupancy, p.Total.Roofline())
}

func (c Counts) row(name string) string {
	global, shared, branches, operations := "-\t-", "-\t-", "-", "-"
	if c.GlobalRequests > 0 {
		global = fmt.Sprintf("%d\t%.0f%%", c.Transactions, 100*c.Coalescing())
	}
	if c.SharedRequests > 0 {
		shared = fmt.Sprintf("%d\t%d", c.SharedRequests, c.BankConflicts)
	}
	if c.Branches > 0 {
		branches = fmt.Sprintf("%d/%d", c.DivergentBranches, c.Branches)
	}
	if c.Arithmetic() > 0 {
		operations = fmt.Sprint(c.Arithmetic())
	}
	lanes := float64(c.ThreadInstructions) / float64(max(c.Instructions, 1))
	return fmt.Sprintf("%s\t%d\t%.1f\t%s\t%s\t%s\t%s\t\n", name, c.Instructions, lanes, global, shared, branches,
		operations)
}
