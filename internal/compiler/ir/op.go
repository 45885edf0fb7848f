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

var typeNames = [...]string{Void: "void", Bool: "bool", I32: "i32", I64: "i64", F32: "f32", F64: "f64", Ptr: "ptr"}

func (t Type) String() string { return typeNames[t] }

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
	BlockVote     // Bool; a Barrier that answers the VoteKind in Int
	GridBarrier   // a Barrier for the whole launch
	Together      // all threads of the block must come here, and agree on the argument, if it has one
	SyncWarp      // mask
	Match         // an integer; gives the mask of the lanes that have the same
	MatrixProduct // sums and factors, as the *Product in Aux says; gives the new sums
	Shuffle       // mask, an I32, a lane or distance from -32 to 32; Int is a ShuffleKind
	Vote          // mask, Bool; Int is a VoteKind
	Check         // condition, then up to two I64 operands of the message; Int is the site
	Print         // the operands; Int is the site, Aux the *Layout of its record
	Note          // what a debugger may read; Int is the number of the kernel.Note
	Call          // arguments; Aux is the *Func
	CallValue     // closure, arguments; the front end resolves it
	Asm           // operands; Aux is the target's own
	Renew         // the address of a local variable, of which a new instance begins
	Unroll        // asks for the loop around it to be unrolled Int times

	Jump        // ends a block, like the rest
	Branch      // condition; to the first successor if it holds
	Return      // results
	Unreachable // follows a Check that always fails

	opCount
)

type trait uint16

const (
	leaf trait = 1 << iota
	pure
	commutative
	comparison
	shift
	division
	convergent // threads wait for each other at it
	terminator
)

