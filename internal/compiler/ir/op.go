package ir

// Type is the type of a Value.
type Type uint8

// The types. Integers have no sign; the operations do.
const (
	Void Type = iota
	Bool
	I32
	I64
	F32
	F64
	Ptr
)

func (t Type) String() string {
	return [...]string{"void", "bool", "i32", "i64", "f32", "f64", "ptr"}[t]
}

// Size returns the bytes of a value of type t in memory.
func (t Type) Size() int64 { return [...]int64{0, 1, 4, 8, 4, 8, 8}[t] }

// Bits returns the width of a number type.
func (t Type) Bits() int64 { return 8 * t.Size() }

// IsInt reports whether t is I32 or I64.
func (t Type) IsInt() bool { return t == I32 || t == I64 }

// IsFloat reports whether t is F32 or F64.
func (t Type) IsFloat() bool { return t == F32 || t == F64 }

// Op is the operation of a Value. Each comment gives the arguments, then what Int and Aux hold.
type Op uint8

// The operations.
const (
	Invalid Op = iota

	// Leaves belong to no block and are available everywhere.

	Const   // Int is the bits; an I32 is sign-extended, a Ptr is nil
	Param   // Int indexes Func.Params
	Input   // Int names a value of the launch; the front end turns it into a Param
	Special // Int is a Register
	Addr    // the address of the *Var in Aux
	Outer   // the address of the host object in Aux; the front end resolves it

	Add // x, y; like Sub, Mul, Div, Min and Max, for integers and floats
	Sub
	Mul
	Div // signed; the lowest number divided by -1 is itself
	DivU
	Rem
	RemU
	MulHi // the high half of the signed product
	MulHiU
	And // x, y; like Or and Xor, for integers and Bool
	Or
	Xor
	Shl // x, an unsigned I32 count, which may pass the width
	Shr
	ShrU
	Min // for floats, NaN spreads and -0 is below 0
	Max
	MinU
	MaxU
	Eq // x, y, also of type Bool or Ptr
	Ne
	Lt
	Le
	LtU
	LeU
	Select       // condition, x, y
	OnesCount    // x; like LeadingZeros, gives I32
	LeadingZeros //
	Reverse      // the bits of x

	Neg // floats only, like the rest of this group
	Abs
	Sqrt
	Floor
	Ceil
	RoundToZero
	RoundToEven
	CopySign // magnitude, sign
	FMA      // x*y + z, rounded once
	Rounded  // x, which must not be fused into a later addition

	Trunc      // I64 to I32
	SExt       // I32 to I64
	ZExt       //
	SignExtend // the low Int bits of an I32
	IntToFloat
	UintToFloat
	FloatToInt
	FloatToUint
	FloatToFloat
	Bitcast
	Native  // a pure instruction of the target, named by the Text in Aux
	Refused // a value that a kernel cannot have; if it stays live, Aux is the error

	Offset  // pointer; plus Int bytes
	Index   // pointer, I64; plus that many times Int bytes
	Project // pointer; an Offset to a field that may be in an Outer object, with its type in Aux
	NonNil  // pointer that is about to be followed
	IsLocal // pointer; whether it points to a thread's own memory

	Copy   // x
	Phi    // one argument for each predecessor
	Result // a value with several results; number Int of them

	Load        // pointer; Int is a Width, and Aux the front end's own
	LoadVector  // pointer; Int is a Width, Aux a Count of results
	Store       // pointer, x; like Load
	StoreVector // pointer, x...
	Atomic      // pointer, operands; Int is an AtomicKind
	Fence
	Barrier
	SyncWarp  // mask
	Shuffle   // mask, an I32, a lane or distance from -32 to 32; Int is a ShuffleKind
	Vote      // mask, Bool; Int is a VoteKind
	Check     // condition, then up to two I64 operands of the message; Int is the site
	Print     // the operands; Int is the site, Aux the *Layout of its record
	Call      // arguments; Aux is the *Func
	CallValue // closure, arguments; the front end resolves it
	Asm       // operands; Aux is the target's own
	Renew     // the address of a local variable, of which a new instance begins
	Unroll    // asks for the loop around it to be unrolled Int times

	Jump        // ends a block, like the rest
	Branch      // condition; to the first successor if it holds
	Return      // results
	Unreachable // follows a Check that always fails

	opCount
)

type trait uint8

const (
	leaf trait = 1 << iota
	pure
	commutative
	convergent // threads wait for each other at it
	terminator
)

