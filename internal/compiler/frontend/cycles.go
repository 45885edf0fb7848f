package frontend

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// A cycle is a loop in the widest sense: blocks that all reach each other. With goto it may have several entries.
type cycle struct{ blocks map[*ir.Block]bool }

// cycles are those of a function. The ones inside a cycle are what is left without its entries.
type cycles struct {
	innermost map[*ir.Block]*cycle
	entered   map[*ir.Block]*cycle // by each of its entries
}

func findCycles(f *ir.Func) *cycles {
	c := &cycles{map[*ir.Block]*cycle{}, map[*ir.Block]*cycle{}}
	c.find(f.Blocks)
	return c
}

func (c *cycles) find(blocks []*ir.Block) {
	for _, component := range components(blocks) {
		if len(component) == 1 && !slices.Contains(component[0].Succs, component[0]) {
			continue
		}
		loop := &cycle{map[*ir.Block]bool{}}
		for _, b := range component {
			loop.blocks[b], c.innermost[b] = true, loop
		}
		var inside []*ir.Block
		for _, b := range component {
			if slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return !loop.blocks[p] }) {
				c.entered[b] = loop
			} else {
				inside = append(inside, b)
			}
		}
		c.find(inside)
	}
}

// components returns the strongly connected components among some blocks, by Kosaraju's algorithm.
func components(blocks []*ir.Block) (found [][]*ir.Block) {
	waiting := make(map[*ir.Block]bool, len(blocks))
	var search func(b *ir.Block, forward bool, order []*ir.Block) []*ir.Block
	search = func(b *ir.Block, forward bool, order []*ir.Block) []*ir.Block {
		if !waiting[b] {
			return order
		}
		waiting[b] = false
		neighbours := b.Preds
		if forward {
			neighbours = b.Succs
		}
		for _, next := range neighbours {
			order = search(next, forward, order)
		}
		return append(order, b)
	}
	restart := func() {
		for _, b := range blocks {
			waiting[b] = true
		}
	}
	var finished []*ir.Block
	restart()
	for _, b := range blocks {
		finished = search(b, true, finished)
	}
	restart()
	for _, b := range slices.Backward(finished) {
		if component := search(b, false, nil); component != nil {
			found = append(found, component)
		}
	}
	return found
}
