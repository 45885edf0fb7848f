package opt

import "github.com/gpurepl/gpurepl/internal/compiler/ir"

// unrollPartly repeats the bodies of small counted loops, so that their loads are in flight together.
//
//	for ; i < n; i++ {    =>   for ; i < n-3; i += 4 { s += x[i]; s += x[i+1]; s += x[i+2]; s += x[i+3] }
//	    s += x[i]              for ; i < n; i++ { s += x[i] }
//	}
func unrollPartly(f *ir.Func) {
	c := newCloner(f)
	for _, l := range loopsOf(f) {
		hint, count := l.hint(), l.counter()
		l.Header.Rolled = l.Header.Rolled || hint == 1
		if l.Height > 0 || l.Header.Rolled {
			continue
		}
		factor := min(hint, maxUnrolledFunc/l.size())
		if hint <= 0 && count != nil && len(l.exits()) == 1 {
			factor = l.usualFactor()
		}
		switch {
		case factor < 2:
		case count != nil && (hint > 1 || !l.convergent()) && l.dividesEvenly(count, factor):
			tester := 0
			if count.ahead {
				tester = factor - 1
			}
			l.repeatBody(c, factor, func(i int) bool { return i == tester }, count)
		case count != nil && !l.convergent():
			l.unrollCounted(c, count, factor)
		case hint > 1:
			l.repeatBody(c, factor, func(int) bool { return true }, nil)
		}
	}
	c.finish()
}

func (l *loop) usualFactor() int {
	const tiny, small, medium = 32, 48, 96
	switch size, count := l.size(), l.counter(); {
	// A bound from memory, such as the end of a sparse row, tends to be near.
	case size <= tiny && count != nil && isFixed(count.bound):
		return 8
	case size <= small:
		return 4
	case size <= medium:
		return 2
	}
	return 1
}

// dividesEvenly reports whether the counter allows a constant number of iterations that is a multiple of factor.
func (l *loop) dividesEvenly(count *counter, factor int) bool {
	trips := l.trips(maxTrips + 1)
	if !count.ahead {
		trips-- // the header is entered once more, to leave
	}
	return len(l.exits()) == 1 && trips > 0 && trips%factor == 0
}

// repeatBody replaces a loop by a ring of copies, of which only some test the counter.
func (l *loop) repeatBody(c *cloner, factor int, tests func(i int) bool, count *counter) {
	copies := l.untested(c, factor, tests, count)
	reroute(copies[factor-1].latch, copies[factor-1].header, copies[0].header)
	reroute(l.preheader, l.Header, copies[0].header)
}

// untested is a chain of copies in which the others stay in the loop without asking.
func (l *loop) untested(c *cloner, factor int, tests func(i int) bool, count *counter) []*loopCopy {
	copies := c.chain(l, factor)
	for i, twin := range copies {
		if !tests(i) {
			twin.of(count.branch).Args[0] = c.f.At(nil).Bool(count.stay)
		}
	}
	return copies
}

// unrollCounted puts a loop in front that does factor iterations at a time, with no tests between
// them, for as long as that many are left. The original loop does the rest.
func (l *loop) unrollCounted(c *cloner, count *counter, factor int) {
	f, t := c.f, count.phi.Type
	copies := l.untested(c, factor, func(i int) bool { return count.ahead && i == factor-1 }, count)
	last := copies[factor-1]
	var limit *ir.Value
	f.Before(l.preheader, func(b *ir.Builder) {
		lowest := int64(-1) << (t.Bits() - 1)
		span := b.Imm(ir.Mul, count.step, int64(factor-1))
		limit = b.Binary(ir.Sub, count.bound, span)
		// With a step that is huge or not positive, or a limit that wrapped, no group may run.
		sane := b.Imm(ir.LtU, b.Imm(ir.Add, count.step, -1), ^lowest/int64(factor))
		sane = b.Binary(ir.And, sane, b.Binary(ir.Lt, limit, count.bound))
		limit = b.Choose(sane, limit, b.Const(t, lowest))
	})
	guard := f.NewBlock()
	c.owner[guard] = l
	var position *ir.Value
	for _, phi := range l.Header.Phis {
		if twin := f.NewPhi(guard, phi.Type); phi == count.phi {
			position = twin
		}
	}
	reroute(l.preheader, l.Header, guard)
	reroute(last.latch, last.header, guard)
	b := f.At(guard)
	b.Pos = count.branch.Pos
	b.Branch(b.Binary(ir.Lt, position, limit), copies[0].header, l.Header)
	extendPhis(copies[0].header, guard.Phis)
	extendPhis(l.Header, guard.Phis)
	l.Header.Rolled = true
}
