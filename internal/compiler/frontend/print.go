package frontend

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
)

// print writes the operands to the launch's output. The host formats them.
func (s site) print() value {
	if s.request.Mode == Device {
		refuse(s.Pos, "a function that PTX calls cannot print")
	}
	s.writeRecord(kernel.PrintSite{Func: s.fn.Name()}, s.formatted())
	return s.zero(s.fn.Signature.Results())
}

// formatted returns the operands of a call of package fmt, with the format if it has one.
func (s site) formatted() []operand {
	if len(s.args) == 2 {
		return append([]operand{{types.Typ[types.String], s.args[0]}}, s.variadic()...)
	}
	return s.variadic()
}

// writeRecord takes the interfaces among the operands apart, one after the other.
func (s site) writeRecord(call kernel.PrintSite, operands []operand) {
	i := slices.IndexFunc(operands, func(o operand) bool { return types.IsInterface(o.typ) })
	if i < 0 {
		s.writeValues(call, operands)
		return
	}
	args := []value{operands[i].value}
	for _, o := range operands {
		args = append(args, o.value)
	}
	with := func(s site, o operand) value {
		rest := slices.Clone(operands)
		for j := range rest {
			rest[j].value = s.args[1+j]
		}
		rest[i] = o
		s.writeRecord(call, rest)
		return nil
	}
	s.switchOnType(&typeSwitch{
		applies: s.implementers(operands[i].typ),
		each:    func(s site, t types.Type) value { return with(s, operand{t, s.unbox(s.args[0], t)}) },
		other:   func(s site) value { return with(s, operand{typ: types.Typ[types.UntypedNil]}) },
	}, args...)
}

var errorType = types.Universe.Lookup("error").Type()

// refuseOwnPointers refuses to print an error that may point to anything but the host's memory.
func refuseOwnPointers(printing *ir.Value, pointers *pointsTo) {
	for _, arg := range printing.Args {
		if arg.Type == ir.Ptr && slices.ContainsFunc(pointers.targets(arg), func(t target) bool { return !t.onHost() }) {
			refuse(printing.Pos, "a kernel cannot format an error that points to its own memory: format its fields")
		}
	}
}

func (s site) writeValues(call kernel.PrintSite, operands []operand) {
	record := &ir.Layout{Size: status.PrintHeader}
	var args value
	for _, o := range operands {
		l := s.layouts.of(o.typ)
		_, isPointer := o.typ.Underlying().(*types.Pointer)
		byAddress := isPointer && s.missingMethod(o.typ, errorType) == ""
		call.HostPointers = call.HostPointers || byAddress
		if l.large || !l.plain && !is(o.typ, types.IsString) && l.size > 0 && !byAddress {
			refuse(s.Pos, "a kernel can format booleans, numbers, constant strings, errors of the host, "+
				"and arrays and structs of up to %d numbers, but no %s", maxScalars, typeName(o.typ))
		}
		call.Args = append(call.Args, kernel.PrintArg{Type: types.Default(o.typ), Offset: int(record.Size)})
		for _, part := range l.scalars {
			record.Offsets = append(record.Offsets, record.Size+part.offset)
			record.Widths = append(record.Widths, part.width)
		}
		record.Size += (l.size + 7) &^ 7
		args = append(args, o.value...)
	}
	call.Size = int(record.Size)
	s.EmitAux(ir.Print, ir.Void, int64(len(s.prints)), record, args...)
	s.prints = append(s.prints, call)
}

// panic ends the thread. Any value but a string goes to the launch's output, where the host finds it.
func (f *frame) panic(instr *ssa.Panic) {
	x, s := unwrapped(instr.X), f.site()
	call, _ := x.(*ssa.Call)
	switch {
	case makesPanicValue(call) && call.Call.StaticCallee().Name() == "New":
		f.fail(kernel.Panic, f.value(call.Call.Args[0])...)
		return
	case makesPanicValue(call):
		s.instr, s.fn, s.args = call, call.Call.StaticCallee(), f.valuesOf(call.Call.Args)
		s.writePanic(s.fn.Name(), s.formatted())
	case is(x.Type(), types.IsString):
		f.fail(kernel.Panic, f.value(x)...)
		return
	default:
		s.writePanic("Sprint", []operand{{x.Type(), f.value(x)}})
	}
	f.fail(kernel.Printed)
}

func (s site) writePanic(function string, operands []operand) {
	if s.request.Mode == Device {
		refuse(s.Pos, "a function that PTX calls can panic only with a constant string")
	}
	s.writeRecord(kernel.PrintSite{Func: function, Panic: true}, operands)
}

// unwrapped returns the value that v converts to an interface, or else v.
func unwrapped(v ssa.Value) ssa.Value {
	switch v := v.(type) {
	case *ssa.MakeInterface:
		return v.X
	case *ssa.ChangeInterface:
		return v.X
	}
	return v
}

func calleeName(call *ssa.CallCommon) string {
	if fn := call.StaticCallee(); fn != nil {
		return packageOf(fn) + "." + qualifiedName(fn)
	}
	return ""
}

// makesPanicValue reports whether a call builds a message that only panics use.
func makesPanicValue(call *ssa.Call) bool {
	return call != nil && buildsMessage(calleeName(&call.Call)) && usedOnlyBy(call, func(user ssa.Instruction) bool {
		v, ok := user.(ssa.Value)
		return ok && unwrapped(v) == call && usedOnlyBy(v, isPanic)
	})
}

func buildsMessage(callee string) bool {
	return strings.HasPrefix(callee, "fmt.Sprint") || callee == "fmt.Errorf" || callee == "errors.New"
}

func isPanic(instr ssa.Instruction) bool {
	_, ok := instr.(*ssa.Panic)
	return ok
}

func usedOnlyBy(v ssa.Value, test func(ssa.Instruction) bool) bool {
	others := slices.DeleteFunc(slices.Clone(*v.Referrers()), func(user ssa.Instruction) bool {
		_, debug := user.(*ssa.DebugRef)
		return debug
	})
	return len(others) > 0 && !slices.ContainsFunc(others, func(user ssa.Instruction) bool { return !test(user) })
}
