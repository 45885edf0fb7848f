package debug

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"

	"github.com/gpurepl/gpurepl/stdlib"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

func (c *compiler) expression(e ast.Expr) value {
	known := c.info.Types[e]
	switch {
	case known.Value != nil:
		return constantValue(known.Type, known.Value)
	case known.IsNil():
		return computed(types.Typ[types.UntypedNil], func(*thread) uint64 { return 0 })
	case !known.IsValue():
		fail("%s is not a value", types.ExprString(e))
	}
	typ := types.Default(known.Type)
	switch e := e.(type) {
	case *ast.Ident:
		if v, ok := c.variables[c.info.Uses[e]]; ok {
			return v
		}
	case *ast.ParenExpr:
		return c.expression(e.X)
	case *ast.StarExpr:
		return c.expression(e.X).pointee()
	case *ast.SelectorExpr:
		return c.selector(e)
	case *ast.IndexExpr:
		return index(c.expression(e.X), c.expression(e.Index))
	case *ast.SliceExpr:
		return c.slice(e)
	case *ast.TypeAssertExpr:
		return c.expression(e.X).asserted(typ)
	case *ast.UnaryExpr:
		return unary(e.Op, c.expression(e.X))
	case *ast.BinaryExpr:
		return binaryOperation(e.Op, typ, c.expression(e.X), c.expression(e.Y))
	case *ast.CallExpr:
		return c.call(e, typ)
	}
	fail("the debugger cannot evaluate %s", types.ExprString(e))
	return value{}
}

// followed returns what a pointer points to, and any other value itself.
func followed(v value) value {
	if _, ok := v.typ.Underlying().(*types.Pointer); ok {
		return v.pointee()
	}
	return v
}

func (c *compiler) selector(e *ast.SelectorExpr) value {
	selection := c.info.Selections[e]
	if v, ok := c.info.Uses[e.Sel].(*types.Var); ok && selection == nil && c.note != nil {
		if g := c.thread.globalOf(v); g != nil {
			return c.thread.global(c.note, g)
		}
		panic(mistake{errAbsent})
	}
	if selection == nil || selection.Kind() != types.FieldVal {
		fail("%s is a function, which has no value to show", types.ExprString(e))
	}
	v := c.expression(e.X)
	for _, i := range selection.Index() {
		v = followed(v).field(i)
	}
	return v
}

// A sequence is an array, a slice or a *gpu.Array.
type sequence struct {
	elem    types.Type
	length  func(t *thread) int64
	element func(i func(t *thread) int64) value // unchecked
}

// gpuType returns the type if it is the one of package gpu with that name.
func gpuType(t types.Type, name string) *types.Named {
	named, ok := types.Unalias(t).(*types.Named)
	if ok && named.Obj().Name() == name && named.Obj().Pkg().Path() == stdlib.GPU {
		return named
	}
	return nil
}

// asSlice returns a *gpu.Array as the slice that it is on the device, and any other value as it is.
func asSlice(v value) value {
	pointer, ok := v.typ.Underlying().(*types.Pointer)
	if !ok || gpuType(pointer.Elem(), "Array") == nil {
		return v
	}
	elem := gpuType(pointer.Elem(), "Array").TypeArgs().At(0)
	return value{typ: types.NewSlice(elem), read: func(t *thread, p piece) uint64 {
		header := v.read(t, pointerPiece)
		if header&onHost != 0 {
			panic(mistake{errAbsent})
		}
		p.offset = min(p.offset, lengthPiece.offset)
		return t.load(header, p)
	}}
}

