package ir

import (
	"fmt"
	"iter"
	"slices"
)

// A Func is a kernel or a function that it calls.
type Func struct {
	Name    string
	Params  []Parameter
	Results []Parameter
	Blocks  []*Block // the first is the entry and has no predecessors; none for an external function
	// KeepLoads makes loads from shared and global memory count as effects.
	KeepLoads bool

	leaves    map[leafKey]*Value
	numValues int32
	numBlocks int
}

// A Parameter describes a parameter or a result.
type Parameter struct {
	Name   string
	Type   Type
	Width  Width
	Space  Space // of a pointer
	Bytes  int   // for a pointer: the parameter itself is that many bytes, and this is their address
	Length bool  // it is the length of a slice
}

type leafKey struct {
	op   Op
	typ  Type
	bits int64
	aux  fmt.Stringer
}

// A Block is a run of values with one entry. No two of its successors are the same block.
type Block struct {
	ID     int
	Phis   []*Value
	Values []*Value // the last is the terminator
	Preds  []*Block
	Succs  []*Block
	Rolled bool // it heads a loop that should not be unrolled any further
}

// NumValues returns a bound on the IDs of f's values.
func (f *Func) NumValues() int { return int(f.numValues) }

// NumBlocks returns a bound on the IDs of f's blocks.
func (f *Func) NumBlocks() int { return f.numBlocks }

