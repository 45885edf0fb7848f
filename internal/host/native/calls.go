package native

import (
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
	"github.com/gpurepl/gpurepl/internal/system/race"
)

// A closure is a function value whose function is known.
type closure struct {
	function *ssa.Function
	bindings []value
}

// callCost is the fuel that a call takes. Recursion needs no loop to go on for long.
const callCost = 16

// conventionOf returns nil if only an op can make such a call.
func (u *unit) conventionOf(recv *types.Var, sig *types.Signature) *abi.Convention {
	return abi.ConventionOf(u.Shapes(recv, sig.Params()), u.Shapes(nil, sig.Results()))
}

func (in *instance) call(instr *ssa.Call) []value {
	if in.Skips(instr) {
		return nil
	}
	site := callSite{from: in, hot: in.hot || in.inLoop[instr.Block()]}
	if name := builtinName(&instr.Call); name != "" {
		if result, ok := in.builtin(name, instr.Call.Args); ok {
			return []value{result}
		}
	} else if results, ok := in.callFunction(site, &instr.Call); ok {
		return results
	}
	return in.runOp(instr)
}

// callFunction, like the others here, reports false if the call must be left to an op.
func (in *instance) callFunction(site callSite, call *ssa.CallCommon) ([]value, bool) {
	if call.IsInvoke() {
		return in.invoke(site, call)
	} else if fn, ok := call.Value.(*ssa.Function); ok {
		return in.callNamed(site, fn, in.valuesOf(call.Args))
	}
	return in.callValue(site, call)
}

func (u *unit) callNamed(site callSite, fn *ssa.Function, args []value) ([]value, bool) {
	target := u.Target(fn)
	if target.Compiled == nil {
		return u.callScript(site, fn, nil, args)
	}
	scalars, sig := flatten(args), fn.Signature
	c := u.conventionOf(sig.Recv(), sig)
	if c == nil || target.Wakes {
		return nil, false
	}
	call := func() []*lir.Value { return u.CallGo(c, u.Pointer(target.Compiled), scalars) }
	return u.split(sig.Results(), u.intrinsic(fn, scalars, call)), true
}

// callScript calls a function that has source. If that has free variables, known is its value.
func (u *unit) callScript(site callSite, fn *ssa.Function, known *lir.Value, args []value) ([]value, bool) {
	target, results := u.Target(fn), fn.Signature.Results()
	var call lir.Arm
	if target.Callee.Convention != nil {
		call = func() []*lir.Value {
			if known == nil {
				known = u.Pointer(*(*unsafe.Pointer)(u.Constant(fn, nil)))
			}
			return u.callEntry(target.Callee, known, flatten(args), u.borrowedBy(fn, args))
		}
	} else if len(fn.FreeVars) == 0 && u.ByAddress(fn) != nil {
		call = func() []*lir.Value { return u.callByAddress(fn, args) }
	}
	inline := func() []*lir.Value { return u.inline(site, target.Definition, u.closures[known].bindings, args) }
	switch inlines := u.mayInline(site, target.Definition, args); {
	case inlines && target.Version == nil:
		return u.split(results, inline()), true
	case call == nil:
		return nil, false
	case inlines:
		return u.split(results, u.Usually(u.isUnchanged(target), inline, call)), true
	}
	return u.split(results, call()), true
}

func (u *unit) callEntry(callee *abi.Callee, f *lir.Value, args, borrowed []*lir.Value) []*lir.Value {
	u.Poll(callCost)
	entry := u.loadEntry(u.Pointer(unsafe.Pointer(callee)))
	return u.CallNative(callee.Convention, f, entry, args, borrowed...)
}

// loadEntry reads the Entry of an *abi.Callee. That orders the call after its code's compilation,
// perhaps by another goroutine, but the race detector knows so only if Go makes the load.
func (u *unit) loadEntry(callee *lir.Value) *lir.Value {
	if race.Enabled {
		return u.Lend(func(c *abi.Callee) uintptr { return c.Entry.Load() }, callee)[0]
	}
	return u.Load(callee, wordAt(unsafe.Offsetof(abi.Callee{}.Entry)))
}

// callByAddress makes a call as host.Linker.ByAddress has it.
func (u *unit) callByAddress(fn *ssa.Function, args []value) []*lir.Value {
	f, scalars, borrowed := u.ByAddress(fn), flatten(args), u.borrowedBy(fn, args)
	for i, t := range u.Shapes(fn.Signature.Recv(), fn.Signature.Params()) {
		if u.shapeFor(t).large {
			borrowed = append(borrowed, args[i]...)
		}
	}
	shapes := u.Shapes(nil, fn.Signature.Results())
	results := make([]value, len(shapes))
	for i, t := range shapes {
		if u.shapeFor(t).large {
			results[i] = value{u.Alloc(t)}
		}
	}
	addresses := flatten(results)
	scalars, borrowed = append(scalars, addresses...), append(borrowed, addresses...)
	scalars = u.callEntry(f.Callee, u.Pointer(unsafe.Pointer(f)), scalars, borrowed)
	for i, t := range shapes {
		if s := u.shapeFor(t); !s.large {
			results[i], scalars = scalars[:len(s.scalars)], scalars[len(s.scalars):]
		}
	}
	return flatten(results)
}