func sequenceOf(v value) (s sequence) {
	v = followed(asSlice(v))
	switch u := v.typ.Underlying().(type) {
	case *types.Array:
		size := sizes.Sizeof(u.Elem())
		return sequence{u.Elem(), func(*thread) int64 { return u.Len() }, func(i func(*thread) int64) value {
			return v.part(u.Elem(), func(t *thread) int64 { return i(t) * size })
		}}
	case *types.Slice:
		size := sizes.Sizeof(u.Elem())
		length := func(t *thread) int64 { return int64(v.read(t, lengthPiece)) }
		return sequence{u.Elem(), length, func(i func(*thread) int64) value {
			return inMemory(u.Elem(), func(t *thread) uint64 {
				offset := i(t) * size
				return v.read(t, pointerPiece) + uint64(offset)
			})
		}}
	}
	if !is(v.typ, types.IsString) {
		fail("the debugger cannot look into a %v", v.typ)
	}
	elem := types.Typ[types.Byte]
	return sequence{elem, func(t *thread) int64 { return int64(len(v.text(t))) }, func(i func(*thread) int64) value {
		return computed(elem, func(t *thread) uint64 { return uint64(v.text(t)[i(t)]) })
	}}
}

func index(v, at value) value {
	s, number := sequenceOf(v), at.integer()
	return s.element(func(t *thread) int64 {
		i, n := int64(number(t)), s.length(t)
		if i < 0 || i >= n {
			fail("index out of range [%d] with length %d", i, n)
		}
		return i
	})
}

// slice gives a slice whose address is that of a window on the operand, since an array may have none.
func (c *compiler) slice(e *ast.SliceExpr) value {
	v := c.expression(e.X)
	if is(v.typ, types.IsString) || e.Slice3 {
		fail("the debugger cannot evaluate %s", types.ExprString(e))
	}
	s := sequenceOf(v)
	bound := func(e ast.Expr, otherwise func(*thread) int64) func(*thread) int64 {
		if e == nil {
			return otherwise
		}
		n := c.expression(e).integer()
		return func(t *thread) int64 { return int64(n(t)) }
	}
	low, high := bound(e.Low, func(*thread) int64 { return 0 }), bound(e.High, s.length)
	start, capacity := c.thread.window(s), builtin("cap", types.Typ[types.Int], []value{v}).integer()
	return words(types.NewSlice(s.elem), func(t *thread) [3]uint64 {
		from, to, n := low(t), high(t), int64(capacity(t))
		if from < 0 || from > to || to > n {
			fail("slice bounds out of range [%d:%d] with capacity %d", from, to, n)
		}
		return [3]uint64{start + uint64(from*sizes.Sizeof(s.elem)), uint64(to - from), uint64(n - from)}
	})
}

// window returns an address at which the elements of a sequence can be read.
func (l *launch) window(s sequence) uint64 {
	size := max(sizes.Sizeof(s.elem), 1)
	return l.addressOf(value{read: func(t *thread, p piece) uint64 {
		i := p.offset / size
		p.offset %= size
		return s.element(func(*thread) int64 { return i }).read(t, p)
	}})
}

func (c *compiler) call(e *ast.CallExpr, typ types.Type) value {
	var args []value
	for _, arg := range e.Args {
		args = append(args, c.expression(arg))
	}
	fun := ast.Unparen(e.Fun)
	if c.info.Types[fun].IsType() {
		return convert(typ, args[0])
	}
	var v value
	switch fun := fun.(type) {
	case *ast.Ident:
		if c.info.Types[fun].IsBuiltin() {
			v = builtin(fun.Name, typ, args)
		}
	case *ast.SelectorExpr:
		switch callee, ok := c.info.Uses[fun.Sel].(*types.Func); {
		case !ok || callee.Pkg() == nil:
		case callee.Pkg().Path() == "math":
			v = mathFunction(callee.Name(), typ, args)
		case callee.Pkg().Path() != stdlib.GPU:
		case c.info.Selections[fun] != nil:
			v = method(callee.Name(), typ, c.expression(fun.X), args)
		default:
			v = threadFunction(callee.Name(), typ)
		}
	}
	if v.read == nil {
		fail("the debugger cannot call %s: it has len, cap, min, max, real, imag, conversions, "+
			"math.Abs, IsNaN and IsInf, gpu.ThreadIdx and its like, Float32 of the half types, "+
			"and At, Len and Dim of arrays and tensors", types.ExprString(fun))
	}
	return v
}

func lengthOf(v value) value {
	s := sequenceOf(v)
	return computed(types.Typ[types.Int], func(t *thread) uint64 { return uint64(s.length(t)) })
}

