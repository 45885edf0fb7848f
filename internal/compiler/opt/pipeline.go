// Package opt holds the passes over package ir. They run in three stages:
//
//	front end (Simplify, Promote, Fuse) -> Prepare, once a block shape -> Specialize, once a variant
//
// Between the last two, a Prover runs range analysis with the numbers of the launch at hand.
// What it proves (this check holds, that product fits 32 bits) selects the variant, so that code
// is specialised on facts and not on values. No pass moves an effect across a Check:
// a thread faults at the same place, after the same writes.
package opt

import "github.com/gpurepl/gpurepl/internal/compiler/ir"

// Level says how much the passes may change.
type Level uint8

// The levels.
const (
	// Full runs every pass.
	Full Level = iota
	// Faithful keeps the source's branches, barriers and accesses to shared and global memory.
	Faithful
	// None runs only what code generation needs.
	None
)

// A Pipeline runs the passes on one function.
type Pipeline struct {
	Level Level
	// Block is the size of a block, or zeros if any size may be launched.
	Block [3]int
	// After, if set, is called after each pass, to print or verify its result.
	After func(pass string, f *ir.Func)
}

// Memory is what a launch knows about the pointers among its parameters.
type Memory struct {
	Disjoint bool // nothing that the kernel writes overlaps another input
	Aligned  bool // all are multiples of VectorBytes
	// RoundStrides has a bit for each of the StrideParams that is a multiple of RoundStride,
	// so that the rows of a matrix are aligned like its start.
	RoundStrides uint64
}

// Meet returns what holds of both launches.
func (m Memory) Meet(other Memory) Memory {
	return Memory{m.Disjoint && other.Disjoint, m.Aligned && other.Aligned, m.RoundStrides & other.RoundStrides}
}

type pass struct {
	name  string
	level Level // the last level at which it runs
	run   func(*ir.Func)
}

func (p Pipeline) run(f *ir.Func, passes ...pass) {
	for _, pass := range passes {
		if p.Level <= pass.level {
			pass.run(f)
			if p.After != nil {
				p.After(pass.name, f)
			}
		}
	}
}

var simplify = pass{"simplify", Faithful, Simplify}

// Prepare runs the passes that hold for every launch of the pipeline's block size.
func (p Pipeline) Prepare(f *ir.Func) {
	f.KeepLoads = p.Level != Full
	ranges := pass{"fold ranges", Faithful, func(f *ir.Func) { foldRanges(f, p.AnyLaunch(f)) }}
	p.run(f, pass{"block size", Faithful, p.fixBlockSize}, simplify, ranges, simplify)
	for round, again := 0, p.Level == Full; again && round < maxUnrollRounds; round++ {
		p.run(f, pass{"unroll fully", Full, func(f *ir.Func) { again = unrollFully(f, p.AnyLaunch(f)) }})
		if again {
			p.run(f, simplify, pass{"promote", Full, func(f *ir.Func) { Promote(f) }}, simplify, ranges, simplify)
		}
	}
	p.run(f, pass{"hoist", Full, hoistInvariants})
}

// Specialize finishes a prepared function, given facts from its Prover.
func (p Pipeline) Specialize(f *ir.Func, facts []ir.Flags, memory Memory) {
	p.run(f,
		pass{"apply facts", None, func(f *ir.Func) { applyFacts(f, facts, memory.Disjoint && p.Level == Full) }},
		pass{"hoist loads", Full, hoistInvariants},
		pass{"version loops", Full, versionLoops},
		pass{"reduce strength", Full, reduceStrength},
		pass{"narrow", Faithful, func(f *ir.Func) { narrow(f, facts) }},
		simplify,
		pass{"convert branches", Full, convertBranches},
		pass{"hoist", Full, hoistInvariants},
		pass{"unroll", Full, unrollPartly},
		pass{"simplify", Full, Simplify},
		pass{"forward loads", Full, func(f *ir.Func) { forwardLoads(f, memory.Disjoint) }},
		pass{"start loads early", Full, startLoadsEarly},
		pass{"widen accesses", Full, func(f *ir.Func) { widenAccesses(f, memory) }},
		pass{"dead code", None, removeDeadCode},
	)
}

func (p Pipeline) fixBlockSize(f *ir.Func) {
	for axis, size := range p.Block {
		if size != 0 {
			f.At(nil).Register(ir.BlockDimX.Along(axis)).Replace(f.Const(ir.I32, int64(size)))
		}
	}
	f.ResolveCopies()
}

// applyFacts drops the checks that hold or are believed, and leaves the other facts on their values.
func applyFacts(f *ir.Func, facts []ir.Flags, disjoint bool) {
	for _, b := range f.Blocks {
		b.Remove(func(v *ir.Value) bool {
			if int(v.ID) < len(facts) {
				v.Flags |= facts[v.ID]
			}
			if disjoint && v.Flags&ir.Unwritten != 0 {
				v.Flags |= ir.ReadOnly
			}
			return v.Op == ir.Check && v.Flags&(ir.Holds|ir.Assumed) != 0
		})
	}
	removeDeadCode(f)
}
