package ir

// fold returns a simpler value that equals the pure value v, or nil.
// It may reorder v's arguments, and appends what the simpler form needs.
func (b *Builder) fold(v *Value) *Value {
	if len(v.Args) == 0 {
		return nil
	}
	if ops[v.Op].traits&commutative != 0 && outOfOrder(v.Args[0], v.Args[1]) {
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
	}
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	if x.Op == Const && y.Op == Const {
		if n, ok := v.Eval(x.Int, y.Int); ok {
			return b.Const(v.Type, n)
		}
	}
	switch {
	case v.Op == Select:
		return b.foldSelect(x, v.Args[1], y)
	case v.Op == Native:
		return nil
	case x.Type == Ptr:
		return b.foldPointer(v, x, y)
	case x.Type.IsFloat():
		return b.foldFloat(v, x, y)
	case v.Op.IsComparison():
		return b.foldComparison(v, x, y)
	case len(v.Args) == 1:
		return b.foldConversion(v, x)
	case y.Op == Const:
		return b.foldImmediate(v, x, y.Int)
	}
	return b.foldIntegers(v, x, y)
}

// outOfOrder puts constants last, and other operands in one order so that x+y and y+x get one number.
func outOfOrder(x, y *Value) bool {
	if (x.Op == Const) != (y.Op == Const) {
		return x.Op == Const
	}
	return x.ID > y.ID
}

// Negated returns c if v is !c, or nil.
func (v *Value) Negated() *Value {
	if v.Op == Xor && v.Type == Bool && v.Args[1].IsConst(1) {
		return v.Args[0]
	}
	return nil
}

func (b *Builder) foldSelect(cond, x, y *Value) *Value {
	switch {
	case x == y, cond.IsConst(1):
		return x
	case cond.IsConst(0):
		return y
	case cond.Negated() != nil:
		return b.Choose(cond.Negated(), y, x)
	case x.Type == Bool:
		return b.Binary(Or, b.Binary(And, cond, x), b.Binary(And, b.Not(cond), y))
	case x.Type.IsInt() && (cond.Op == Lt || cond.Op == Le):
		if cond.Args[0] == x && cond.Args[1] == y {
			return b.Binary(Min, x, y)
		}
		if cond.Args[0] == y && cond.Args[1] == x {
			return b.Binary(Max, x, y)
		}
	}
	return nil
}

// foldImmediate handles x op n. Constants move outwards, where they end up in addresses.
func (b *Builder) foldImmediate(v, x *Value, n int64) *Value {
	ones := normalize(v.Type, -1)
	inner := x.Op == v.Op && x.Args[1].Op == Const
	switch v.Op {
	case Sub:
		return b.Imm(Add, x, -n)
	case Add, Xor, Or:
		if n == 0 {
			return x
		}
		if v.Op == Or && n == ones {
			return v.Args[1]
		}
	case And:
		if n == 0 {
			return v.Args[1]
		}
		if n == ones || x.Op == Load && (x.Width() == U8 && n == 0xff || x.Width() == U16 && n == 0xffff) {
			return x
		}
	case Mul:
		if n == 0 {
			return v.Args[1]
		}
		if n == 1 {
			return x
		}
		if base, c := x.Addend(); c != 0 {
			return b.Imm(Add, b.Imm(Mul, base, n), c*n)
		}
	case Shl:
		return b.Imm(Mul, x, 1<<uint32(n))
	case Shr, ShrU:
		if n == 0 {
			return x
		}
		return nil
	case Div, DivU:
		if n == 1 {
			return x
		}
		return nil
	default:
		return nil
	}
	if inner {
		both, _ := v.Eval(x.Args[1].Int, n)
		return b.Imm(v.Op, x.Args[0], both)
	}
	return nil
}

func (b *Builder) foldIntegers(v, x, y *Value) *Value {
	switch v.Op {
	case And, Or, Min, Max, MinU, MaxU:
		if x == y {
			return x
		}
	case Xor:
		if x == y {
			return b.Const(v.Type, 0)
		}
	case Mul:
		// (row+1)*n becomes row*n + n, so that rows share a product and a row's length is n.
		for _, pair := range [2][2]*Value{{x, y}, {y, x}} {
			if base, c := pair[0].Addend(); c != 0 && isStride(pair[1]) {
				return b.Binary(Add, b.Binary(Mul, base, pair[1]), b.Imm(Mul, pair[1], c))
			}
		}
	case Add, Sub:
		xBase, xc := x.Addend()
		yBase, yc := y.Addend()
		if xc != 0 || yc != 0 {
			c, _ := v.Eval(xc, yc)
			return b.Imm(Add, b.Binary(v.Op, xBase, yBase), c)
		}
		switch {
		case v.Op == Add:
		case x == y:
			return b.Const(v.Type, 0)
		case x.Op == Add && x.Args[0] == y:
			return x.Args[1]
		case x.Op == Add && x.Args[1] == y:
			return x.Args[0]
		}
	}
	return nil
}

