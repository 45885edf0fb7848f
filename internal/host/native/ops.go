package native

import (
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

// opRecord is the host.Slots of one instruction: each value that its op names is a field of a record.
type opRecord struct {
	in      *instance
	fields  []*abi.Type
	static  []unsafe.Pointer
	inputs  []ssa.Value // by slot; nil for a constant and for a result
	results map[int]host.Slot
}

func (r *opRecord) add(field *abi.Type, input ssa.Value, static unsafe.Pointer) host.Slot {
	r.fields, r.inputs, r.static = append(r.fields, field), append(r.inputs, input), append(r.static, static)
	return host.Slot(len(r.fields) - 1)
}

func (r *opRecord) Operand(v ssa.Value) host.Operand {
	t := r.in.shapeOf(v.Type()).typ
	if instr, ok := v.(ssa.Instruction); ok && instr == r.in.current {
		return host.Operand{Slot: r.Result(v, 0), Shape: t}
	}
	if constant := r.in.Constant(v, t); constant != nil {
		return host.Operand{Slot: r.add(abi.For[struct{}](), nil, constant), Shape: t}
	}
	return host.Operand{Slot: r.add(t, v, nil), Shape: t}
}

func (r *opRecord) Result(v ssa.Value, index int) host.Slot {
	if _, ok := r.results[index]; !ok {
		r.results[index] = r.add(r.in.shapeOf(componentOf(v, index)).typ, nil, nil)
	}
	return r.results[index]
}

func (r *opRecord) Static(s host.Slot) unsafe.Pointer { return r.static[s] }

// fitsFrame reports whether the record, of type typ, can lie where the collector does not look:
// its only pointers are operands that the frame can keep alive.
func (r *opRecord) fitsFrame(typ *abi.Type) bool {
	const largest = 1 << 10
	for s, field := range r.fields {
		if field.HasPointers() && (r.inputs[s] == nil || r.in.shapeFor(field).large) {
			return false
		}
	}
	return typ.Size() <= largest
}

func componentOf(v ssa.Value, index int) types.Type {
	if tuple, ok := v.Type().(*types.Tuple); ok {
		return tuple.At(index).Type()
	}
	return v.Type()
}

// opFor returns the op that the interpreter has for the current instruction, and its record's type.
func (in *instance) opFor(instr ssa.Instruction) (*opRecord, *host.NativeOp, *abi.Type) {
	r := &opRecord{in: in, results: map[int]host.Slot{}}
	made := in.Ops(in.fn, r).Op(instr)
	op, typ := host.NewNativeOp(made, r.fields, r.static)
	return r, op, typ
}

// runOp leaves the current instruction to its op, and returns its results.
func (in *instance) runOp(instr ssa.Instruction) []value {
	r, op, typ := in.opFor(instr)
	var record *lir.Value
	inFrame := r.fitsFrame(typ)
	if inFrame {
		record = in.Scratch(typ.Size())
	} else {
		record = in.Alloc(typ)
	}
	field := func(s host.Slot) (*shape, *lir.Value) {
		return in.shapeFor(r.fields[s]), in.Offset(record, int64(typ.Offset(int(s))))
	}
	var hidden value // from the collector
	for s, v := range r.inputs {
		if v == nil {
			continue
		}
		if shape, address := field(host.Slot(s)); inFrame && !shape.large {
			in.put(shape, address, in.value(v))
			hidden = append(hidden, in.value(v)...)
		} else {
			in.store(shape, address, in.value(v))
		}
	}
	ok := in.Lend((*host.NativeOp).Run, in.Pointer(unsafe.Pointer(op)), in.Context(), record)[0]
	in.Keep(hidden)
	in.orFail(ok)
	results := make([]value, len(r.results))
	for i := range results {
		results[i] = in.load(field(r.results[i]))
	}
	return results
}

// orFail goes on if a helper has said that the call can.
func (u *unit) orFail(ok *lir.Value) {
	onward, failed := u.Branch(ok)
	u.Block = failed
	u.Fail()
	u.Block = onward
}

// byOp is runOp as an arm.
func (in *instance) byOp(instr ssa.Instruction) lir.Arm {
	return func() []*lir.Value { return flatten(in.runOp(instr)) }
}

func (in *instance) panic(instr *ssa.Panic) {
	// The op would take the address of the loop's state, and so keep that from a register.
	if instr.Block().Comment == "yield-invalid" {
		in.Help(host.IterationContinued, in.Load(in.scalar(in.fn.FreeVars[0]), wordAt(0)))
	} else {
		in.runOp(instr)
	}
	in.Unreachable()
}

func (in *instance) send(instr *ssa.Send) {
	x := in.value(instr.X)
	in.communicate(reflect.SelectSend, instr.Chan, in.inMemory(in.shapeOf(instr.X.Type()), x)[0])
	in.Keep(x)
}

func (in *instance) receive(instr *ssa.UnOp) []value {
	elem := in.shapeOf(elemOf(instr.X.Type()))
	received := in.Alloc(elem.typ)
	open := in.communicate(reflect.SelectRecv, instr.X, received)
	return []value{in.load(elem, received), {open}}
}

func (in *instance) communicate(dir reflect.SelectDir, channel ssa.Value, address *lir.Value) (open *lir.Value) {
	outcome := in.Lend(host.Communicate, in.Context(), in.Int(int64(dir)), in.scalar(channel), address)
	in.orFail(outcome[1])
	return outcome[0]
}
