package opt

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

const maxVersionedLoop = 400

// versionLoops takes checks out of innermost loops. One test before the loop shows that they will
// hold in every iteration; where it does not, the thread runs the original loop, and so faults
// exactly where it would have.
//
//	for i := lo; i < hi; i++ {    =>   if lo < len && hi-1 < len {
//	    check i < len                      for i := lo; i < hi; i++ { s += x[i] }
//	    s += x[i]                      } else {
//	}                                      the loop as it was
//	                                   }
func versionLoops(f *ir.Func) {
	c := newCloner(f)
	for _, l := range loopsOf(f) {
		if l.Height > 0 || l.size() > maxVersionedLoop || l.convergent() {
			continue
		}
		checks, safe := l.predictChecks(f)
		if len(checks) == 0 {
			continue
		}
		fast := c.clone(l)
		for _, check := range checks {
			fast.of(check).Args[0] = f.Const(ir.Bool, 1)
		}
		enter := l.preheader.Last()
		enter.Op, enter.Args = ir.Branch, []*ir.Value{safe}
		l.preheader.Succs = []*ir.Block{fast.header, l.Header}
		fast.header.Preds = append(fast.header.Preds, l.preheader)
		extendPhis(fast.header, phiArgs(l.Header, l.preheader))
		l.Header.Rolled = true
	}
	c.finish()
}

// predictChecks returns the checks that a test in the preheader can stand for, and that test.
func (l *loop) predictChecks(f *ir.Func) (checks []*ir.Value, safe *ir.Value) {
	count := l.counter()
	isCounter := func(v *ir.Value) bool {
		return count != nil && (v == count.phi || v.Op == ir.SExt && v.Args[0] == count.phi)
	}
	f.Before(l.preheader, func(b *ir.Builder) {
		safe = b.Bool(true)
		require := func(cond *ir.Value) { safe = b.Binary(ir.And, safe, cond) }
		var first, last *ir.Value
		for _, block := range l.Blocks {
			for _, check := range block.Values {
				if check.Op != ir.Check || !l.always(block) {
					continue
				}
				cond := check.Args[0]
				if l.invariant(cond) {
					require(cond)
					checks = append(checks, check)
					continue
				}
				if cond.Op != ir.LtU || cond.Args[0].Type != ir.I64 || !l.invariant(cond.Args[1]) ||
					count == nil || !l.counted(count, block) || !l.affine(cond.Args[0], isCounter, 0) {
					continue
				}
				if first == nil {
					first, last = l.counterRange(b, count, require)
				}
				counterIs := func(n *ir.Value) func(*ir.Value) *ir.Value {
					return func(v *ir.Value) *ir.Value {
						if isCounter(v) {
							return n
						}
						return nil
					}
				}
				// With a slope and a range of 32 bits the index cannot wrap, so its ends bound it.
				slope := l.slope(b, cond.Args[0], counterIs(b.Int64(1)))
				require(b.Imm(ir.LtU, b.Imm(ir.Add, slope, 1<<31), 1<<32))
				require(b.Binary(ir.LtU, l.valueAt(b, cond.Args[0], counterIs(first)), cond.Args[1]))
				require(b.Binary(ir.LtU, l.valueAt(b, cond.Args[0], counterIs(last)), cond.Args[1]))
				checks = append(checks, check)
			}
		}
	})
	return checks, safe
}

// counted reports whether the counter is within its bound whenever b runs, the first time aside.
func (l *loop) counted(count *counter, b *ir.Block) bool {
	return count.ahead || b != count.branch.Block && l.nest.Dominates(count.branch.Block, b)
}

// counterRange emits the ends of the counter's range as I64, and requires that it rises from one
// to the other, over less than 2^31, without wrapping.
func (l *loop) counterRange(b *ir.Builder, count *counter, require func(*ir.Value)) (first, last *ir.Value) {
	highest := int64(math.MaxInt64)
	first, last, step := l.initial(count.phi), count.bound, count.step
	if count.phi.Type == ir.I32 {
		highest = math.MaxInt32
		first, last, step = b.Emit(ir.SExt, ir.I64, first), b.Emit(ir.SExt, ir.I64, last), b.Emit(ir.SExt, ir.I64, step)
	}
	if !count.inclusive {
		last = b.Imm(ir.Add, last, -1)
	}
	require(b.Imm(ir.LtU, b.Binary(ir.Sub, last, first), 1<<31))
	if count.inclusive || !step.IsConst(1) {
		require(b.Binary(ir.Lt, b.Int64(0), step))
		require(b.Binary(ir.Le, last, b.Binary(ir.Sub, b.Int64(highest), step)))
	}
	if step.Op == ir.Const && step.Int&(step.Int-1) == 0 {
		last = b.Binary(ir.Sub, last, b.Imm(ir.And, b.Binary(ir.Sub, last, first), step.Int-1))
	}
	return first, last
}
