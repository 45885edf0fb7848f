package ir

import (
	"fmt"
	"math"
)

// A Builder appends values to a block, folding them as it goes.
type Builder struct {
	*Func
	Block *Block
	Pos   *Pos
	// Intern, if set, returns an earlier value that can stand for v, or nil.
	Intern func(v *Value) *Value
}

// At returns a builder that appends to b.
func (f *Func) At(b *Block) *Builder { return &Builder{Func: f, Block: b} }

// Before runs emit with a builder that inserts before the terminator of b.
func (f *Func) Before(b *Block, emit func(*Builder)) {
	last := b.Last()
	b.Values = b.Values[:len(b.Values)-1]
	emit(&Builder{Func: f, Block: b, Pos: last.Pos})
	b.Values = append(b.Values, last)
}

// Rewrite passes each value of f, phis aside, to edit with a builder placed before it.
// edit returns the value itself to keep it, another to replace it, or nil to drop it.
func (f *Func) Rewrite(edit func(b *Builder, v *Value) *Value) {
	b := f.At(nil)
	for _, block := range f.Blocks {
		values := block.Values
		b.Block, block.Values = block, make([]*Value, 0, len(values))
		for _, v := range values {
			if v.Op == Copy {
				continue
			}
			v.ResolveArgs()
			b.Pos = v.Pos
			switch w := edit(b, v); {
			case w == v:
				block.Values = append(block.Values, v)
			case w != nil:
				v.Replace(w)
			}
		}
	}
	f.ResolveCopies()
}

// Append adds v to the block and returns it, or returns a simpler value that equals it.
func (b *Builder) Append(v *Value) *Value {
	if v.Pos == nil {
		v.Pos = b.Pos
	}
	if v.Op.IsPure() {
		if w := b.fold(v); w != nil {
			return w
		}
	}
	if b.Intern != nil {
		if w := b.Intern(v); w != nil {
			return w
		}
	}
	v.Block = b.Block
	b.Block.Values = append(b.Block.Values, v)
	return v
}

// Emit appends an operation.
func (b *Builder) Emit(op Op, t Type, args ...*Value) *Value {
	return b.Append(b.NewValue(op, t, args...))
}

// EmitInt appends an operation that has an Int.
func (b *Builder) EmitInt(op Op, t Type, n int64, args ...*Value) *Value {
	return b.EmitAux(op, t, n, nil, args...)
}

// EmitAux appends an operation that has an Int and an Aux.
func (b *Builder) EmitAux(op Op, t Type, n int64, aux fmt.Stringer, args ...*Value) *Value {
	v := b.NewValue(op, t, args...)
	v.Int, v.Aux = n, aux
	return b.Append(v)
}

// Binary appends an operation on two values. A comparison gives Bool, the others the type of x.
func (b *Builder) Binary(op Op, x, y *Value) *Value {
	if op.IsComparison() {
		return b.Emit(op, Bool, x, y)
	}
	return b.Emit(op, x.Type, x, y)
}

// Imm is Binary with a constant.
func (b *Builder) Imm(op Op, x *Value, n int64) *Value {
	if op.IsShift() {
		return b.Binary(op, x, b.Const(I32, n))
	}
	return b.Binary(op, x, b.Const(x.Type, n))
}

// Not appends the negation of a Bool or the complement of an integer.
func (b *Builder) Not(x *Value) *Value { return b.Imm(Xor, x, -1) }

// Choose appends a Select.
func (b *Builder) Choose(cond, x, y *Value) *Value { return b.Emit(Select, x.Type, cond, x, y) }

// Int64 returns an I64 constant.
func (b *Builder) Int64(n int64) *Value { return b.Const(I64, n) }

// Bool returns a Bool constant.
func (b *Builder) Bool(truth bool) *Value { return b.Const(Bool, bit(truth)) }

// Float returns a constant of a float type.
func (b *Builder) Float(t Type, x float64) *Value { return b.Const(t, floatBits(t, x)) }

// Register returns the value of a register.
func (b *Builder) Register(r Register) *Value { return b.Leaf(Special, I32, int64(r), nil) }

// Address returns the address of a variable.
func (b *Builder) Address(v *Var) *Value { return b.Leaf(Addr, Ptr, 0, v) }

// Offset appends p plus a number of bytes.
func (b *Builder) Offset(p *Value, bytes int64) *Value { return b.EmitInt(Offset, Ptr, bytes, p) }

// Index appends the address of element i, where elements have the given size.
func (b *Builder) Index(p, i *Value, size int64) *Value { return b.EmitInt(Index, Ptr, size, p, i) }

// Jump ends the block with a jump.
func (b *Builder) Jump(to *Block) {
	b.Emit(Jump, Void)
	b.Block.AddEdge(to)
}

// Branch ends the block with a branch.
func (b *Builder) Branch(cond *Value, yes, no *Block) {
	b.Emit(Branch, Void, cond)
	b.Block.AddEdge(yes)
	b.Block.AddEdge(no)
}

// If builds a conditional and returns the merged results of its two arms.
func (b *Builder) If(cond *Value, then, otherwise func() []*Value) []*Value {
	arms := [2]func() []*Value{then, otherwise}
	if cond.Op == Const {
		return arms[1-cond.Int]()
	}
	starts, join := [2]*Block{b.NewBlock(), b.NewBlock()}, b.NewBlock()
	b.Branch(cond, starts[0], starts[1])
	var results [2][]*Value
	for i, arm := range arms {
		b.Block = starts[i]
		results[i] = arm()
		b.Jump(join)
	}
	b.Block = join
	merged := make([]*Value, len(results[0]))
	for i, v := range results[0] {
		merged[i] = b.NewPhi(join, v.Type, v, results[1][i])
	}
	return merged
}

// Repeat builds a loop that runs body for each I64 from 0 to n-1.
func (b *Builder) Repeat(n *Value, body func(i *Value)) {
	head, inside, done := b.NewBlock(), b.NewBlock(), b.NewBlock()
	b.Jump(head)
	i := b.NewPhi(head, I64, b.Int64(0))
	b.Block = head
	b.Branch(b.Binary(Lt, i, n), inside, done)
	b.Block = inside
	body(i)
	i.Args = append(i.Args, b.Imm(Add, i, 1))
	b.Jump(head)
	b.Block = done
}

func bit(truth bool) int64 {
	if truth {
		return 1
	}
	return 0
}

func floatBits(t Type, x float64) int64 {
	if t == F32 {
		return int64(math.Float32bits(float32(x)))
	}
	return int64(math.Float64bits(x))
}

// FloatValue returns the number that a float constant holds.
func (v *Value) FloatValue() float64 { return floatOf(v.Type, v.Int) }

func floatOf(t Type, bits int64) float64 {
	if t == F32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(uint64(bits))
}