func builtin(name string, typ types.Type, args []value) (v value) {
	switch name {
	case "len":
		return lengthOf(args[0])
	case "cap":
		if _, isSlice := args[0].typ.Underlying().(*types.Slice); isSlice {
			return computed(typ, func(t *thread) uint64 { return args[0].read(t, capacityPiece) })
		}
		return lengthOf(args[0])
	case "real":
		return args[0].complexPart(0)
	case "imag":
		return args[0].complexPart(1)
	case "min", "max":
		v = args[0]
		for _, next := range args[1:] {
			v = extreme(name == "min", v, next)
		}
	}
	return v
}

func extreme(least bool, x, y value) value {
	if is(x.typ, types.IsFloat) {
		a, b := x.float(), y.float()
		return computedFloat(x.typ, func(t *thread) float64 {
			if least {
				return min(a(t), b(t))
			}
			return max(a(t), b(t))
		})
	}
	less := binaryOperation(token.LSS, types.Typ[types.Bool], x, y).integer()
	return value{typ: x.typ, read: func(t *thread, p piece) uint64 {
		if less(t) != 0 == least {
			return x.read(t, p)
		}
		return y.read(t, p)
	}}
}

// mathFunction evaluates those that conditions need to find a wrong number.
func mathFunction(name string, typ types.Type, args []value) value {
	switch name {
	case "Abs":
		return computedFloat(typ, func(t *thread) float64 { return math.Abs(args[0].float()(t)) })
	case "IsNaN":
		return computedBool(typ, func(t *thread) bool { return math.IsNaN(args[0].float()(t)) })
	case "IsInf":
		return computedBool(typ,
			func(t *thread) bool { return math.IsInf(args[0].float()(t), int(args[1].integer()(t))) })
	}
	return value{}
}

// method evaluates those of package gpu that only read.
func method(name string, typ types.Type, receiver value, args []value) value {
	bits := func(t *thread) uint16 { return uint16(receiver.read(t, piece{size: 2})) }
	switch {
	case gpuType(receiver.typ, "Tensor") != nil:
		return tensorMethod(name, typ, receiver, args)
	case name == "Float32" && gpuType(receiver.typ, "Float16") != nil:
		return computedFloat(typ, func(t *thread) float64 { return float64(gpu.Float16FromBits(bits(t)).Float32()) })
	case name == "Float32" && gpuType(receiver.typ, "BFloat16") != nil:
		return computedFloat(typ, func(t *thread) float64 { return float64(gpu.BFloat16FromBits(bits(t)).Float32()) })
	}
	switch slice := asSlice(receiver); {
	case slice.typ == receiver.typ:
	case name == "Len":
		return lengthOf(slice)
	case name == "At":
		return index(slice, args[0])
	case name == "Data", name == "Slice" && len(args) == 0:
		return slice
	}
	return value{}
}

func coordinates(number uint64, dim [3]int) [3]int {
	n := int(number)
	return [3]int{n % dim[0], n / dim[0] % dim[1], n / dim[0] / dim[1]}
}

func threadFunction(name string, typ types.Type) value {
	if name == "LaneID" {
		return computed(typ, threadNumbers["lane"])
	}
	axis := map[string]func(inGrid, inBlock, grid, block int) int{
		"ThreadIdx": func(_, inBlock, _, _ int) int { return inBlock },
		"BlockIdx":  func(inGrid, _, _, _ int) int { return inGrid },
		"BlockDim":  func(_, _, _, block int) int { return block },
		"GridDim":   func(_, _, grid, _ int) int { return grid },
		"GlobalIdx": func(inGrid, inBlock, _, block int) int { return inGrid*block + inBlock },
		"GlobalDim": func(_, _, grid, block int) int { return grid * block },
	}[name]
	if axis == nil {
		return value{}
	}
	return value{typ: typ, read: func(t *thread, p piece) uint64 {
		grid, block := t.warp.Shape()
		id, i := t.id(), p.offset/8
		return uint64(axis(coordinates(id.block, grid)[i], coordinates(uint64(id.number), block)[i], grid[i], block[i]))
	}}
}
