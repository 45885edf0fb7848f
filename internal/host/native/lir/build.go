package lir

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
)

// A Builder adds values to the end of a block, and folds those that it can.
type Builder struct {
	*Func
	Block  *Block
	Source *frame.Source // of the values that can call

	known *knowledge // nil except while simplifying
}

// NewBuilder starts a function.
func NewBuilder() *Builder {
	f := &Func{constants: map[constant]*Value{}, localBytes: headerBytes}
	return &Builder{Func: f, Block: f.NewBlock()}
}

// add returns the result of v, which is nil if that has none and is not needed.
func (b *Builder) add(v Value) *Value {
	v.Source = b.Source
	return b.place(b.newValue(v))
}

func (b *Builder) place(v *Value) *Value {
	if folded := b.fold(v); folded != v {
		return folded
	}
	if b.known != nil {
		if earlier := b.known.find(v, b.Block); earlier != nil {
			return earlier
		}
	}
	v.block = b.Block
	b.Block.Values = append(b.Block.Values, v)
	return v
}

// Const returns the value of type t with these bits.
func (b *Builder) Const(t Type, bits int64) *Value { return b.constant(Const, t, bits) }

// Int returns an integer.
func (b *Builder) Int(n int64) *Value { return b.Const(Int, n) }

// Float returns a float of type t.
func (b *Builder) Float(t Type, x float64) *Value {
	if t == Float32 {
		return b.Const(t, int64(math.Float32bits(float32(x))))
	}
	return b.Const(t, int64(math.Float64bits(x)))
}

// Pointer returns p, and keeps what it points to alive.
func (b *Builder) Pointer(p unsafe.Pointer) *Value {
	known := len(b.constants)
	v := b.Const(Pointer, int64(uintptr(p)))
	if len(b.constants) > known {
		b.Retain(p)
	}
	return v
}

// Op returns the result of an operation that has the type of its first operand.
func (b *Builder) Op(op Op, args ...*Value) *Value {
	return b.add(Value{Op: op, Type: args[0].Type, Args: args})
}

// Cast returns the result of Convert or Reinterpret.
func (b *Builder) Cast(op Op, to Type, x *Value) *Value {
	return b.add(Value{Op: op, Type: to, Args: []*Value{x}})
}

// Extend returns the integer that the low bits of x are.
func (b *Builder) Extend(w Width, x *Value) *Value {
	return b.add(Value{Op: Extend, Type: x.Type, Width: w, Args: []*Value{x}})
}

// Compare returns 1 or 0.
func (b *Builder) Compare(c Cond, x, y *Value) *Value {
	return b.add(Value{Op: Compare, Type: Int, Cond: c, Args: []*Value{x, y}})
}

// Select returns one of two integers or pointers.
func (b *Builder) Select(condition, ifTrue, ifFalse *Value) *Value {
	return b.add(Value{Op: Select, Type: ifTrue.Type, Cond: Ne, Args: []*Value{condition, b.Int(0), ifTrue, ifFalse}})
}

// Offset returns the address some bytes after base.
func (b *Builder) Offset(base *Value, bytes int64) *Value {
	if !fits32(bytes) {
		return b.Element(base, b.Int(bytes), 1)
	}
	return b.add(Value{Op: Offset, Type: base.Type, Int: bytes, Args: []*Value{base}})
}

// Element returns the address of an element of that size.
func (b *Builder) Element(base, index *Value, size int64) *Value {
	scale := min(size&-size, 8)
	if size == 0 {
		return base
	}
	index = b.Op(Mul, index, b.Int(size/scale))
	return b.add(Value{Op: Offset, Type: base.Type, Scale: uint8(scale), Args: []*Value{base, index}})
}

// TypeOf returns how a scalar of that kind is held.
func TypeOf(kind reflect.Kind) (Type, Width) {
	switch kind {
	case reflect.UnsafePointer:
		return Pointer, Whole
	case reflect.Float32:
		return Float32, Whole
	case reflect.Float64:
		return Float64, Whole
	case reflect.Bool, reflect.Uint8:
		return Int, U8
	case reflect.Int8:
		return Int, S8
	case reflect.Uint16:
		return Int, U16
	case reflect.Int16:
		return Int, S16
	case reflect.Uint32:
		return Int, U32
	case reflect.Int32:
		return Int, S32
	}
	return Int, Whole
}

// Load reads a scalar of the value at address.
func (b *Builder) Load(address *Value, s abi.Scalar) *Value {
	t, w := TypeOf(s.Kind)
	return b.add(Value{Op: Load, Type: t, Width: w, Int: int64(s.Offset), Args: []*Value{address}})
}

// Store writes a scalar of the value at address, which may be in the heap.
func (b *Builder) Store(address *Value, s abi.Scalar, x *Value) {
	b.store(address, s, x, s.IsPointer())
}

// Put is Store for the stack, and for memory in which the collector does not look.
func (b *Builder) Put(address *Value, s abi.Scalar, x *Value) { b.store(address, s, x, false) }