var ops = [opCount]struct {
	name   string
	traits trait
}{
	Const: {"const", leaf}, Param: {"param", leaf}, Input: {"input", leaf},
	Special: {"special", leaf}, Addr: {"addr", leaf}, Outer: {"outer", leaf},

	Add: {"add", pure | commutative}, Sub: {"sub", pure}, Mul: {"mul", pure | commutative},
	Div: {"div", pure}, DivU: {"divu", pure}, Rem: {"rem", pure}, RemU: {"remu", pure},
	MulHi: {"mulhi", pure | commutative}, MulHiU: {"mulhiu", pure | commutative},
	And: {"and", pure | commutative}, Or: {"or", pure | commutative}, Xor: {"xor", pure | commutative},
	Shl: {"shl", pure}, Shr: {"shr", pure}, ShrU: {"shru", pure},
	Min: {"min", pure | commutative}, Max: {"max", pure | commutative},
	MinU: {"minu", pure | commutative}, MaxU: {"maxu", pure | commutative},
	Eq: {"eq", pure | commutative}, Ne: {"ne", pure | commutative},
	Lt: {"lt", pure}, Le: {"le", pure}, LtU: {"ltu", pure}, LeU: {"leu", pure},
	Select: {"select", pure}, OnesCount: {"onescount", pure},
	LeadingZeros: {"leadingzeros", pure}, Reverse: {"reverse", pure},

	Neg: {"neg", pure}, Abs: {"abs", pure}, Sqrt: {"sqrt", pure}, Floor: {"floor", pure}, Ceil: {"ceil", pure},
	RoundToZero: {"roundtozero", pure}, RoundToEven: {"roundtoeven", pure},
	CopySign: {"copysign", pure}, FMA: {"fma", pure}, Rounded: {"rounded", pure},

	Trunc: {"trunc", pure}, SExt: {"sext", pure}, ZExt: {"zext", pure}, SignExtend: {"signextend", pure},
	IntToFloat: {"inttofloat", pure}, UintToFloat: {"uinttofloat", pure},
	FloatToInt: {"floattoint", pure}, FloatToUint: {"floattouint", pure},
	FloatToFloat: {"floattofloat", pure}, Bitcast: {"bitcast", pure},
	Native: {"native", pure}, Refused: {"refused", pure},

	Offset: {"offset", pure}, Index: {"index", pure}, Project: {"project", pure},
	NonNil: {"nonnil", pure}, IsLocal: {"islocal", pure},

	Copy: {"copy", 0}, Phi: {"phi", 0}, Result: {"result", 0},

	Load: {"load", 0}, LoadVector: {"loadvector", 0}, Store: {"store", 0}, StoreVector: {"storevector", 0},
	Atomic: {"atomic", 0}, Fence: {"fence", 0}, Barrier: {"barrier", convergent},
	SyncWarp: {"syncwarp", convergent}, Shuffle: {"shuffle", convergent}, Vote: {"vote", convergent},
	Check: {"check", 0}, Print: {"print", 0}, Call: {"call", convergent}, CallValue: {"callvalue", convergent},
	Asm: {"asm", convergent}, Renew: {"renew", 0}, Unroll: {"unroll", 0},

	Jump: {"jump", terminator}, Branch: {"branch", terminator},
	Return: {"return", terminator}, Unreachable: {"unreachable", terminator},
}

func (op Op) String() string { return ops[op].name }

// IsLeaf reports whether values of this operation belong to no block.
func (op Op) IsLeaf() bool { return ops[op].traits&leaf != 0 }

// IsPure reports whether the result depends on the arguments alone and nothing else happens,
// so that the operation may be moved, merged or dropped.
func (op Op) IsPure() bool { return ops[op].traits&pure != 0 }

// IsConvergent reports whether threads may wait for each other at this operation,
// so that they must not be sent to different copies of it.
func (op Op) IsConvergent() bool { return ops[op].traits&convergent != 0 }

// IsComparison reports whether op is one of Eq to LeU.
func (op Op) IsComparison() bool { return Eq <= op && op <= LeU }

// Register names a value that the hardware gives each thread, as an I32.
type Register = int64

// The registers. The first four are followed by their Y and Z.
const (
	ThreadX Register = 3 * iota
	BlockX
	BlockDimX
	GridDimX
	Lane
	DynamicSharedBytes
	StackPointer // moves with the depth of calls, in either direction
)

// Width says how an I32 is kept in memory.
type Width = int64

// The widths. Every other type is kept Whole.
const (
	Whole Width = iota
	U8
	S8
	U16
	S16
)

// StoredSize returns the bytes that a value of type t and width w takes in memory.
func StoredSize(t Type, w Width) int64 { return [...]int64{t.Size(), 1, 1, 2, 2}[w] }

// AtomicKind is the operation of an Atomic.
type AtomicKind = int64

// The kinds of Atomic. All but AtomicStore give the old value.
const (
	AtomicAdd AtomicKind = iota
	AtomicMin
	AtomicMax
	AtomicMinU
	AtomicMaxU
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicExchange
	AtomicCAS // old, new
	AtomicLoad
	AtomicStore
)

// ShuffleKind says how a Shuffle finds its source lane. One outside 0 to 31 gives the thread's own value.
type ShuffleKind = int64

// The kinds of Shuffle.
const (
	ShuffleLane ShuffleKind = iota
	ShuffleUp
	ShuffleDown
	ShuffleXor
)

// VoteKind is the question of a Vote.
type VoteKind = int64

// The kinds of Vote.
const (
	VoteBallot VoteKind = iota
	VoteAny
	VoteAll
)
