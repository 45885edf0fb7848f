package ptxgen

import (
	"fmt"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/ptx"
)

const allLanes ptx.Int = -1

func (f *function) value(v *ir.Value) {
	switch v.Op {
	case ir.Result, ir.Unroll:
	case ir.Load, ir.LoadVector:
		f.load(v)
	case ir.Store, ir.StoreVector:
		f.store(v)
	case ir.Atomic:
		f.atomic(v)
	case ir.Fence:
		f.emit("fence.sc.gpu")
	case ir.Barrier:
		f.emit("bar.sync", ptx.Int(0))
	case ir.BlockVote:
		opcode := [...]string{
			ir.VoteBallot: "bar.red.popc.u32", ir.VoteAny: "bar.red.or.pred", ir.VoteAll: "bar.red.and.pred",
		}
		f.emit(opcode[v.VoteKind()], f.names[v.ID], ptx.Int(0), f.reg(v.Args[0]))
	case ir.Together:
		f.together(v)
	case ir.MatrixProduct:
		f.matrixProduct(v)
	case ir.GridBarrier:
		f.syncGrid()
	case ir.Match:
		f.emit(typed("match.any.sync", 'b', v.Args[0].Type), f.names[v.ID], f.inRegister(v.Args[0]), allLanes)
	case ir.SyncWarp:
		f.emit("bar.warp.sync", f.operand(v.Args[0]))
	case ir.Vote:
		opcode := [...]string{
			ir.VoteBallot: "vote.sync.ballot.b32", ir.VoteAny: "vote.sync.any.pred", ir.VoteAll: "vote.sync.all.pred",
		}
		f.emit(opcode[v.VoteKind()], f.names[v.ID], f.reg(v.Args[1]), f.operand(v.Args[0]))
	case ir.Shuffle:
		f.shuffle(v)
	case ir.Check:
		f.check(f.checkRuns[v])
	case ir.Note:
		f.note(v)
	case ir.Print:
		f.print(v)
	case ir.Call:
		f.call(v)
	case ir.Asm:
		f.inline(v)
	default:
		if v.Args[0].Type == ir.Ptr {
			f.pointer(v)
		} else {
			f.arithmetic(v)
		}
	}
}

// result returns result number i of v, or nil if nothing uses it.
func (f *function) result(v *ir.Value, i int) *ir.Value {
	if results := f.results[v]; i < len(results) {
		return results[i]
	}
	return nil
}

func (f *function) load(v *ir.Value) {
	address, space := f.address(v.Args[0])
	if v.Flags&ir.ReadOnly != 0 && f.spaces[v.Args[0].ID] == ir.Global {
		space += ".nc"
	}
	t := memoryType(v.Type, v.Width())
	if v.Op == ir.Load {
		f.fromWord(v, func(d ptx.Name) { f.emit(fmt.Sprintf("ld%s.%s", space, t), d, address) })
		return
	}
	vector := make(ptx.Vector, v.Aux.(ir.Count))
	for i := range vector {
		if r := f.result(v, i); r != nil {
			vector[i] = f.names[r.ID]
		} else {
			vector[i] = f.temp(f.class(v))
		}
	}
	f.emit(fmt.Sprintf("ld%s.v%d.%s", space, len(vector), t), vector, address)
}

func (f *function) store(v *ir.Value) {
	address, space := f.address(v.Args[0])
	t := memoryType(v.Args[1].Type, v.Width())
	if v.Op == ir.Store {
		f.emit(fmt.Sprintf("st%s.%s", space, t), address, f.word(v.Args[1]))
		return
	}
	var vector ptx.Vector
	for _, a := range v.Args[1:] {
		element := f.word(a)
		if a.Op == ir.Const { // in braces, a constant would not take the width of the registers beside it
			element = f.compute(f.class(a), typed("mov", 'u', f.class(a)), element)
		}
		vector = append(vector, element)
	}
	f.emit(fmt.Sprintf("st%s.v%d.%s", space, len(vector), t), address, vector)
}

