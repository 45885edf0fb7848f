package frontend

import (
	"go/types"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/stdlib"
)

// intrinsics has the functions that the compiler emits itself, by package path and name.
var intrinsics map[string]func(site) value

func init() {
	const gpu, bits = stdlib.GPU + ".", "math/bits."
	intrinsics = map[string]func(site) value{
		gpu + "ThreadIdx": registers(ir.ThreadX),
		gpu + "BlockIdx":  registers(ir.BlockX),
		gpu + "BlockDim":  registers(ir.BlockDimX),
		gpu + "GridDim":   registers(ir.GridDimX),
		gpu + "GlobalIdx": axes(emitter.globalIndex),
		gpu + "GlobalDim": axes(emitter.globalSize),
		gpu + "LaneID":    func(s site) value { return value{s.register(ir.Lane)} },

		gpu + "Shared":           site.shared,
		gpu + "DynamicShared":    site.dynamicShared,
		gpu + "DynamicSharedAt":  site.dynamicSharedAt,
		gpu + "SyncThreads":      site.syncThreads,
		gpu + "SyncThreadsOr":    blockVote(ir.VoteAny),
		gpu + "SyncThreadsAnd":   blockVote(ir.VoteAll),
		gpu + "SyncThreadsCount": blockVote(ir.VoteBallot),
		gpu + "SyncGrid":         site.syncGrid,
		gpu + "ThreadFence":      func(s site) value { s.Emit(ir.Fence, ir.Void); return nil },
		gpu + "Array.Len":        func(s site) value { return s.arrayData()[1:2] },
		gpu + "Array.Data":       site.arrayData,

		gpu + "AtomicAdd":   atomic(ir.AtomicAdd, ir.Add),
		gpu + "AtomicMin":   atomic(ir.AtomicMin, ir.Min),
		gpu + "AtomicMax":   atomic(ir.AtomicMax, ir.Max),
		gpu + "AtomicAnd":   atomic(ir.AtomicAnd, ir.And),
		gpu + "AtomicOr":    atomic(ir.AtomicOr, ir.Or),
		gpu + "AtomicXor":   atomic(ir.AtomicXor, ir.Xor),
		gpu + "AtomicExch":  atomic(ir.AtomicExchange, ir.Invalid),
		gpu + "AtomicCAS":   atomic(ir.AtomicCAS, ir.Invalid),
		gpu + "AtomicLoad":  atomic(ir.AtomicLoad, ir.Invalid),
		gpu + "AtomicStore": atomic(ir.AtomicStore, ir.Invalid),

		gpu + "SyncWarp":        wholeWarp(site.syncWarp),
		gpu + "Ballot":          wholeWarp(vote(ir.VoteBallot)),
		gpu + "Any":             wholeWarp(vote(ir.VoteAny)),
		gpu + "All":             wholeWarp(vote(ir.VoteAll)),
		gpu + "Match":           site.match,
		gpu + "Shuffle":         wholeWarp(shuffle(ir.ShuffleLane)),
		gpu + "ShuffleUp":       wholeWarp(shuffle(ir.ShuffleUp)),
		gpu + "ShuffleDown":     wholeWarp(shuffle(ir.ShuffleDown)),
		gpu + "ShuffleXor":      wholeWarp(shuffle(ir.ShuffleXor)),
		gpu + "Mask.Sync":       site.syncWarp,
		gpu + "Mask.Ballot":     vote(ir.VoteBallot),
		gpu + "Mask.Any":        vote(ir.VoteAny),
		gpu + "Mask.All":        vote(ir.VoteAll),
		gpu + "ShuffleMask":     shuffle(ir.ShuffleLane),
		gpu + "ShuffleUpMask":   shuffle(ir.ShuffleUp),
		gpu + "ShuffleDownMask": shuffle(ir.ShuffleDown),
		gpu + "ShuffleXorMask":  shuffle(ir.ShuffleXor),

		gpu + "Asm":    site.asm,
		gpu + "AsmDo":  site.asm,
		gpu + "Unroll": site.unroll,

		"fmt.Print":   site.print,
		"fmt.Printf":  site.print,
		"fmt.Println": site.print,

		"math.Abs":             instruction(ir.Abs, ir.F64),
		"math.Sqrt":            instruction(ir.Sqrt, ir.F64),
		"math.Floor":           instruction(ir.Floor, ir.F64),
		"math.Ceil":            instruction(ir.Ceil, ir.F64),
		"math.Trunc":           instruction(ir.RoundToZero, ir.F64),
		"math.RoundToEven":     instruction(ir.RoundToEven, ir.F64),
		"math.Copysign":        instruction(ir.CopySign, ir.F64),
		"math.FMA":             instruction(ir.FMA, ir.F64),
		"math.Float32bits":     instruction(ir.Bitcast, ir.I32),
		"math.Float64bits":     instruction(ir.Bitcast, ir.I64),
		"math.Float32frombits": instruction(ir.Bitcast, ir.F32),
		"math.Float64frombits": instruction(ir.Bitcast, ir.F64),

		bits + "OnesCount32":    bitCount(ir.OnesCount),
		bits + "OnesCount64":    bitCount(ir.OnesCount),
		bits + "LeadingZeros32": bitCount(ir.LeadingZeros),
		bits + "LeadingZeros64": bitCount(ir.LeadingZeros),
		bits + "Reverse32":      instruction(ir.Reverse, ir.I32),
		bits + "Reverse64":      instruction(ir.Reverse, ir.I64),
		bits + "Mul64": func(s site) value {
			return value{s.Binary(ir.MulHiU, s.arg(0), s.arg(1)), s.Binary(ir.Mul, s.arg(0), s.arg(1))}
		},
	}
	for name, implement := range tileIntrinsics() {
		intrinsics[stdlib.Tiles+"."+name] = implement
	}
}