func (b *Builder) store(address *Value, s abi.Scalar, x *Value, barrier bool) {
	_, w := TypeOf(s.Kind)
	b.add(Value{Op: Store, Width: w, Barrier: barrier, Int: int64(s.Offset), Args: []*Value{x, address}})
}

// Alloc returns the address of a new zero variable.
func (b *Builder) Alloc(shape *abi.Type) *Value {
	return b.add(Value{Op: Alloc, Type: Pointer, Shape: shape})
}

// Scratch returns the address of memory in the frame, for use until the next call of Scratch.
func (b *Builder) Scratch(size uintptr) *Value {
	if b.scratch == 0 {
		b.scratch = b.localBytes
	}
	b.localBytes = max(b.localBytes, b.scratch+alignUp(int64(size)+1))
	return b.constant(Local, Pointer, b.scratch)
}

// Cell returns the address of a place in the frame for one scalar. All cells must precede Scratch.
func (b *Builder) Cell(forPointer bool) *Value {
	if forPointer {
		b.pointerCells++
		return b.constant(PointerCell, Pointer, 8*int64(b.pointerCells-1))
	}
	b.localBytes += 8
	return b.constant(Local, Pointer, b.localBytes-8)
}

// Reentry goes on in a block that only Go can start, in which nothing that was computed before may
// be used. It returns the block where the code so far goes on.
func (b *Builder) Reentry() (usual *Block) { return b.fork(Value{Op: Reenter}) }

func alignUp(n int64) int64 { return (n + 7) &^ 7 }

func fits32(n int64) bool { return n == int64(int32(n)) }

// Keep keeps what the pointers among values point to alive until here.
func (b *Builder) Keep(values []*Value) {
	for _, v := range values {
		if v.Type == Pointer && !v.floating() {
			b.add(Value{Op: Keep, Args: []*Value{v}})
		}
	}
}

// Poll lets the runtime have a turn now and then. Loops need none: they get theirs in the end.
func (b *Builder) Poll(cost int) { b.add(Value{Op: Poll, Int: int64(cost)}) }

// Jump ends the block. args are for the phis of to.
func (b *Builder) Jump(to *Block, args ...*Value) {
	for i, arg := range args {
		to.Phis[i].Args = append(to.Phis[i].Args, arg)
	}
	b.end(Value{Op: Jump}, to)
}

// Branch ends the block, and returns the two that follow.
func (b *Builder) Branch(condition *Value) (ifTrue, ifFalse *Block) {
	ifTrue, ifFalse = b.NewBlock(), b.NewBlock()
	b.end(Value{Op: If, Cond: Ne, Args: []*Value{condition, b.Int(0)}}, ifTrue, ifFalse)
	return ifTrue, ifFalse
}

// Unreachable ends a block that never gets this far.
func (b *Builder) Unreachable() {
	b.Block.Cold = b.Block != b.Blocks[0]
	b.end(Value{Op: Nowhere})
}

func (b *Builder) end(v Value, succs ...*Block) {
	v.block, v.Source = b.Block, b.Source
	b.Block.End, b.Block.Succs = b.newValue(v), succs
	for _, next := range succs {
		next.Preds = append(next.Preds, b.Block)
	}
}

// An Arm builds one way through a branch, and returns its results.
type Arm func() []*Value

// Choose runs one of two arms.
func (b *Builder) Choose(condition *Value, ifTrue, ifFalse Arm) []*Value {
	return b.choose(condition, ifTrue, ifFalse, false)
}

// Usually is Choose for a condition that seldom fails.
func (b *Builder) Usually(condition *Value, ifTrue, ifFalse Arm) []*Value {
	return b.choose(condition, ifTrue, ifFalse, true)
}

func (b *Builder) choose(condition *Value, ifTrue, ifFalse Arm, usually bool) []*Value {
	if condition.IsConst(0) {
		return ifFalse()
	} else if condition.Op == Const {
		return ifTrue()
	}
	first, second := b.Branch(condition)
	second.Cold = usually
	return b.Join([]Path{b.follow(first, ifTrue), b.follow(second, ifFalse)})
}

func (b *Builder) follow(start *Block, arm Arm) Path {
	b.Block = start
	results := arm()
	return Path{b.Block, results}
}

// Just is the arm that has these results.
func Just(results ...*Value) Arm { return func() []*Value { return results } }

// A Path is a block that has not been ended, with its results.
type Path struct {
	Block   *Block
	Results []*Value
}

// Join goes on where all the paths meet, and returns their results.
func (b *Builder) Join(paths []Path) []*Value {
	if len(paths) == 1 {
		b.Block = paths[0].Block
		return paths[0].Results
	}
	joined := b.NewBlock()
	for _, result := range paths[0].Results {
		b.NewPhi(joined, result.Type)
	}
	for _, path := range paths {
		b.Block = path.Block
		b.Jump(joined, path.Results...)
	}
	b.Block = joined
	return joined.Phis[:len(joined.Phis):len(joined.Phis)]
}
