package opt

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// A Launch gives the ranges of what a function cannot see for itself.
type Launch struct {
	Params      []Interval
	Block, Grid [3]Interval
	SharedBytes Interval
}

// AnyLaunch returns what is true of every launch with the pipeline's block size.
func (p Pipeline) AnyLaunch(f *ir.Func) Launch {
	const (
		maxBlock  = 1024
		maxGridYZ = 65535
		maxShared = 1 << 24
		maxLength = 1 << 47 // no address space is larger
	)
	l := Launch{
		Grid:        [3]Interval{{1, math.MaxInt32}, {1, maxGridYZ}, {1, maxGridYZ}},
		SharedBytes: Interval{0, maxShared},
	}
	for axis, size := range p.Block {
		l.Block[axis] = Interval{1, maxBlock}
		if size != 0 {
			l.Block[axis] = Exactly(int64(size))
		}
	}
	for _, param := range f.Params {
		r := loadRange(&ir.Value{Type: param.Type, Int: int64(param.Width)})
		if param.Length {
			r = Interval{0, maxLength}
		}
		l.Params = append(l.Params, r)
	}
	return l
}

func (l *Launch) leafRange(v *ir.Value) Interval {
	switch {
	case v.Type.IsFloat():
	case v.Op == ir.Const:
		return Exactly(v.Int)
	case v.Op == ir.Param:
		return l.Params[v.Int]
	case v.Op == ir.Special && v.Register() != ir.StackPointer:
		const warpSize = 32
		switch x, axis := v.Register().Split(); x {
		case ir.ThreadX:
			return Interval{0, l.Block[axis].Hi - 1}
		case ir.BlockX:
			return Interval{0, l.Grid[axis].Hi - 1}
		case ir.BlockDimX:
			return l.Block[axis]
		case ir.GridDimX:
			return l.Grid[axis]
		case ir.Lane:
			return Interval{0, warpSize - 1}
		default:
			return l.SharedBytes
		}
	}
	return Anything(v.Type)
}

// A Prover runs range analysis on a function that no longer changes. It is for one goroutine at a time.
type Prover struct {
	knowledge
	f        *ir.Func
	nest     *ir.Nest
	leaves   []*ir.Value
	incoming [][]Interval // by a phi's ID, the range that each predecessor gives it
	ranges   []Interval   // by ID, the range of a value where it is made
	facts    []ir.Flags
}

// NewProver prepares to analyze f.
func NewProver(f *ir.Func) *Prover {
	n := f.NumValues()
	p := &Prover{f: f, nest: f.Loops(), leaves: f.Leaves()}
	p.of, p.facts = make([]fact, n), make([]ir.Flags, n)
	p.incoming, p.ranges = make([][]Interval, n), make([]Interval, n)
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			p.incoming[phi.ID] = make([]Interval, len(phi.Args))
		}
	}
	return p
}

// Prove returns the facts that hold in this launch, by ID. The next call overwrites them.
func (p *Prover) Prove(launch Launch) []ir.Flags {
	for _, v := range p.leaves {
		p.define(v, launch.leafRange(v))
	}
	p.walk(p.f.Blocks[0], nil)
	return p.facts
}

func (p *Prover) define(v *ir.Value, r Interval) {
	p.of[v.ID], p.ranges[v.ID] = fact{Interval: r}, r
	p.facts[v.ID] = p.narrowingFacts(v, r)
}

// walk analyzes b and the blocks that it dominates, as far as they are within a loop.
func (p *Prover) walk(b *ir.Block, within *ir.Loop) {
	defer p.forget(len(p.trail))
	if len(b.Preds) == 1 {
		p.assumeEdge(b.Preds[0], b)
	}
	if l := p.nest.Of(b); l != nil && l.Header == b {
		p.walkFrom(b, p.solve(l), within)
		return
	}
	phis := make([]Interval, len(b.Phis))
	for i, phi := range b.Phis {
		phis[i] = p.entering(phi)
	}
	p.walkFrom(b, phis, within)
}