func (s site) arg(i int) *ir.Value { return s.args[i][0] }

func (s site) resultType() types.Type { return s.fn.Signature.Results().At(0).Type() }

func instruction(op ir.Op, t ir.Type) func(site) value {
	return func(s site) value { return value{s.Emit(op, t, slices.Concat(s.args...)...)} }
}

func bitCount(op ir.Op) func(site) value {
	return func(s site) value { return value{s.Emit(ir.ZExt, ir.I64, s.Emit(op, ir.I32, s.arg(0)))} }
}

func (s site) native(opcode string) value {
	t := s.layouts.of(s.resultType()).scalars[0].typ
	return value{s.EmitAux(ir.Native, t, 0, ir.Text(opcode), slices.Concat(s.args...)...)}
}

func (e emitter) register(r ir.Register) *ir.Value { return e.Emit(ir.ZExt, ir.I64, e.Register(r)) }

func (e emitter) globalIndex(axis int) *ir.Value {
	start := e.Binary(ir.Mul, e.register(ir.BlockX.Along(axis)), e.register(ir.BlockDimX.Along(axis)))
	return e.Binary(ir.Add, start, e.register(ir.ThreadX.Along(axis)))
}

func (e emitter) globalSize(axis int) *ir.Value {
	return e.Binary(ir.Mul, e.register(ir.GridDimX.Along(axis)), e.register(ir.BlockDimX.Along(axis)))
}

func axes(on func(e emitter, axis int) *ir.Value) func(site) value {
	return func(s site) value { return value{on(s.emitter, 0), on(s.emitter, 1), on(s.emitter, 2)} }
}

func registers(x ir.Register) func(site) value {
	return axes(func(e emitter, axis int) *ir.Value { return e.register(x.Along(axis)) })
}

// arrayData reads a *gpu.Array, which in a kernel points to an address and a length.
func (s site) arrayData() value {
	s.checkPointer(s.arg(0))
	length := s.loadScalar(s.arg(0), scalar{offset: 8, typ: ir.I64})
	return value{s.loadScalar(s.arg(0), scalar{typ: ir.Ptr}), length, length}
}

func (s site) unroll() value {
	n := s.arg(0)
	if n.Op != ir.Const || n.Int < 0 {
		refuse(s.Pos, "gpu.Unroll needs a constant that is not negative")
	}
	s.EmitInt(ir.Unroll, ir.Void, n.Int)
	return nil
}
