package opt

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// knowledge is what holds at one point of a walk down the dominator tree.
type knowledge struct {
	of    []fact // by ID
	trail []change
}

type fact struct {
	Interval
	stride int64 // if above 1, the value is Lo plus a multiple of this
	below  *relation
}

// A relation says that its value plus gap is at most another, without wrapping.
type relation struct {
	other *ir.Value
	gap   int64
	next  *relation
}

type change struct {
	id  int32
	old fact
}

// forget undoes what was assumed since the trail had this length.
func (k *knowledge) forget(mark int) {
	for i := len(k.trail) - 1; i >= mark; i-- {
		k.of[k.trail[i].id] = k.trail[i].old
	}
	k.trail = k.trail[:mark]
}

func (k *knowledge) edit(v *ir.Value) *fact {
	k.trail = append(k.trail, change{v.ID, k.of[v.ID]})
	return &k.of[v.ID]
}

func (k *knowledge) rangeOf(v *ir.Value) Interval { return k.of[v.ID].Interval }

// split returns v as another value plus a small constant, where that sum cannot wrap.
func (k *knowledge) split(v *ir.Value) (*ir.Value, int64) {
	base, c := v.Addend()
	sum, exact := corners(k.rangeOf(base), Exactly(c), addExact)
	if exact && sum.within(Anything(v.Type)) && c == int64(int32(c)) {
		return base, c
	}
	return v, 0
}

// restrict narrows the range of v, and of what v was plainly made from.
func (k *knowledge) restrict(v *ir.Value, r Interval) {
	if r = k.rangeOf(v).meet(r); r == k.rangeOf(v) {
		return
	}
	if old := k.of[v.ID]; old.stride > 1 {
		r.Lo, r.Hi = r.Lo+(old.stride-(r.Lo-old.Lo)%old.stride)%old.stride, r.Hi-(r.Hi-old.Lo)%old.stride
		r = old.meet(r)
	}
	k.edit(v).Interval = r
	if base, c := k.split(v); c != 0 {
		if shifted, exact := corners(r, Exactly(c), subExact); exact {
			k.restrict(base, shifted)
		}
	} else if v.Op == ir.SExt || v.Op == ir.ZExt && r.Hi <= math.MaxInt32 {
		k.restrict(v.Args[0], r)
	}
}

// assume takes a condition to have a value.
func (k *knowledge) assume(cond *ir.Value, truth bool) {
	if len(cond.Args) == 0 || cond.Args[0].Type.IsFloat() {
		return
	}
	x, y := cond.Args[0], cond.Args[len(cond.Args)-1]
	switch op := cond.Op; {
	case cond.Negated() != nil:
		k.assume(x, !truth)
	case op == ir.And && truth, op == ir.Or && !truth:
		k.assume(x, truth)
		k.assume(y, truth)
	case !op.IsComparison() || !x.Type.IsInt():
	case op == ir.Eq && truth, op == ir.Ne && !truth:
		k.restrict(x, k.rangeOf(y))
		k.restrict(y, k.rangeOf(x))
	case op == ir.Eq, op == ir.Ne:
		if r, other := k.rangeOf(x), k.rangeOf(y); other == Exactly(r.Lo) {
			k.assumeBelow(y, x, 1)
		} else if other == Exactly(r.Hi) {
			k.assumeBelow(x, y, 1)
		}
	default:
		gap := strictness(op)
		if !truth {
			x, y, gap = y, x, 1-gap
		}
		if op == ir.LtU || op == ir.LeU {
			if k.rangeOf(y).Lo < 0 {
				return
			}
			k.restrict(x, Interval{0, math.MaxInt64})
		}
		k.assumeBelow(x, y, gap)
	}
}

// assumeChecked is assume for a check that has passed. It learns nothing about the limit of an
// index, so that only accesses at that index come to depend on the check.
func (k *knowledge) assumeChecked(cond *ir.Value) {
	if cond.Op != ir.LtU {
		k.assume(cond, true)
	} else if x, limit := cond.Args[0], cond.Args[1]; k.rangeOf(limit).Lo >= 0 {
		k.restrict(x, Interval{0, k.rangeOf(limit).Hi - 1})
		k.relate(x, limit, 1)
	}
}

func strictness(op ir.Op) int64 {
	if op == ir.Lt || op == ir.LtU {
		return 1
	}
	return 0
}

// assumeBelow takes x + gap to be at most y.
func (k *knowledge) assumeBelow(x, y *ir.Value, gap int64) {
	k.restrict(x, Interval{math.MinInt64, max(k.rangeOf(y).Hi, math.MinInt64+gap) - gap})
	k.restrict(y, Interval{min(k.rangeOf(x).Lo, math.MaxInt64-gap) + gap, math.MaxInt64})
	k.relate(x, y, gap)
}

func (k *knowledge) relate(x, y *ir.Value, gap int64) {
	if x.Op != ir.Const && y.Op != ir.Const {
		xBase, xc := k.split(x)
		yBase, yc := k.split(y)
		f := k.edit(xBase)
		f.below = &relation{yBase, gap + xc - yc, f.below}
	}
}

// Limits of the searches that a proof makes.
const (
	maxRefreshDepth  = 6
	maxRelationDepth = 2
	maxRelations     = 8
)

// below reports whether x + gap is known to be at most y.
func (k *knowledge) below(x, y *ir.Value, gap int64, depth int) bool {
	if hi, exact := addExact(k.rangeOf(x).Hi, gap); exact && hi <= k.rangeOf(y).Lo {
		return true
	}
	x, xc := k.split(x)
	y, yc := k.split(y)
	if gap += xc - yc; x == y || depth == maxRelationDepth+1 {
		return x == y && gap <= 0
	}
	if x.Op == ir.Min && (k.below(x.Args[0], y, gap, depth+1) || k.below(x.Args[1], y, gap, depth+1)) {
		return true
	}
	if more := stepOf(x, y); more != nil && k.rangeOf(more).Lo >= max(gap, 0) {
		if sum, exact := addExact(k.rangeOf(x).Hi, k.rangeOf(more).Hi); exact && sum <= Anything(x.Type).Hi {
			return true
		}
	}
	n := 0
	for r := k.of[x.ID].below; r != nil && n < maxRelations; r, n = r.next, n+1 {
		if k.below(r.other, y, gap-r.gap, depth+1) {
			return true
		}
	}
	return false
}

// refresh works out the range of v again, since more may be known of its operands than when it was made.
func (k *knowledge) refresh(v *ir.Value, depth int) Interval {
	n := len(v.Args)
	if depth == maxRefreshDepth || !v.Op.IsPure() || n == 0 || !v.Args[n-1].Type.IsInt() {
		return k.rangeOf(v)
	}
	b := k.refresh(v.Args[n-1], depth+1)
	a := b
	if n > 1 {
		a = k.refresh(v.Args[n-2], depth+1)
	}
	return k.rangeOf(v).meet(transfer(v, a, b))
}

// holds reports whether the condition of a check is known to be true here.
func (k *knowledge) holds(cond *ir.Value) bool {
	if k.rangeOf(cond) == Exactly(1) {
		return true
	}
	if !cond.Op.IsComparison() || !cond.Args[0].Type.IsInt() {
		return false
	}
	x, y := cond.Args[0], cond.Args[1]
	a := k.refresh(x, 0)
	if compareRanges(cond.Op, a, k.refresh(y, 0)) == Exactly(1) {
		return true
	}
	return cond.Op != ir.Eq && cond.Op != ir.Ne && a.Lo >= 0 && k.below(x, y, strictness(cond.Op), 0)
}