func (p *Prover) walkFrom(b *ir.Block, phis []Interval, within *ir.Loop) {
	defer p.forget(len(p.trail))
	for i, phi := range b.Phis {
		p.define(phi, phis[i])
		p.of[phi.ID].stride = p.strideOf(phi)
	}
	p.assumeInduction(b)
	for _, v := range b.Values {
		switch {
		case v.Op == ir.Check:
			p.facts[v.ID] = p.checkFacts(v)
			p.assumeChecked(v.Args[0])
		case v.Type == ir.Void || v.Type.IsFloat():
			p.facts[v.ID] = p.narrowingFacts(v, Interval{})
		default:
			p.define(v, p.evaluate(v))
		}
	}
	for _, s := range b.Succs {
		if len(s.Phis) > 0 {
			mark, i := len(p.trail), s.PredIndex(b)
			p.assumeEdge(b, s)
			for _, phi := range s.Phis {
				p.incoming[phi.ID][i] = p.rangeOf(phi.Args[i])
			}
			p.forget(mark)
		}
	}
	for _, c := range p.nest.Children(b) {
		if within == nil || within.Contains(c) {
			p.walk(c, within)
		}
	}
}

func (p *Prover) assumeEdge(from, to *ir.Block) {
	if last := from.Last(); last.Op == ir.Branch {
		p.assume(last.Args[0], from.Succs[0] == to)
	}
}

func (p *Prover) evaluate(v *ir.Value) Interval {
	n := len(v.Args)
	switch {
	case v.Op == ir.Load:
		return loadRange(v)
	case !v.Op.IsPure() || n == 0 || v.Args[n-1].Type.IsFloat() || v.Type == ir.Ptr:
		return Anything(v.Type)
	}
	a, b := p.rangeOf(v.Args[max(n-2, 0)]), p.rangeOf(v.Args[n-1])
	if !v.Op.IsComparison() {
		return transfer(v, a, b)
	}
	if v.Args[0].Type == ir.Ptr {
		return Anything(ir.Bool)
	}
	return compareRanges(v.Op, a, b)
}

// entering returns the range that a phi gets from edges other than those back to a loop's header.
func (p *Prover) entering(phi *ir.Value) Interval {
	b, r := phi.Block, Interval{math.MaxInt64, math.MinInt64}
	for i, pred := range b.Preds {
		switch {
		case p.nest.Dominates(b, pred):
		case phi.Type.IsFloat() || !p.nest.Precedes(pred, b):
			return Anything(phi.Type)
		default:
			r = r.join(p.incoming[phi.ID][i])
		}
	}
	return r
}

// foldRanges replaces what has one possible value in every launch, and drops the checks that always hold.
// With 256 threads a block:
//
//	check %thread.x < 256         check true
//	a = rem %thread.x 256    =>
//	store p a                     store p %thread.x
func foldRanges(f *ir.Func, launch Launch) {
	p := NewProver(f)
	facts := p.Prove(launch)
	for _, v := range p.leaves {
		if r := p.ranges[v.ID]; v.Op == ir.Special && r.Lo == r.Hi {
			v.Replace(f.Const(v.Type, r.Lo))
		}
	}
	for v := range f.All() {
		r := p.ranges[v.ID]
		switch {
		case facts[v.ID]&ir.Holds != 0:
			v.Args[0] = f.Const(ir.Bool, 1)
		case !v.Op.IsPure() || v.Type != ir.Bool && !v.Type.IsInt():
		case r.Lo == r.Hi:
			v.Replace(f.Const(v.Type, r.Lo))
		case len(v.Args) == 2 && v.Args[1].Op == ir.Const && leavesAlone(v, p.ranges[v.Args[0].ID]):
			v.Replace(v.Args[0])
		}
	}
	f.ResolveCopies()
}

// leavesAlone reports whether an operation with a constant changes no number in r.
func leavesAlone(v *ir.Value, r Interval) bool {
	switch c := v.Args[1].Int; v.Op {
	case ir.Min:
		return r.Hi <= c
	case ir.Max:
		return r.Lo >= c
	case ir.MinU:
		return r.within(Interval{0, c})
	case ir.And:
		return c&(c+1) == 0 && r.within(Interval{0, c})
	case ir.Rem, ir.RemU:
		return r.Lo >= 0 && r.Hi < c
	}
	return false
}
