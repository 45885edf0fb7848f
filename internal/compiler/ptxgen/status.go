package ptxgen

import (
	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
	"github.com/gpurepl/gpurepl/ptx"
)

// faultRegisters carry a failed check to the function's one handler.
type faultRegisters struct {
	site     ptx.Name
	operands [2]ptx.Name
}

const faultLabel ptx.Name = "$fault"

// status loads the address of the launch's status.Record.
func (f *function) status() ptx.Name {
	if n := len(f.decl.Params); n > 0 && f.decl.Params[n-1].Name == status.Symbol {
		return f.compute(ir.I64, "ld.param.u64", ptx.Address{Base: status.Symbol})
	}
	return f.compute(ir.I64, "ld.global.u64", ptx.Address{Base: ptx.Name(f.statusSymbol())})
}

func field(record ptx.Name, offset int64) ptx.Address {
	return ptx.Address{Base: record, Offset: offset}
}

// threadKey computes the thread's number in the launch, by block and then by thread.
func (f *function) threadKey() ptx.Name {
	wide := func(r ir.Register) ptx.Name {
		return f.compute(ir.I64, "cvt.u64.u32", f.compute(ir.I32, "mov.u32", special(r)))
	}
	key := wide(ir.BlockX + 2)
	for _, digit := range [][2]ir.Register{
		{ir.GridDimX + 1, ir.BlockX + 1}, {ir.GridDimX, ir.BlockX},
		{ir.BlockDimX + 2, ir.ThreadX + 2}, {ir.BlockDimX + 1, ir.ThreadX + 1}, {ir.BlockDimX, ir.ThreadX},
	} {
		key = f.compute(ir.I64, "mad.lo.u64", key, wide(digit[0]), wide(digit[1]))
	}
	return key
}

// groupChecks finds the runs of checks that have nothing but arithmetic between them.
// Each run is made at its last check, with one branch.
func (f *function) groupChecks(b *ir.Block) {
	const longest = 4 // each holds a predicate register until the branch
	var run []*ir.Value
	for _, v := range b.Values {
		if v.Op == ir.Check {
			run = append(run, v)
		}
		if len(run) == longest || len(run) > 0 && v.Op != ir.Check && !v.Op.IsPure() {
			f.checkRuns[run[len(run)-1]], run = run, nil
		}
	}
}

func (f *function) check(run []*ir.Value) {
	if len(run) == 0 {
		return
	}
	if f.fault == nil {
		f.fault = &faultRegisters{f.temp(ir.I64), [2]ptx.Name{f.temp(ir.I64), f.temp(ir.I64)}}
	}
	failed := f.newLabel()
	f.place(failed)
	for i, v := range run {
		f.describeFault(v)
		if i < len(run)-1 {
			f.branchIf(ptx.Not(f.reg(v.Args[0])), faultLabel)
		} else {
			f.emit("bra", faultLabel)
		}
		f.Checks = append(f.Checks, int(v.Int))
	}
	f.cold, f.code = append(f.cold, f.code...), nil

	if run[len(run)-1].Args[0].IsConst(0) {
		f.emit("bra", failed)
		return
	}
	all := f.reg(run[0].Args[0])
	for _, v := range run[1:] {
		all = f.compute(ir.Bool, "and.pred", all, f.reg(v.Args[0]))
	}
	f.branchIf(ptx.Not(all), failed)
}

func (f *function) describeFault(check *ir.Value) {
	f.emit("mov.u64", f.fault.site, ptx.Int(check.Int))
	for i, d := range f.fault.operands {
		if i+1 >= len(check.Args) {
			f.emit("mov.u64", d, ptx.Int(0))
		} else if short, kind := narrowed(check.Args[i+1]); short != nil {
			f.emit(typed(typed("cvt", kind, ir.I64), kind, ir.I32), d, f.operand(short))
		} else {
			f.emit("mov.u64", d, f.operand(check.Args[i+1]))
		}
	}
}

