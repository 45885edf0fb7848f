// Package lower translates host code for yaegi:
//
//	go/ssa -> (this package) -> simple Go -> yaegi
//
// It writes a tiny subset of Go that yaegi gets right: variables of basic types, one operator a
// statement, if and goto. So yaegi runs the control flow and the arithmetic. All else is a call of
// one of package host's ops, one a statement.
package lower

import (
	"go/token"
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/order"
)

// A lowerer writes one function as simple Go.
type lowerer struct {
	*allocator
	ops       *host.OpBuilder
	fn        *ssa.Function
	body      *host.Body
	pos       token.Pos // of the current instruction
	positions [][]token.Pos
	graph     *order.Flow
	labelled  []*ssa.BasicBlock
	hasLabel  map[*ssa.BasicBlock]bool
	nesting   int
	returns   int
	// conditions holds the comparisons that are written in the if that uses them.
	conditions map[*ssa.If]string
	// steps are the ops of the statement that ends at offset stepsEnd of the body.
	steps    *[]host.Op
	stepsEnd int
}

// Function is a host.Config's Lower.
func Function(linker host.Linker, fn *ssa.Function) *host.Body {
	l := &lowerer{
		allocator:  newAllocator(linker, fn),
		fn:         fn,
		body:       new(host.Body),
		graph:      order.NewFlow(fn),
		hasLabel:   map[*ssa.BasicBlock]bool{},
		conditions: map[*ssa.If]string{},
	}
	l.ops = linker.Ops(fn, l.allocator)
	l.positions = l.order.Positions(fn)
	l.lower()
	l.body.Locate, l.body.Static = l.locator(), statics(l.homes)
	l.body.Frame = abi.Record(l.fields, nil)
	l.body.ClearDead = l.clearer(l.body.Frame)
	l.body.Weight += l.body.Frame.Size() + 64*uintptr(len(l.homes)+len(l.unit.ops))
	l.body.Instantiate = instantiator(l.homes, l.body.Frame, l.unit.compile())
	return l.body
}

func instantiator(homes []home, fields *abi.Type, compiled constructor) host.Instantiator {
	return func(a *host.Activation, frame unsafe.Pointer) ([]unsafe.Pointer, func()) {
		run, variables := compiled(frameOf(a))
		slots := make([]unsafe.Pointer, len(homes))
		for i, h := range homes {
			switch h.storage {
			case inYaegi:
				slots[i] = abi.Unpack(variables[h.index]).Data
			case inFrame:
				slots[i] = unsafe.Add(frame, fields.Offset(h.index))
			case static:
				slots[i] = h.address
			}
		}
		return slots, run
	}
}

func (l *lowerer) lower() {
	l.coalesce(l.graph)
	for _, p := range l.fn.Params {
		l.body.Params = append(l.body.Params, l.Operand(p))
	}
	for _, v := range l.fn.FreeVars {
		l.body.Bindings = append(l.body.Bindings, l.Operand(v))
	}
	for _, b := range l.fn.Blocks {
		if _, ok := b.Instrs[len(b.Instrs)-1].(*ssa.Return); ok {
			l.returns++
		}
	}
	l.blocks()
}

// emit adds a statement that runs o.
func (l *lowerer) emit(o host.Op) {
	pos := l.pos
	l.unit.call(func(frame, _ reflect.Value) {
		activationOf(frame).Do(pos, o)
	})
}

// emitCall adds a statement that runs o, which may fail.
func (l *lowerer) emitCall(instr ssa.Instruction, o host.Op) {
	pos := l.pos
	l.unit.call(func(frame, _ reflect.Value) { activationOf(frame).DoCall(pos, instr, o) })
	l.unit.printf("if failed { goto end }")
}

// emitStep adds o, which cannot panic, to the last statement if that holds only such steps. So
// a composite literal is one statement, and yaegi need not compile each element of a large table.
func (l *lowerer) emitStep(o host.Op) {
	if l.steps == nil || l.stepsEnd != l.unit.body.Len() {
		steps := new([]host.Op)
		l.emit(func(a *host.Activation) {
			for _, step := range *steps {
				step(a)
			}
		})
		l.steps, l.stepsEnd = steps, l.unit.body.Len()
	}
	*l.steps = append(*l.steps, o)
}

// buildsValue reports whether instr is of the kind that composite literals and variadic
// arguments consist of.
func buildsValue(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.MakeInterface:
		return true
	case *ssa.Store:
		return isFixedAddress(instr.Addr)
	case *ssa.FieldAddr, *ssa.IndexAddr:
		return isFixedAddress(instr.(ssa.Value))
	case *ssa.Slice:
		return isFixedAddress(instr.X) && instr.Low == nil && instr.High == nil
	case *ssa.MapUpdate:
		_, isNew := instr.Map.(*ssa.MakeMap)
		_, isConstant := instr.Key.(*ssa.Const)
		return isNew && isConstant
	}
	return false
}

// isFixedAddress reports whether v points to a known part of a variable.
func isFixedAddress(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.Alloc, *ssa.Global:
		return true
	case *ssa.FieldAddr:
		return isFixedAddress(v.X)
	case *ssa.IndexAddr:
		index, ok := v.Index.(*ssa.Const)
		if !ok || !isFixedAddress(v.X) {
			return false
		}
		return uint64(index.Int64()) < uint64(pointee(v.X).Underlying().(*types.Array).Len())
	}
	return false
}

func (l *lowerer) instruction(instr ssa.Instruction) {
	if v, ok := instr.(ssa.Value); ok && l.resolve(v).Value != v {
		return
	}
	switch instr := instr.(type) {
	case *ssa.Phi, *ssa.DebugRef:
	case *ssa.Jump:
		l.edge(instr.Block(), 0)
	case *ssa.If:
		l.branch(instr)
	case *ssa.Return:
		l.ret(instr)
	case *ssa.Panic:
		l.emit(l.ops.Op(instr))
		l.unit.printf("goto end")
	case *ssa.BinOp:
		l.binary(instr)
	case *ssa.UnOp:
		l.unary(instr)
	case *ssa.Alloc:
		l.emitStep(l.alloc(instr))
	case *ssa.Call:
		if !l.Skips(instr) {
			l.operation(instr)
		}
	default:
		l.operation(instr)
	}
}

// operation adds the statement of an instruction that is left to package host.
func (l *lowerer) operation(instr ssa.Instruction) {
	switch o := l.ops.Op(instr); {
	case host.MayFail(instr):
		l.emitCall(instr, o)
	case buildsValue(instr):
		l.emitStep(o)
	default:
		l.emit(o)
	}
}

func pointee(pointer ssa.Value) types.Type {
	return pointer.Type().Underlying().(*types.Pointer).Elem()
}
