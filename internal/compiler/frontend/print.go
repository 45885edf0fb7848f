package frontend

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/kernel"
)

// print writes the operands to the launch's output. The host formats them.
func (s site) print() value {
	if s.request.Mode == Device {
		refuse(s.Pos, "a function that PTX calls cannot print")
	}
	s.writeRecord(kernel.PrintSite{Func: s.fn.Name()}, 0, s.formatted()...)
	return s.zero(s.fn.Signature.Results())
}

// formatted returns the operands of a call of package fmt, with the format if it has one.
func (s site) formatted() []operand {
	if len(s.args) == 2 {
		return append([]operand{{types.Typ[types.String], s.args[0]}}, s.variadic()...)
	}
	return s.variadic()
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
	s.writeRecord(kernel.PrintSite{Kind: kernel.PanicValue, Func: function}, 0, operands...)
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