// NewBlock adds an empty block.
func (f *Func) NewBlock() *Block {
	b := &Block{ID: f.numBlocks}
	f.numBlocks++
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue returns a value that is in no block yet.
func (f *Func) NewValue(op Op, t Type, args ...*Value) *Value {
	f.numValues++
	return &Value{ID: f.numValues - 1, Op: op, Type: t, Args: args}
}

// NewPhi adds a phi to b. The caller completes its arguments.
func (f *Func) NewPhi(b *Block, t Type, args ...*Value) *Value {
	phi := f.NewValue(Phi, t, args...)
	phi.Block = b
	b.Phis = append(b.Phis, phi)
	return phi
}

// Leaf returns f's one value with these properties.
func (f *Func) Leaf(op Op, t Type, bits int64, aux fmt.Stringer) *Value {
	key := leafKey{op, t, bits, aux}
	v := f.leaves[key]
	if v == nil {
		v = f.NewValue(op, t)
		v.Int, v.Aux = bits, aux
		if f.leaves == nil {
			f.leaves = map[leafKey]*Value{}
		}
		f.leaves[key] = v
	}
	if v.Op == Copy {
		return v.Resolved()
	}
	return v
}

// Const returns the constant with these bits.
func (f *Func) Const(t Type, bits int64) *Value { return f.Leaf(Const, t, normalize(t, bits), nil) }

// Param returns parameter number i.
func (f *Func) Param(i int) *Value { return f.Leaf(Param, f.Params[i].Type, int64(i), nil) }

// AddParam appends a parameter and returns its value.
func (f *Func) AddParam(p Parameter) *Value {
	f.Params = append(f.Params, p)
	return f.Param(len(f.Params) - 1)
}

// All yields the phis and values of every block.
func (f *Func) All() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for _, b := range f.Blocks {
			for v := range b.All() {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// Leaves returns the leaves that f uses, in the order of their first use.
func (f *Func) Leaves() []*Value {
	var leaves []*Value
	seen := make([]bool, f.numValues)
	for v := range f.All() {
		for _, a := range v.Args {
			if a.Op.IsLeaf() && !seen[a.ID] {
				seen[a.ID] = true
				leaves = append(leaves, a)
			}
		}
	}
	return leaves
}

// UseCounts returns how often each value is an argument, by ID.
func (f *Func) UseCounts() []int32 {
	uses := make([]int32, f.numValues)
	for v := range f.All() {
		for _, a := range v.Args {
			uses[a.ID]++
		}
	}
	return uses
}

// ResolveCopies updates the users of replaced values and drops those values.
func (f *Func) ResolveCopies() {
	for _, b := range f.Blocks {
		b.Remove(func(v *Value) bool { return v.Op == Copy })
		for v := range b.All() {
			v.ResolveArgs()
		}
	}
}

// All yields the block's phis, then its values.
func (b *Block) All() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for _, list := range [2][]*Value{b.Phis, b.Values} {
			for _, v := range list {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// Remove drops the phis and values that match.
func (b *Block) Remove(match func(*Value) bool) {
	b.Phis = slices.DeleteFunc(b.Phis, match)
	b.Values = slices.DeleteFunc(b.Values, match)
}

// Last returns the block's terminator.
func (b *Block) Last() *Value { return b.Values[len(b.Values)-1] }

// PredIndex returns the position of p among b's predecessors, and so among the arguments of b's phis.
func (b *Block) PredIndex(p *Block) int { return slices.Index(b.Preds, p) }

// AddEdge makes s a successor of b. The caller extends the phis of s.
func (b *Block) AddEdge(s *Block) {
	b.Succs = append(b.Succs, s)
	s.Preds = append(s.Preds, b)
}

// RemovePred drops p from b's predecessors and phis. The caller updates p's successors.
func (b *Block) RemovePred(p *Block) {
	i := b.PredIndex(p)
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, phi := range b.Phis {
		if phi.Op == Phi {
			phi.Args = slices.Delete(phi.Args, i, i+1)
		}
	}
}

// Redirect moves b's edge from one successor to another. The caller extends the phis of the new one.
func (b *Block) Redirect(from, to *Block) {
	from.RemovePred(b)
	b.Succs[slices.Index(b.Succs, from)] = to
	to.Preds = append(to.Preds, b)
}

// TakeSuccs gives b the outgoing edges of another block.
func (b *Block) TakeSuccs(from *Block) {
	b.Succs, from.Succs = from.Succs, nil
	for _, s := range b.Succs {
		s.Preds[s.PredIndex(from)] = b
	}
}

// SplitEdge puts a new block on the edge from p to s and returns it.
func (f *Func) SplitEdge(p, s *Block) *Block {
	mid := f.NewBlock()
	mid.Preds, mid.Succs = []*Block{p}, []*Block{s}
	p.Succs[slices.Index(p.Succs, s)] = mid
	s.Preds[s.PredIndex(p)] = mid
	f.At(mid).Emit(Jump, Void)
	return mid
}

// SplitAt takes v out of its block and moves what followed it into a new block, which it returns.
// The first part is left without a terminator.
func (f *Func) SplitAt(v *Value) *Block {
	b, rest := v.Block, f.NewBlock()
	i := slices.Index(b.Values, v)
	rest.Values = slices.Clone(b.Values[i+1:])
	b.Values = b.Values[:i]
	for _, w := range rest.Values {
		w.Block = rest
	}
	rest.TakeSuccs(b)
	return rest
}

// Clone returns a copy of f in which values and blocks have the same IDs.
// Calls still name the original functions.
func (f *Func) Clone() *Func {
	g := *f
	g.Params = slices.Clone(f.Params)
	g.leaves = make(map[leafKey]*Value, len(f.leaves))
	values, blocks := make([]*Value, f.numValues), make([]*Block, f.numBlocks)
	twin := func(v *Value) *Value {
		if values[v.ID] == nil {
			w := *v
			values[v.ID] = &w
			if v.Op.IsLeaf() {
				g.leaves[leafKey{v.Op, v.Type, v.Int, v.Aux}] = &w
			}
		}
		return values[v.ID]
	}
	block := func(b *Block) *Block { return blocks[b.ID] }
	for _, b := range f.Blocks {
		blocks[b.ID] = &Block{ID: b.ID, Rolled: b.Rolled}
	}
	g.Blocks = mapped(f.Blocks, block)
	for _, b := range f.Blocks {
		c := block(b)
		c.Phis, c.Values = mapped(b.Phis, twin), mapped(b.Values, twin)
		c.Preds, c.Succs = mapped(b.Preds, block), mapped(b.Succs, block)
		for v := range c.All() {
			v.Block, v.Args = c, mapped(v.Args, twin)
		}
	}
	return &g
}

func mapped[T any](list []T, f func(T) T) []T {
	out := make([]T, len(list))
	for i, x := range list {
		out[i] = f(x)
	}
	return out
}
