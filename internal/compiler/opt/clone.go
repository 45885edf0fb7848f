package opt

import "github.com/gpurepl/gpurepl/internal/compiler/ir"

// A cloner copies loops that do not contain each other, then restores SSA form once for all of them.
type cloner struct {
	f      *ir.Func
	owner  map[*ir.Block]*loop // of original blocks and copies alike
	copies map[*loop][]*loopCopy
}

// A loopCopy has its loop's back edge and exits, and no way in yet.
type loopCopy struct {
	header, latch *ir.Block
	values        map[*ir.Value]*ir.Value
}

func newCloner(f *ir.Func) *cloner {
	return &cloner{f, map[*ir.Block]*loop{}, map[*loop][]*loopCopy{}}
}

func (c *loopCopy) of(v *ir.Value) *ir.Value {
	if twin := c.values[v]; twin != nil {
		return twin
	}
	return v
}

// clone copies a loop whose edges are still as they were found.
func (c *cloner) clone(l *loop) *loopCopy {
	twin := &loopCopy{values: map[*ir.Value]*ir.Value{}}
	blocks := make(map[*ir.Block]*ir.Block, len(l.Blocks))
	for _, b := range l.Blocks {
		nb := c.f.NewBlock()
		nb.Rolled = b.Rolled
		blocks[b], c.owner[b], c.owner[nb] = nb, l, l
		for v := range b.All() {
			w := c.f.NewValue(v.Op, v.Type)
			w.Flags, w.Int, w.Aux, w.Pos, w.Block = v.Flags, v.Int, v.Aux, v.Pos, nb
			twin.values[v] = w
			if v.Op == ir.Phi {
				nb.Phis = append(nb.Phis, w)
			} else {
				nb.Values = append(nb.Values, w)
			}
		}
	}
	for _, b := range l.Blocks {
		for _, v := range b.Values {
			args := make([]*ir.Value, len(v.Args))
			for i, a := range v.Args {
				args[i] = twin.of(a)
			}
			twin.values[v].Args = args
		}
		for _, s := range b.Succs {
			args := phiArgs(s, b)
			for i, a := range args {
				args[i] = twin.of(a)
			}
			if inside := blocks[s]; inside != nil {
				s = inside
			}
			blocks[b].AddEdge(s)
			extendPhis(s, args)
		}
	}
	twin.header, twin.latch = blocks[l.Header], blocks[l.latch]
	c.copies[l] = append(c.copies[l], twin)
	return twin
}

// chain makes n copies of a loop, of which each continues into the next.
func (c *cloner) chain(l *loop, n int) []*loopCopy {
	copies := make([]*loopCopy, n)
	for i := range copies {
		copies[i] = c.clone(l)
		if i > 0 {
			reroute(copies[i-1].latch, copies[i-1].header, copies[i].header)
		}
	}
	return copies
}

// finish makes each use of a loop's value from outside it choose among that value's copies.
func (c *cloner) finish() {
	if len(c.copies) == 0 {
		return
	}
	removeUnreachable(c.f)
	type use struct {
		user *ir.Value
		arg  int
		at   *ir.Block
	}
	var uses []use
	for v := range c.f.All() {
		for i, a := range v.Args {
			at := v.Block
			if v.Op == ir.Phi {
				at = at.Preds[i]
			}
			if l := c.owner[a.Block]; l != nil && c.owner[at] != l {
				uses = append(uses, use{v, i, at})
			}
		}
	}
	variables := map[*ir.Value]*variable{}
	for _, u := range uses {
		def := u.user.Args[u.arg]
		x := variables[def]
		if x == nil {
			x = newVariable(c.f, def.Type)
			x.defined[def.Block] = def
			for _, twin := range c.copies[c.owner[def.Block]] {
				x.defined[twin.of(def).Block] = twin.of(def)
			}
			variables[def] = x
		}
		u.user.Args[u.arg] = x.atEnd(u.at)
	}
}
