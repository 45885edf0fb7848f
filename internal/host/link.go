package host

import (
	"fmt"
	"go/types"
	"reflect"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// This file finds what a name refers to. Unless they say otherwise its functions need Machine.mu.

// function returns the record of fn, which is not lowered yet if it is new.
func (m *Machine) function(fn *ssa.Function) *function {
	f := m.functions[fn]
	if f == nil {
		f = &function{machine: m}
		f.source.Store(fn)
		if symbol := m.symbol(fn); symbol.IsValid() {
			m.types.Meet(fn.Signature, symbol.Type())
			f.compiled = abi.Unpack(symbol.Interface())
			f.wakes = wakesLater(fn.Object().(*types.Func))
			f.foreign = newForeign(f.compiled.Type)
			m.compiledNames.LoadOrStore(f.compiled.Data, fn.String())
		}
		m.functions[fn] = f
	}
	return f
}

// symbol returns the compiled form of fn, if it has one.
func (m *Machine) symbol(fn *ssa.Function) reflect.Value {
	obj, _ := fn.Object().(*types.Func)
	if obj == nil || len(fn.TypeArgs()) > 0 || isWrapper(fn) {
		return reflect.Value{}
	}
	key, symbols := obj.Name(), m.types.Symbols(obj.Pkg())
	var owner reflect.Type
	if recv := fn.Signature.Recv(); recv != nil {
		t := types.Unalias(recv.Type())
		pointer, isPointer := t.(*types.Pointer)
		if isPointer {
			t = types.Unalias(pointer.Elem())
		}
		named := t.(*types.Named)
		if owner = m.types.Compiled(named); owner == nil {
			return reflect.Value{}
		}
		if key = named.Obj().Name() + "." + key; isPointer {
			owner = reflect.PointerTo(owner)
		}
	} else if symbols == nil {
		return reflect.Value{}
	}
	if own := m.intercept(obj.Pkg().Path() + "." + key); own != nil {
		return reflect.ValueOf(own)
	}
	if symbol, ok := symbols[key]; ok || owner == nil {
		return symbol
	}
	method, _ := owner.MethodByName(obj.Name())
	return method.Func
}

// inLibrary reports whether fn comes from the source of one of our packages or layers.
func (m *Machine) inLibrary(fn *ssa.Function) bool {
	pkg := packageOf(fn)
	return pkg != nil && m.types.Symbols(pkg.Pkg) != nil
}

func packageOf(fn *ssa.Function) *ssa.Package {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	if origin := fn.Origin(); origin != nil {
		return origin.Pkg
	}
	return fn.Pkg
}

// build makes sure that fn has its body, if there is source for it.
func build(fn *ssa.Function) {
	if pkg := packageOf(fn); pkg != nil && fn.Blocks == nil {
		pkg.Build()
	}
}

// global returns the address of g.
func (m *Machine) global(g *ssa.Global) unsafe.Pointer {
	if p, ok := m.globals.Load(g); ok {
		return p.(unsafe.Pointer)
	}
	var p unsafe.Pointer
	if symbols := m.types.Symbols(g.Pkg.Pkg); symbols == nil {
		p = m.types.Shape(pointee(g.Type())).New()
	} else if symbol := symbols[g.Name()]; symbol.CanAddr() {
		m.types.Meet(pointee(g.Type()), symbol.Type())
		if reachesOutside(g.Pkg.Pkg) {
			m.liveness.wakeable.Store(true)
		}
		p = symbol.Addr().UnsafePointer()
	} else {
		panic(fmt.Errorf("variable %s is not available to scripts", g))
	}
	m.globals.Store(g, p)
	return p
}

// funcType returns the type of fn as a value, whose first parameter is the receiver of a method.
func (m *Machine) funcType(fn *ssa.Function) *abi.Type {
	if recv := fn.Signature.Recv(); recv != nil {
		return m.types.Func(m.types.Of(recv.Type()), fn.Signature)
	}
	return m.types.Of(fn.Signature)
}

// funcValue returns the function value of fn, which has no free variables.
func (m *Machine) funcValue(fn *ssa.Function) unsafe.Pointer {
	f := m.function(fn)
	if f.foreign != nil {
		if f.wakes { // calls of the value are not seen
			m.liveness.wakeable.Store(true)
		}
		return f.compiled.Data
	}
	if t := m.funcType(fn); f.valueType != t {
		f.value, f.valueType = new(abi.Func), t
		f.value.Init(t, f.theGate().callee)
	}
	return unsafe.Pointer(f.value)
}

// definition returns what f runs now, with its body if it has source.
func (f *function) definition() *ssa.Function {
	fn := f.source.Load()
	build(fn)
	return fn
}

func (f *function) theGate() *gate {
	if f.gate == nil {
		k, sig := Linker{f.machine}, f.source.Load().Signature
		args, results := k.Shapes(sig.Recv(), sig.Params()), k.Shapes(nil, sig.Results())
		f.gate = newGate(f, args, results)
		f.gate.callee = abi.NewCallee(f.machine.id, abi.ConventionOf(args, results), f.gate)
	}
	return f.gate
}

func (f *function) closureType() *abi.Type {
	if f.closure == nil {
		fields := []*abi.Type{abi.For[abi.Func]()}
		for _, v := range f.source.Load().FreeVars {
			fields = append(fields, Linker{f.machine}.Shape(v.Type()))
		}
		f.closure = abi.Record(fields, nil)
	}
	return f.closure
}

// binding returns the address of free variable i in a value of f.
func (f *function) binding(closure *abi.Func, i int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(closure), f.closure.Offset(1+i))
}

// isWrapper reports whether go/ssa has made fn to adapt a method's receiver.
func isWrapper(fn *ssa.Function) bool {
	kind, _, _ := strings.Cut(fn.Synthetic, " ")
	return kind == "wrapper" || kind == "thunk" || kind == "bound"
}
