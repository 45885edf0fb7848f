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

// A job is one function on its way through the passes.
type job struct {
	Pipeline
	f        *ir.Func
	facts    []ir.Flags
	memory   Memory
	unrolled bool // the last full unrolling found a loop
}

// A pass has its tests in the directory of testdata that bears its name.
type pass struct {
	name  string
	level Level // the last level at which it runs
	run   func(*job)
}

// plain adapts a pass that needs only the function.
func plain(run func(*ir.Func)) func(*job) { return func(j *job) { run(j.f) } }

var (
	simplify = pass{"simplify", Faithful, plain(Simplify)}
	ranges   = pass{"fold ranges", Faithful, func(j *job) { foldRanges(j.f, j.AnyLaunch(j.f)) }}
	premises = pass{"mark premises", Full, plain(markPremises)} // before each use of range analysis that drops checks
	hoist    = pass{"hoist", Full, plain(hoistInvariants)}
)

// The passes of Prepare. It repeats the middle two lists while there are loops to unroll.
var (
	beforeUnrolling = []pass{
		{"block size", Faithful, func(j *job) { fixBlockSize(j.f, j.Block) }},
		simplify, premises, ranges, simplify,
	}
	unrolling = []pass{
		{"unroll fully", Full, func(j *job) { j.unrolled = unrollFully(j.f, j.AnyLaunch(j.f)) }},
	}
	afterEachUnrolling = []pass{
		simplify,
		{"promote", Full, func(j *job) { Promote(j.f) }},
		simplify, premises, ranges, simplify,
	}
	afterUnrolling = []pass{hoist, premises}
)

// The passes of Specialize.
var specializing = []pass{
	{"apply facts", None, func(j *job) { applyFacts(j.f, j.facts, j.memory.Disjoint && j.Level == Full) }},
	hoist, // now that checks have gone and loads are known to be read-only
	{"version loops", Full, plain(versionLoops)},
	{"reduce strength", Full, plain(reduceStrength)},
	{"narrow", Faithful, func(j *job) { narrow(j.f, j.facts) }},
	simplify,
	{"convert branches", Full, plain(convertBranches)},
	hoist,
	{"unroll partly", Full, plain(unrollPartly)},
	{"simplify", Full, plain(Simplify)},
	{"forward loads", Full, func(j *job) { forwardLoads(j.f, j.memory.Disjoint) }},
	{"start loads early", Full, plain(startLoadsEarly)},
	{"widen accesses", Full, func(j *job) { widenAccesses(j.f, j.memory) }},
	{"dead code", None, plain(removeDeadCode)},
}

func (j *job) run(passes []pass) {
	for _, pass := range passes {
		if j.Level <= pass.level {
			pass.run(j)
			if j.After != nil {
				j.After(pass.name, j.f)
			}
		}
	}
}

// Prepare runs the passes that hold for every launch of the pipeline's block size.
func (p Pipeline) Prepare(f *ir.Func) {
	f.KeepLoads = p.Level != Full
	j := &job{Pipeline: p, f: f}
	j.run(beforeUnrolling)
	for range maxUnrollRounds {
		if j.run(unrolling); !j.unrolled {
			break
		}
		j.run(afterEachUnrolling)
	}
	j.run(afterUnrolling)
}

// Specialize finishes a prepared function, given facts from its Prover.
func (p Pipeline) Specialize(f *ir.Func, facts []ir.Flags, memory Memory) {
	j := &job{Pipeline: p, f: f, facts: facts, memory: memory}
	j.run(specializing)
}
