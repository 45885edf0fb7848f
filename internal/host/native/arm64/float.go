package arm64

import "github.com/gpurepl/gpurepl/internal/host/native/lir"

// Opcodes for float32 and 32-bit integers, and the bits that widen each.
const (
	floatCopy, floatCompare    = 0x1e204000, 0x1e202000
	floatToBits, floatFromBits = 0x1e260000, 0x1e270000
	double, longInteger        = 1 << 22, 1 << 31
)

var floatOpcodes = map[lir.Op]uint32{
	lir.Add: 0x1e202800, lir.Sub: 0x1e203800, lir.Mul: 0x1e200800, lir.Div: 0x1e201800, lir.Min: 0x1e205800,
	lir.Abs: 0x1e20c000, lir.Negate: 0x1e214000, lir.Sqrt: 0x1e21c000,
	lir.RoundToEven: 0x1e244000, lir.Ceil: 0x1e24c000, lir.Floor: 0x1e254000, lir.Trunc: 0x1e25c000,
	lir.FusedMulAdd: 0x1f000000,
}

func precision(t lir.Type) uint32 {
	if t == lir.Float64 {
		return double
	}
	return 0
}

func (a *assembler) float(v *lir.Value, d register, args []lir.Location) {
	opcode, ok := floatOpcodes[v.Op]
	if !ok {
		panic("no instruction for " + v.Op.String())
	}
	var y register
	if len(args) > 1 {
		y = a.inRegister(args[1])
	}
	if len(args) > 2 {
		opcode |= uint32(args[2].Register&31) << 10
	}
	a.op(opcode|precision(v.Type), d, args[0].Register, y)
}

func (a *assembler) cast(op lir.Op, dst, src lir.Location) {
	var opcode uint32
	switch from, to := src.Type, dst.Type; {
	case !from.IsFloat() && !to.IsFloat():
		a.Move(dst, src)
		return
	case op == lir.Reinterpret && to == lir.Float32:
		opcode = floatFromBits
	case op == lir.Reinterpret && to == lir.Float64:
		opcode = floatFromBits | double | longInteger
	case op == lir.Reinterpret && from == lir.Float32:
		opcode = floatToBits
	case op == lir.Reinterpret:
		opcode = floatToBits | double | longInteger
	case !from.IsFloat():
		opcode = 0x1e220000 | longInteger | precision(to) // scvtf
	case !to.IsFloat():
		opcode = 0x1e380000 | longInteger | precision(from) // fcvtzs
	case to == lir.Float64:
		opcode = 0x1e22c000
	default:
		opcode = 0x1e624000
	}
	a.op(opcode, dst.Register, src.Register, 0)
}
