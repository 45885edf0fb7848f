package ir

import "slices"

// A Loop is a natural loop: a header and the blocks that reach it again without leaving its dominion.
type Loop struct {
	Header *Block
	Blocks []*Block // in dominator order, those of inner loops included
	Parent *Loop
	Height int // 0 for a loop with none inside

	nest *Nest
}

// A Nest holds the loops of a function. Cycles with several entries are not among them.
type Nest struct {
	*Dominators
	Loops []*Loop // inner loops before the loops around them

	innermost []*Loop
}

// Loops finds the loops of f.
func (f *Func) Loops() *Nest {
	n := &Nest{Dominators: f.Dominators(), innermost: make([]*Loop, f.numBlocks)}
	for _, header := range slices.Backward(n.Order) {
		var work []*Block
		for _, p := range header.Preds {
			if n.Reachable(p) && n.Dominates(header, p) {
				work = append(work, p)
			}
		}
		if len(work) == 0 {
			continue
		}
		loop := &Loop{Header: header, nest: n}
		n.Loops = append(n.Loops, loop)
		n.innermost[header.ID] = loop
		for len(work) > 0 {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			inner := n.Of(b)
			for inner != nil && inner.Parent != nil {
				inner = inner.Parent
			}
			switch {
			case inner == loop || !n.Reachable(b):
			case inner == nil:
				n.innermost[b.ID] = loop
				work = append(work, b.Preds...)
			default:
				inner.Parent = loop
				loop.Height = max(loop.Height, inner.Height+1)
				work = append(work, inner.Header.Preds...)
			}
		}
	}
	for _, b := range n.Order {
		for l := n.Of(b); l != nil; l = l.Parent {
			l.Blocks = append(l.Blocks, b)
		}
	}
	return n
}

// Of returns the innermost loop around b. That is nil for a leaf's nil block, and for a block
// made after the loops were found.
func (n *Nest) Of(b *Block) *Loop {
	if b == nil || b.ID >= len(n.innermost) {
		return nil
	}
	return n.innermost[b.ID]
}

// Contains reports whether b is in the loop.
func (l *Loop) Contains(b *Block) bool {
	for inner := l.nest.Of(b); inner != nil; inner = inner.Parent {
		if inner == l {
			return true
		}
	}
	return false
}
