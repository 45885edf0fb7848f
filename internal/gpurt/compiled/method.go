package compiled

import (
	"go/token"
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/gpurt/registry"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/system/lazy"
)

// receiverIn returns the address of the receiver in a method value.
func receiverIn(value unsafe.Pointer, bound *ssa.Function) unsafe.Pointer {
	if isEmpty(bound.FreeVars[0].Type()) {
		return value
	}
	return abi.ReceiverIn(value)
}

// targetOf returns the target for a function of some source. It refuses a method value whose receiver cannot be read.
func (h *Host) targetOf(s *source, fn *ssa.Function, use use) *target {
	switch {
	case use != asMethodValue:
	case !abi.FindsReceivers():
		panic(unavailable("is a method value, which this release of Go lays out in an unknown way"))
	case !h.isSound(fn.FreeVars[0].Type(), map[types.Type]bool{}):
		panic(unavailable("cannot be read: " + s.unknownLayout(fn.FreeVars[0].Type())))
	}
	return &target{closure: kernel.Closure{Func: fn}, bound: use == asMethodValue}
}

// undeclaredMethod matches the method of a type that no package has at its top: an unnamed one, error,
// or one of a function. An unexported method has its package's path if that is not the type's.
var undeclaredMethod = lazy.Regexp(`(?:\}|·\d+|^(?:go:builtin\.)?error)\)?\.(?:([^ ]+)\.)?([\pL\pN_]+)(-fm)?$`)

// undeclared returns the target for such a method, or nil. The function's type says all that is needed:
// an expression has its receiver first, and a value's receiver is an interface, since a struct's is its embedded field.
func (h *Host) undeclared(name string, sig *types.Signature) *target {
	parts := undeclaredMethod().FindStringSubmatch(name)
	if parts == nil {
		return nil
	}
	importPath, _ := splitSymbol(name)
	if parts[1] != "" {
		importPath = unescape(parts[1])
	}
	method := types.NewFunc(token.NoPos, owner(importPath), parts[2], nil)
	if parts[3] != "" {
		return h.interfaceMethodValue(method, sig)
	}
	fn := h.method(sig.Params().At(0).Type(), method, asMethodExpression)
	return &target{closure: kernel.Closure{Func: fn}}
}

// interfaceMethodValue stands an interface with that one method in for the real one, which lies in memory alike.
func (h *Host) interfaceMethodValue(named *types.Func, sig *types.Signature) *target {
	own := types.NewSignatureType(nil, nil, nil, sig.Params(), sig.Results(), sig.Variadic())
	method := types.NewFunc(token.NoPos, named.Pkg(), named.Name(), own)
	recv := types.NewInterfaceType([]*types.Func{method}, nil).Complete()
	return h.targetOf(new(source), h.method(recv, method, asMethodValue), asMethodValue)
}

// bind takes apart the method value of a type parameter. It takes the lock itself.
func (h *Host) bind(b *registry.Binding) (closure kernel.Closure) {
	defer h.lock()()
	compiled := reflect.TypeOf(b.Receiver)
	name := compiled.String() + "." + b.Method
	defer h.refusal(name, &closure)
	recv := h.describe(compiled)
	method, index, _ := types.LookupFieldOrMethod(recv, false, owner(reflect.TypeOf(b.File).PkgPath()), b.Method)
	if method == nil {
		return kernel.Closure{Compiled: name}
	}
	fn := h.method(recv, method, asMethodValue)
	v := addressable(reflect.ValueOf(b.Receiver))
	for _, embedded := range index[:len(index)-1] {
		v = behind(v).Field(embedded)
	}
	if _, byPointer := fn.FreeVars[0].Type().(*types.Pointer); !byPointer {
		v = behind(v)
	} else if v.Kind() != reflect.Pointer {
		v = addressable(reflect.NewAt(v.Type(), v.Addr().UnsafePointer()))
	}
	return kernel.Closure{Func: fn, Bindings: []unsafe.Pointer{v.Addr().UnsafePointer()}}
}

func addressable(v reflect.Value) reflect.Value {
	own := reflect.New(v.Type()).Elem()
	own.Set(v)
	return own
}

// behind returns what v points to, or v if it is no pointer.
func behind(v reflect.Value) reflect.Value {
	if v = reflect.Indirect(v); !v.IsValid() {
		panic(unavailable("is a method value whose receiver lies behind a nil pointer"))
	}
	return v
}
