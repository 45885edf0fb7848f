package ir

import "slices"

// Dominators is the dominator tree of a function.
type Dominators struct {
	// Order has the reachable blocks, each before those that it dominates and, back edges aside,
	// after its predecessors.
	Order []*Block

	nodes []domNode
}

type domNode struct {
	parent      *Block
	children    []*Block
	first, last int // the range of Order that the block dominates
}

// ReversePostorder returns the reachable blocks, with a branch's first successor ahead of its second.
func (f *Func) ReversePostorder() []*Block {
	order := make([]*Block, 0, len(f.Blocks))
	seen := make([]bool, f.numBlocks)
	var visit func(*Block)
	visit = func(b *Block) {
		seen[b.ID] = true
		for _, s := range slices.Backward(b.Succs) {
			if !seen[s.ID] {
				visit(s)
			}
		}
		order = append(order, b)
	}
	visit(f.Blocks[0])
	slices.Reverse(order)
	return order
}

// Dominators computes the tree by the iterative method of Cooper, Harvey and Kennedy.
func (f *Func) Dominators() *Dominators {
	order := f.ReversePostorder()
	d := &Dominators{nodes: make([]domNode, f.numBlocks)}
	rank := make([]int, f.numBlocks)
	for i, b := range order {
		rank[b.ID] = i + 1
	}
	common := func(a, b *Block) *Block {
		for a != b {
			if rank[a.ID] > rank[b.ID] {
				a = d.Parent(a)
			} else {
				b = d.Parent(b)
			}
		}
		return a
	}
	for changed := true; changed; {
		changed = false
		for _, b := range order[1:] {
			var parent *Block
			for _, p := range slices.Backward(b.Preds) {
				switch {
				case p != order[0] && d.Parent(p) == nil:
				case parent == nil:
					parent = p
				default:
					parent = common(parent, p)
				}
			}
			changed = changed || parent != d.Parent(b)
			d.nodes[b.ID].parent = parent
		}
	}
	for _, b := range order[1:] {
		node := &d.nodes[d.Parent(b).ID]
		node.children = append(node.children, b)
	}
	d.Order = order[:0]
	d.number(f.Blocks[0])
	return d
}

func (d *Dominators) number(b *Block) {
	d.Order = append(d.Order, b)
	d.nodes[b.ID].first = len(d.Order)
	for _, c := range d.Children(b) {
		d.number(c)
	}
	d.nodes[b.ID].last = len(d.Order)
}

// Parent returns the immediate dominator of b.
func (d *Dominators) Parent(b *Block) *Block { return d.nodes[b.ID].parent }

// Children returns the blocks that b immediately dominates, in reverse postorder.
func (d *Dominators) Children(b *Block) []*Block { return d.nodes[b.ID].children }

// Reachable reports whether some path leads to b.
func (d *Dominators) Reachable(b *Block) bool { return d.nodes[b.ID].first != 0 }

// Dominates reports whether every path to the reachable block b passes through a.
func (d *Dominators) Dominates(a, b *Block) bool {
	at := d.nodes[b.ID].first
	return d.nodes[a.ID].first <= at && at <= d.nodes[a.ID].last
}

// Precedes reports whether a comes before b in Order.
func (d *Dominators) Precedes(a, b *Block) bool { return d.nodes[a.ID].first < d.nodes[b.ID].first }