var atomics = [...]struct {
	name string
	kind byte
}{
	ir.AtomicAdd: {"add", 'u'}, ir.AtomicMin: {"min", 's'}, ir.AtomicMax: {"max", 's'},
	ir.AtomicMinU: {"min", 'u'}, ir.AtomicMaxU: {"max", 'u'},
	ir.AtomicAnd: {"and", 'b'}, ir.AtomicOr: {"or", 'b'}, ir.AtomicXor: {"xor", 'b'},
	ir.AtomicExchange: {"exch", 'b'}, ir.AtomicCAS: {"cas", 'b'},
}

func (f *function) atomic(v *ir.Value) {
	if f.spaces[v.Args[0].ID] == ir.Local {
		return // on the side of an IsLocal that is never taken
	}
	address, space := f.address(v.Args[0])
	d := f.names[v.ID]
	switch v.AtomicKind() {
	case ir.AtomicLoad:
		f.emit(typed("ld.relaxed.gpu"+space, 'u', v.Type), d, address)
	case ir.AtomicStore:
		f.emit(typed("st.relaxed.gpu"+space, 'u', v.Type), address, f.operand(v.Args[1]))
	case ir.AtomicAddF16:
		f.addHalfAtomically("f16", d, space, address, f.operand(v.Args[1]))
	case ir.AtomicAddBF16:
		f.addHalfAtomically("bf16", d, space, address, f.operand(v.Args[1]))
	default:
		a := atomics[v.AtomicKind()]
		f.emit(typed("atom"+space+"."+a.name, a.kind, v.Type),
			append([]ptx.Operand{d}, f.operands(address, v.Args[1:])...)...)
	}
}

func (f *function) shuffle(v *ir.Value) {
	const lastLane = 31
	modes := [...]struct {
		name, source string
		clamp        ptx.Int
	}{
		ir.ShuffleLane: {"idx", "", lastLane}, ir.ShuffleUp: {"up", "sub.s32", 0},
		ir.ShuffleDown: {"down", "add.s32", lastLane}, ir.ShuffleXor: {"bfly", "xor.b32", lastLane},
	}
	mode, distance := modes[v.ShuffleKind()], v.Args[2]
	lane := f.operand(distance)
	// The instruction looks at five bits only, so any other distance goes by the lane's number.
	if distance.Op != ir.Const || distance.Int < 0 || distance.Int > lastLane {
		own := f.compute(ir.I32, "mov.u32", special(ir.Lane))
		if mode.source != "" {
			lane = f.compute(ir.I32, mode.source, own, lane)
		}
		lane = f.compute(ir.I32, "selp.u32", lane, own, f.compute(ir.Bool, "setp.le.u32", lane, ptx.Int(lastLane)))
		mode = modes[ir.ShuffleLane]
	}
	f.emit("shfl.sync."+mode.name+".b32", f.names[v.ID], f.operand(v.Args[1]), lane, mode.clamp, f.operand(v.Args[0]))
}

// scoped runs emit, and puts its statements in braces.
func (f *function) scoped(emit func()) {
	outer := f.code
	f.code = nil
	emit()
	f.code = append(outer, &ptx.Block{Stmts: f.code})
}

func (f *function) call(v *ir.Value) {
	callee := v.Aux.(*ir.Func)
	var args []ptx.Operand
	var types []ptx.Type
	for _, a := range v.Args {
		args, types = append(args, f.word(a)), append(types, passedType(a.Type))
	}
	if f.Bodies[callee] != nil {
		args, types = append(args, f.status()), append(types, ptx.U64)
	}
	f.scoped(func() {
		params := ptx.List{}
		for i, arg := range args {
			name := ptx.Name(fmt.Sprint("$arg", i))
			f.code = append(f.code, &ptx.Var{Space: ptx.Param, Type: types[i], Name: string(name)})
			f.emit("st.param."+string(types[i]), ptx.Address{Base: name}, arg)
			params = append(params, name)
		}
		operands := []ptx.Operand{ptx.Name(f.callee(callee)), params}
		const returned = "$returned"
		if len(callee.Results) > 0 {
			f.code = append(f.code, resultVar(callee, returned))
			operands = append([]ptx.Operand{ptx.List{ptx.Name(returned)}}, operands...)
		}
		f.emit("call", operands...)
		for i, r := range f.results[v] {
			if r != nil {
				f.fromWord(r, func(d ptx.Name) {
					f.emit("ld.param."+string(passedType(r.Type)), d, ptx.Address{Base: returned, Offset: 8 * int64(i)})
				})
			}
		}
	})
}
