package opt

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// Limits of unrolling, in iterations and in values.
const (
	maxUnrollRounds = 8
	maxTrips        = 1024
	usualUnrolled   = 1024
	// Where only a bound on the trips is known, each copy keeps its test.
	maxUncertainTrips = 9
	// A local array gets into registers only if all the loops over it go, which is worth more code.
	registerUnrolled   = 8192
	registerArrayBytes = 1024
	maxUnrolledFunc    = 100_000
)

func (l *loop) request() *ir.Value {
	return l.find(func(v *ir.Value) bool { return v.Op == ir.Unroll && l.nest.Of(v.Block) == l.Loop })
}

// hint returns the count that the source asks for, or -1.
func (l *loop) hint() int {
	if v := l.request(); v != nil {
		return int(v.Int)
	}
	return -1
}

// unrollFully peels every iteration off the small loops whose trip count is constant, and reports
// whether there were any. Simplify then finds that nothing enters the loop itself.
//
//	for i := range 3 {    =>   s += x[0]
//	    s += x[i]              s += x[1]
//	}                          s += x[2]
func unrollFully(f *ir.Func, launch Launch) bool {
	loops := loopsOf(f)
	if len(loops) == 0 {
		return false
	}
	prover := NewProver(f)
	prover.Prove(launch)
	c := newCloner(f)
	changedInside := map[*ir.Loop]bool{}
	valuesLeft := maxUnrolledFunc - f.NumValues()
	for _, l := range loops {
		if changedInside[l.Loop] {
			changedInside[l.Parent] = true
			continue
		}
		limit := min(maxTrips, min(valuesLeft, l.unrollBudget())/l.size())
		trips := l.trips(limit)
		if trips == 0 {
			trips = l.mostTrips(prover.ranges, min(limit, maxUncertainTrips))
		}
		if hint := l.hint(); trips == 0 || hint > 0 && trips > hint+1 {
			continue
		}
		if served := l.request(); served != nil {
			served.Block.Remove(func(v *ir.Value) bool { return v == served })
		}
		copies := c.chain(l, trips)
		reroute(copies[trips-1].latch, copies[trips-1].header, l.Header)
		reroute(l.preheader, l.Header, copies[0].header)
		changedInside[l.Parent] = true
		valuesLeft -= trips * l.size()
	}
	c.finish()
	return len(c.copies) > 0
}

func (l *loop) unrollBudget() int {
	indexesLocal := func(v *ir.Value) bool {
		array := v.Root().Var()
		return v.Op == ir.Index && array != nil && array.Space == ir.Local && array.Size <= registerArrayBytes &&
			!l.invariant(v.Args[1])
	}
	switch hint := l.hint(); {
	case hint == 1:
		return 0
	case hint >= 0:
		return math.MaxInt
	case l.find(indexesLocal) != nil:
		return registerUnrolled
	case l.Height == 0:
		return usualUnrolled
	}
	return 0
}

// trips runs the loop on constants. It returns how often the header is entered, or 0 if that is
// unknown or above the limit.
func (l *loop) trips(limit int) int {
	known := map[*ir.Value]int64{}
	var unknown map[*ir.Value]bool
	var eval func(v *ir.Value) (int64, bool)
	eval = func(v *ir.Value) (int64, bool) {
		if n, ok := known[v]; ok {
			return n, true
		}
		if !v.Op.IsPure() || len(v.Args) == 0 || unknown[v] {
			return v.Int, v.Op == ir.Const
		}
		x, okX := eval(v.Args[0])
		y, okY := eval(v.Args[len(v.Args)-1])
		if n, ok := v.Eval(x, y); ok && okX && okY {
			known[v] = n
			return n, true
		}
		unknown[v] = true
		return 0, false
	}
	exits, incoming := l.exits(), l.initial
	for trip := 1; trip <= limit; trip++ {
		phis := map[*ir.Value]int64{}
		unknown = map[*ir.Value]bool{}
		for _, phi := range l.Header.Phis {
			if phi.Type.IsFloat() {
				continue
			}
			if n, ok := eval(incoming(phi)); ok {
				phis[phi] = n
			}
		}
		known, unknown, incoming = phis, map[*ir.Value]bool{}, l.next
		decided := false
		for _, e := range exits {
			if n, ok := eval(e.branch.Args[0]); ok && l.always(e.branch.Block) {
				if (n == 1) != e.stay {
					return trip
				}
				decided = true
			}
		}
		if !decided {
			break
		}
	}
	return 0
}

// mostTrips is like trips for a loop whose start or bound varies a little, as where a block's
// threads share out a tile.
func (l *loop) mostTrips(ranges []Interval, limit int) int {
	count := l.counter()
	if count == nil || count.step.Op != ir.Const {
		return 0
	}
	span, exact := subExact(ranges[count.bound.ID].Hi, ranges[l.initial(count.phi).ID].Lo)
	cannotWrap := ranges[count.phi.ID].within(Interval{math.MinInt32, math.MaxInt32 / 2})
	if !exact || span < 0 || span/count.step.Int >= int64(limit) || !cannotWrap {
		return 0
	}
	if !count.inclusive {
		span--
	}
	trips := int(span/count.step.Int) + 1
	if !count.ahead {
		trips++
	}
	return trips
}