// isUnchanged tests that a function has not been defined again.
func (u *unit) isUnchanged(target host.Target) *lir.Value {
	version := u.Load(u.Pointer(unsafe.Pointer(target.Version)), abi.Scalar{Kind: reflect.Uint32})
	return u.Compare(lir.Eq, version, u.Int(int64(target.Version.Load())))
}

func (in *instance) callValue(site callSite, call *ssa.CallCommon) ([]value, bool) {
	f, args := in.scalar(call.Value), in.valuesOf(call.Args)
	if known, ok := in.closures[f]; ok && len(known.function.FreeVars) == 0 {
		return in.callNamed(site, known.function, args)
	} else if ok {
		return in.callScript(site, known.function, f, args)
	}
	c := in.conventionOf(nil, call.Signature())
	if c == nil {
		return nil, false
	}
	in.checkNotNil(f)
	in.Poll(callCost)
	isScripts := in.Compare(lir.Eq, in.Load(f, wordAt(0)), in.Int(int64(abi.FuncCode())))
	entry := in.Choose(isScripts, func() []*lir.Value { return value{in.entryOf(f)} }, lir.Just(in.throughGo()))
	return in.split(call.Signature().Results(), in.CallNative(c, f, entry[0], flatten(args))), true
}

func (u *unit) throughGo() *lir.Value { return u.Int(int64(abi.CallGo)) }

// entryOf returns where to jump for an *abi.Func, which may be that of another Machine.
func (u *unit) entryOf(f *lir.Value) *lir.Value {
	callee := u.Load(f, pointerAt(unsafe.Offsetof(abi.Func{}.Callee)))
	owner := u.Load(callee, wordAt(unsafe.Offsetof(abi.Callee{}.Owner)))
	entry := func() []*lir.Value { return value{u.loadEntry(callee)} }
	return u.Usually(u.Compare(lir.Eq, owner, u.Int(int64(u.Owner()))), entry, lir.Just(u.throughGo()))[0]
}

var dataWord = types.NewVar(0, nil, "", types.Typ[types.UnsafePointer])

func (in *instance) invoke(site callSite, call *ssa.CallCommon) ([]value, bool) {
	x, args, index := in.value(call.Value), in.valuesOf(call.Args), in.MethodIndex(call)
	c := in.conventionOf(dataWord, call.Signature())
	if c == nil {
		return nil, false
	}
	// At the prompt, a method table can come to hold another method.
	if table := in.tables[x[0]]; table != nil && !in.HasEntries() {
		if m, ok := in.MethodAt(*table.Code(index)); ok {
			return in.callScript(site, m.Function, nil, append([]value{in.receiver(m, x[1])}, args...))
		}
	}
	in.checkNotNil(x[0])
	in.Poll(callCost)
	// The address of a code pointer is a function value. A script's method has a stub for its code.
	compiled := in.Op(lir.Add, x[0], in.Int(int64(abi.TableCodeOffset(index))))
	firstStub, stubSize, stubs, funcs := abi.Stubs()
	distance := in.Op(lir.Sub, in.Load(x[0], wordAt(abi.TableCodeOffset(index))), in.Int(int64(firstStub)))
	target := in.Choose(in.Compare(lir.Below, distance, in.Int(int64(stubs*stubSize))), func() []*lir.Value {
		number := in.Op(lir.DivUnsigned, distance, in.Int(int64(stubSize)))
		f := in.Load(in.Element(in.Int(int64(funcs)), number, 8), wordAt(0))
		return value{f, in.entryOf(f)}
	}, lir.Just(compiled, in.throughGo()))
	results := in.CallNative(c, target[0], target[1], append(value{x[1]}, flatten(args)...))
	return in.split(call.Signature().Results(), results), true
}

// receiver returns that of a method, given the data word of an interface.
func (u *unit) receiver(m host.Method, word *lir.Value) value {
	if m.NilReceiver == nil {
		return value{word}
	}
	u.Check(u.nonZero(word), m.NilReceiver)
	return u.load(u.shapeOf(m.Function.Signature.Recv().Type()), word)
}

func (in *instance) makeClosure(instr *ssa.MakeClosure) value {
	fn := instr.Fn.(*ssa.Function)
	callee, bindings := in.Target(fn).Callee, in.valuesOf(instr.Bindings)
	var f *lir.Value
	if callee.Convention.InRegisters() {
		layout := in.Closure(fn)
		f = in.Alloc(layout)
		in.Put(f, wordAt(0), in.Int(int64(abi.FuncCode())))
		in.Store(f, pointerAt(unsafe.Offsetof(abi.Func{}.Callee)), in.Pointer(unsafe.Pointer(callee)))
		for i, free := range fn.FreeVars {
			in.store(in.shapeOf(free.Type()), in.Offset(f, int64(layout.Offset(1+i))), bindings[i])
		}
	} else {
		f = in.runOp(instr)[0][0]
	}
	in.closures[f] = closure{fn, bindings}
	return value{f}
}

func (in *instance) loadBindings(f *lir.Value) (bindings []value) {
	for i, free := range in.fn.FreeVars {
		address := in.Offset(f, int64(in.Closure(in.fn).Offset(1+i)))
		bindings = append(bindings, in.load(in.shapeOf(free.Type()), address))
	}
	return bindings
}
