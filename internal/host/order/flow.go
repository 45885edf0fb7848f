package order

import "golang.org/x/tools/go/ssa"

// A Flow holds what one walk over a function's blocks finds.
type Flow struct {
	Postorder []*ssa.BasicBlock
	BackEdges map[[2]*ssa.BasicBlock]bool // every loop has one
	Headers   map[*ssa.BasicBlock]bool    // their targets
	InLoop    map[*ssa.BasicBlock]bool
}

// NewFlow walks over fn.
func NewFlow(fn *ssa.Function) *Flow {
	g := &Flow{
		BackEdges: map[[2]*ssa.BasicBlock]bool{},
		Headers:   map[*ssa.BasicBlock]bool{},
		InLoop:    map[*ssa.BasicBlock]bool{},
	}
	// low is the least depth of a block, still open, that can be reached from a block.
	depth, low, open := make([]int, len(fn.Blocks)), make([]int, len(fn.Blocks)), make([]bool, len(fn.Blocks))
	var visit func(*ssa.BasicBlock, int)
	visit = func(b *ssa.BasicBlock, d int) {
		depth[b.Index], low[b.Index], open[b.Index] = d, len(fn.Blocks)+1, true
		for _, next := range b.Succs {
			if open[next.Index] {
				g.BackEdges[[2]*ssa.BasicBlock{b, next}], g.Headers[next] = true, true
				low[b.Index] = min(low[b.Index], depth[next.Index])
				continue
			}
			if depth[next.Index] == 0 {
				visit(next, d+1)
			}
			low[b.Index] = min(low[b.Index], low[next.Index])
		}
		open[b.Index], g.InLoop[b] = false, low[b.Index] <= d
		g.Postorder = append(g.Postorder, b)
	}
	visit(fn.Blocks[0], 1)
	return g
}

// Size returns the number of instructions in fn.
func Size(fn *ssa.Function) (instructions int) {
	for _, b := range fn.Blocks {
		instructions += len(b.Instrs)
	}
	return instructions
}

// LoopSize returns the number of instructions in the loop that starts at header. It stops counting after most.
func LoopSize(header *ssa.BasicBlock, most int) (instructions int) {
	seen := map[*ssa.BasicBlock]bool{}
	for work := []*ssa.BasicBlock{header}; len(work) > 0 && instructions < most; work = work[1:] {
		instructions += len(work[0].Instrs)
		for _, pred := range work[0].Preds {
			if !seen[pred] && pred != header && header.Dominates(pred) {
				seen[pred], work = true, append(work, pred)
			}
		}
	}
	return instructions
}
