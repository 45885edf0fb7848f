// Package picture draws what a launch did:
//
//	trace, profile, timeline -+-> figures: banks, transactions, matrices, streams ... -+-> text for a terminal,
//	                          +-> panels: who touched which cell between barriers ----+   or one HTML page
package picture

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// A Launch is the trace of one launch, with its shape.
type Launch struct {
	Kernel      string
	Grid, Block [3]int
	Trace       report.Trace
	Shapes      map[string][]int // the dimensions of the variables, where they are known
}

// ThreadName spells a thread's number in its block as its coordinates.
func (l Launch) ThreadName(n int) string { return coordinates(n, l.Block) }

// BlockName spells a block's number as its coordinates.
func (l Launch) BlockName(n int) string { return coordinates(n, l.Grid) }

func coordinates(n int, dim [3]int) string {
	return report.Coordinates([3]int{n % dim[0], n / dim[0] % dim[1], n / dim[0] / dim[1]}, dim)
}

// A panel has one block's accesses to one variable between two barriers. For a cell of global
// memory with a race it has those of other blocks too, since one of them may be the other party.
type panel struct {
	block, interval int
	variable        string
	shared          bool
	accesses        []report.TracedAccess
}

// panels returns those of one block, in order of time.
func (l Launch) panels(block int) []*panel {
	var list []*panel
	type cell struct {
		variable string
		index    int
	}
	contested := map[cell]*panel{}
	for _, a := range l.Trace.Accesses {
		if a.Block != block {
			continue
		}
		i := slices.IndexFunc(list, func(p *panel) bool {
			return p.interval == a.Interval && p.variable == a.Variable && p.shared == a.Shared
		})
		if i < 0 {
			i, list = len(list), append(list, &panel{block: block, interval: a.Interval, variable: a.Variable, shared: a.Shared})
		}
		list[i].accesses = append(list[i].accesses, a)
		if a.Race && !a.Shared {
			contested[cell{a.Variable, a.Index}] = list[i]
		}
	}
	for _, a := range l.Trace.Accesses {
		if p := contested[cell{a.Variable, a.Index}]; p != nil && a.Block != block && !a.Shared {
			p.accesses = append(p.accesses, a)
		}
	}
	slices.SortStableFunc(list, func(a, b *panel) int { return cmp.Compare(a.interval, b.interval) })
	return list
}

// blocks returns the blocks that made accesses, starting with the first that had a race.
func (l Launch) blocks() []int {
	blocks := distinct(l.Trace.Accesses, func(a report.TracedAccess) int { return a.Block })
	if i := slices.IndexFunc(l.Trace.Accesses, races); i >= 0 {
		racy := l.Trace.Accesses[i].Block
		return slices.Insert(slices.DeleteFunc(blocks, func(b int) bool { return b == racy }), 0, racy)
	}
	return blocks
}

func races(a report.TracedAccess) bool { return a.Race }

// distinct returns the keys of some accesses, sorted.
func distinct(accesses []report.TracedAccess, key func(report.TracedAccess) int) []int {
	set := map[int]bool{}
	for _, a := range accesses {
		set[key(a)] = true
	}
	return slices.Sorted(maps.Keys(set))
}

func (p *panel) cells() []int {
	return distinct(p.accesses, func(a report.TracedAccess) int { return a.Index })
}

func (p *panel) title() string {
	if p.shared {
		return p.variable + " (shared)"
	}
	return p.variable + " (global)"
}

func (p *panel) when() string {
	if p.interval == 0 {
		return "before any barrier"
	}
	return fmt.Sprint("after barrier ", p.interval)
}

// who labels the thread of an access; one of another block is b2:5.
func (p *panel) who(a report.TracedAccess) string {
	if a.Block != p.block {
		return fmt.Sprintf("b%d:%d", a.Block, a.Thread)
	}
	return fmt.Sprint(a.Thread)
}

// verbs are the kinds of access, in the order in which they are drawn.
var verbs = []string{"read", "write", "atomic"}

func verb(a report.TracedAccess) string {
	switch {
	case a.Atomic:
		return "atomic"
	case a.Write:
		return "write"
	}
	return "read"
}