// reportFault counts the fault, enters it in the record if it is the first so far, and ends the thread.
// A trap would end the whole context.
func (f *function) reportFault() {
	const pieceBits = 64 - status.KeyBits
	f.place(faultLabel)
	f.noteFault()
	f.endEarly()
	record := f.status()
	f.emitIf(f.compute(ir.Bool, "setp.eq.u64", record, ptx.Int(0)), "trap")
	f.emit("red.global.add.u64", field(record, status.RecordFaults), ptx.Int(1))
	key := f.compute(ir.I64, "min.u64", f.threadKey(), ptx.Int(1<<status.KeyBits-2))
	rank := f.compute(ir.I64, "shl.b64", f.compute(ir.I64, "not.b64", key), ptx.Int(pieceBits))
	offset := int64(status.RecordWords)
	// The replays of a graph share a record, and the pieces of two faults of one thread must not mix.
	earlier := f.compute(ir.I64, "ld.relaxed.gpu.global.u64", field(record, offset))
	f.emitIf(f.compute(ir.Bool, "setp.ge.u64", earlier, rank), "exit")
	for i, payload := range []ptx.Name{f.fault.site, f.fault.operands[0], f.fault.operands[1]} {
		for shift := 0; shift < 64 && (i > 0 || shift < 32); shift += pieceBits {
			piece := f.compute(ir.I64, "bfe.u64", payload, ptx.Int(shift), ptx.Int(pieceBits))
			word := f.compute(ir.I64, "or.b64", rank, piece)
			if offset == status.RecordWords {
				best := f.compute(ir.I64, "atom.global.max.u64", field(record, offset), word)
				f.emitIf(f.compute(ir.Bool, "setp.gt.u64", best, word), "exit")
			} else {
				f.emit("red.global.max.u64", field(record, offset), word)
			}
			offset += 8
		}
	}
	flag := f.compute(ir.I64, "ld.global.u64", field(record, status.RecordNotify))
	wanted := f.compute(ir.Bool, "setp.ne.u64", flag, ptx.Int(0))
	f.emitIf(wanted, "st.relaxed.sys.global.u32", field(flag, 0), ptx.Int(1))
	f.emit("exit")
}

// print reserves a record in the output buffer and fills it.
func (f *function) print(v *ir.Value) {
	layout, record := v.Aux.(*ir.Layout), f.status()
	full, done := f.newLabel(), f.newLabel()
	f.branchIf(f.compute(ir.Bool, "setp.eq.u64", record, ptx.Int(0)), done)
	start := f.compute(ir.I64, "atom.global.add.u64", field(record, status.RecordUsed), ptx.Int(layout.Size))
	capacity := f.compute(ir.I64, "ld.global.u64", field(record, status.RecordCap))
	bytesLeft := f.compute(ir.I64, "sub.s64", capacity, start)
	out := f.compute(ir.I64, "add.s64", f.compute(ir.I64, "ld.global.u64", field(record, status.RecordOutput)), start)
	f.branchIf(f.compute(ir.Bool, "setp.lt.s64", bytesLeft, ptx.Int(layout.Size)), full)
	f.emit("st.global.u64", field(out, 0), f.threadKey())
	f.emit("st.global.u64", field(out, 8), ptx.Int(v.Int))
	for i, a := range v.Args {
		f.emit("st.global."+string(memoryType(a.Type, layout.Widths[i])), field(out, layout.Offsets[i]), f.word(a))
	}
	f.emit("bra", done)

	f.place(full)
	if !layout.Part {
		f.emit("red.global.add.u64", field(record, status.RecordDropped), ptx.Int(1))
	}
	headerFits := f.compute(ir.Bool, "setp.ge.s64", bytesLeft, ptx.Int(status.PrintHeader))
	end := uint64(status.EndOfOutput)
	f.emitIf(headerFits, "st.global.u64", field(out, 8), ptx.Int(end))
	f.place(done)
}