// ops has a row for each operation. Nothing depends on their order.
var ops = [opCount]struct {
	name      string
	traits    trait
	wellTyped signature // nil if it may not stand in a block
}{
	Const:   {"const", leaf, nil},
	Param:   {"param", leaf, nil},
	Input:   {"input", leaf, nil},
	Special: {"special", leaf, nil},
	Addr:    {"addr", leaf, nil},
	Outer:   {"outer", leaf, nil},

	Add:          {"add", pure | commutative, binary},
	Sub:          {"sub", pure, binary},
	Mul:          {"mul", pure | commutative, binary},
	Div:          {"div", pure | division, binary},
	DivU:         {"divu", pure | division, binary},
	Rem:          {"rem", pure | division, binary},
	RemU:         {"remu", pure | division, binary},
	MulHi:        {"mulhi", pure | commutative, binary},
	MulHiU:       {"mulhiu", pure | commutative, binary},
	And:          {"and", pure | commutative, binary},
	Or:           {"or", pure | commutative, binary},
	Xor:          {"xor", pure | commutative, binary},
	Shl:          {"shl", pure | shift, shifts},
	Shr:          {"shr", pure | shift, shifts},
	ShrU:         {"shru", pure | shift, shifts},
	Min:          {"min", pure | commutative, binary},
	Max:          {"max", pure | commutative, binary},
	MinU:         {"minu", pure | commutative, binary},
	MaxU:         {"maxu", pure | commutative, binary},
	Eq:           {"eq", pure | comparison | commutative, compares},
	Ne:           {"ne", pure | comparison | commutative, compares},
	Lt:           {"lt", pure | comparison, compares},
	Le:           {"le", pure | comparison, compares},
	LtU:          {"ltu", pure | comparison, compares},
	LeU:          {"leu", pure | comparison, compares},
	Select:       {"select", pure, takes(Bool, own, own)},
	OnesCount:    {"onescount", pure, gives(I32, anyType)},
	LeadingZeros: {"leadingzeros", pure, gives(I32, anyType)},
	Reverse:      {"reverse", pure, takes(own)},

	Neg:         {"neg", pure, floatUnary},
	Abs:         {"abs", pure, floatUnary},
	Sqrt:        {"sqrt", pure, floatUnary},
	Floor:       {"floor", pure, floatUnary},
	Ceil:        {"ceil", pure, floatUnary},
	RoundToZero: {"roundtozero", pure, floatUnary},
	RoundToEven: {"roundtoeven", pure, floatUnary},
	CopySign:    {"copysign", pure, binary},
	FMA:         {"fma", pure, takes(own, own, own)},
	Rounded:     {"rounded", pure, floatUnary},

	Trunc:        {"trunc", pure, gives(I32, I64)},
	SExt:         {"sext", pure, gives(I64, I32)},
	ZExt:         {"zext", pure, gives(I64, I32)},
	SignExtend:   {"signextend", pure, gives(I32, I32)},
	IntToFloat:   {"inttofloat", pure, takes(anyType)},
	UintToFloat:  {"uinttofloat", pure, takes(anyType)},
	FloatToInt:   {"floattoint", pure, takes(anyType)},
	FloatToUint:  {"floattouint", pure, takes(anyType)},
	FloatToFloat: {"floattofloat", pure, takes(anyType)},
	Bitcast:      {"bitcast", pure, takes(anyType)},
	Native:       {"native", pure, unchecked},
	Refused:      {"refused", pure, unchecked},

	Offset:  {"offset", pure, gives(Ptr, Ptr)},
	Index:   {"index", pure, gives(Ptr, Ptr, I64)},
	Project: {"project", pure, gives(Ptr, Ptr)},
	NonNil:  {"nonnil", pure, gives(Bool, Ptr)},
	IsLocal: {"islocal", pure, gives(Bool, Ptr)},

	Copy:   {"copy", 0, nil},
	Phi:    {"phi", 0, allOwn},
	Result: {"result", 0, takes(anyType)},

	Load:          {"load", 0, takes(Ptr)},
	LoadVector:    {"loadvector", 0, takes(Ptr)},
	Store:         {"store", 0, takes(Ptr, anyType)},
	StoreVector:   {"storevector", 0, pointerFirst},
	Atomic:        {"atomic", 0, pointerFirst},
	Fence:         {"fence", 0, takes()},
	Barrier:       {"barrier", convergent, takes()},
	BlockVote:     {"blockvote", convergent, takes(Bool)},
	GridBarrier:   {"gridbarrier", convergent, takes()},
	Together:      {"together", convergent, unchecked},
	Match:         {"match", convergent, gives(I32, anyType)},
	MatrixProduct: {"matrixproduct", convergent, unchecked},
	SyncWarp:      {"syncwarp", convergent, takes(I32)},
	Shuffle:       {"shuffle", convergent, takes(I32, I32, I32)},
	Vote:          {"vote", convergent, takes(I32, Bool)},
	Check:         {"check", 0, checks},
	Print:         {"print", 0, unchecked},
	Note:          {"note", 0, unchecked},
	Call:          {"call", convergent, unchecked},
	CallValue:     {"callvalue", convergent, unchecked},
	Asm:           {"asm", convergent, unchecked},
	Renew:         {"renew", 0, takes(Ptr)},
	Unroll:        {"unroll", 0, takes()},

	Jump:        {"jump", terminator, takes()},
	Branch:      {"branch", terminator, takes(Bool)},
	Return:      {"return", terminator, unchecked},
	Unreachable: {"unreachable", terminator, takes()},
}

func (op Op) String() string { return ops[op].name }

// opNamed returns the operation that prints as name, or Invalid.
func opNamed(name string) Op {
	for op := range opCount {
		if ops[op].name == name {
			return op
		}
	}
	return Invalid
}

// IsLeaf reports whether values of this operation belong to no block.
func (op Op) IsLeaf() bool { return ops[op].traits&leaf != 0 }

// IsPure reports whether the result depends on the arguments alone and nothing else happens,
// so that the operation may be moved, merged or dropped.
func (op Op) IsPure() bool { return ops[op].traits&pure != 0 }

// IsConvergent reports whether threads may wait for each other at this operation,
// so that they must not be sent to different copies of it.
func (op Op) IsConvergent() bool { return ops[op].traits&convergent != 0 }

// IsComparison reports whether op compares two values of one type.
func (op Op) IsComparison() bool { return ops[op].traits&comparison != 0 }

// IsShift reports whether the second argument is a count of bits, and so an I32.
func (op Op) IsShift() bool { return ops[op].traits&shift != 0 }

// IsDivision reports whether op gives a quotient or a remainder.
func (op Op) IsDivision() bool { return ops[op].traits&division != 0 }