func isStride(v *Value) bool { return v.Type == I64 && (v.Op == Param || v.Op == Input) }

func (b *Builder) foldComparison(v, x, y *Value) *Value {
	switch {
	case x == y:
		return b.Bool(v.Op == Eq || v.Op == Le || v.Op == LeU)
	case x.Type == Bool && v.Op == Ne:
		return b.Binary(Xor, x, y)
	case x.Type == Bool:
		return b.Not(b.Binary(Xor, x, y))
	case v.Op == LeU && x.IsConst(0):
		return b.Bool(true)
	case v.Op == LtU && y.IsConst(0):
		return b.Bool(false)
	}
	return nil
}

func (b *Builder) foldConversion(v, x *Value) *Value {
	switch {
	case v.Op == Trunc && (x.Op == SExt || x.Op == ZExt):
		return x.Args[0]
	case v.Op == Bitcast && x.Op == Bitcast:
		return x.Args[0]
	case v.Op == SignExtend && x.Op == SignExtend && x.Int <= v.Int:
		return x
	case v.Op == IntToFloat && x.Op == SExt:
		return b.Emit(IntToFloat, v.Type, x.Args[0])
	case (v.Op == IntToFloat || v.Op == UintToFloat) && x.Op == ZExt:
		return b.Emit(UintToFloat, v.Type, x.Args[0])
	}
	return nil
}

func (b *Builder) foldFloat(v, x, y *Value) *Value {
	switch v.Op {
	case Neg, Bitcast:
		if x.Op == v.Op {
			return x.Args[0]
		}
	case Mul, Div:
		if y.Op == Const && y.FloatValue() == 1 {
			return x
		}
	case Rounded:
		if x.Op == Rounded {
			return x
		}
	case FloatToFloat:
		if v.Type == F32 {
			return b.inSingle(x)
		}
	case Eq, Ne, Lt, Le:
		if x.Type == F64 && isSingle(x) && isSingle(y) {
			return b.Binary(v.Op, b.Emit(FloatToFloat, F32, x), b.Emit(FloatToFloat, F32, y))
		}
	}
	return nil
}

// isSingle reports whether the F64 x is known to hold a float32.
func isSingle(x *Value) bool {
	return x.Op == FloatToFloat || x.Op == Const && float64(float32(x.FloatValue())) == x.FloatValue()
}

// inSingle returns float32(x) computed in float32, where that gives the same bits, or nil.
// One operation on float32 operands rounds the same by way of float64.
func (b *Builder) inSingle(x *Value) *Value {
	switch x.Op {
	case FloatToFloat:
		return x.Args[0]
	case Neg, Abs, Sqrt, Floor, Ceil, RoundToZero, RoundToEven, Div, Min, Max, CopySign:
		args := make([]*Value, len(x.Args))
		for i, a := range x.Args {
			if a = a.Resolved(); !isSingle(a) {
				return nil
			}
			args[i] = b.Emit(FloatToFloat, F32, a)
		}
		return b.Emit(x.Op, F32, args...)
	}
	return nil
}

func (b *Builder) foldPointer(v, p, y *Value) *Value {
	switch v.Op {
	case Project:
		if p.Root().Op == Addr {
			return b.Offset(p, v.Int)
		}
	case Offset:
		if v.Int == 0 {
			return p
		}
		if p.Op == Offset {
			return b.Offset(p.Args[0], p.Int+v.Int)
		}
	case Index:
		i, c := y.Addend()
		switch {
		case v.Int == 0:
			return p
		case y.Op == Const:
			return b.Offset(p, y.Int*v.Int)
		case c != 0:
			return b.Offset(b.Index(p, i, v.Int), c*v.Int)
		case p.Op == Offset:
			return b.Offset(b.Index(p.Args[0], y, v.Int), p.Int)
		}
	case NonNil:
		// A pointer was checked before anything was added to it.
		if p.Op == Const || p.Op == Addr || p.Root() != p {
			return b.Bool(p.Op != Const)
		}
	case IsLocal:
		if root := p.Root(); root.Op == Addr || root.Op == Input || root.Op == Outer {
			return b.Bool(root.Op == Addr && root.Var().Space == Local)
		}
	case LtU:
		// The order of unrelated pointers means nothing, so any answer will do.
		r, s := p.Root(), y.Root()
		known := func(root *Value) bool { return root.Op.IsLeaf() && root.Op != Param }
		if r != s && known(r) && known(s) && (r.Op == Addr || s.Op == Addr) {
			return b.Bool(true)
		}
	case Eq, Ne:
		if p == y || y.Op == Const && p.Root().Op == Addr {
			return b.Bool((p == y) == (v.Op == Eq))
		}
	}
	return nil
}
