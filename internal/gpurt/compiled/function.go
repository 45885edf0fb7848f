package compiled

import (
	"fmt"
	"go/types"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/gpurt/registry"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

const useBuild = "use gpurepl build or gpurepl test in place of the go command"

// unavailable is what resolving panics with to say why some code has no source.
type unavailable string

// Instances that are alike in memory share their code, so the type is part of the key.
type targetKey struct {
	code uintptr
	typ  types.Type
}

// A target is what some code was compiled from.
type target struct {
	closure kernel.Closure // without its bindings
	bound   bool           // it is a method value, which holds its receiver
	probe   *probe         // or else each function value must be asked
}

// Func implements kernel.Host.
func (h *Host) Func(t types.Type, p unsafe.Pointer) kernel.Closure {
	value := *(*unsafe.Pointer)(p)
	if value == nil {
		return kernel.Closure{}
	}
	return h.recent.get(value, func() kernel.Closure { return h.takeApart(t, value) })
}

// takeApart describes a function value. It takes the lock itself.
func (h *Host) takeApart(t types.Type, value unsafe.Pointer) kernel.Closure {
	if binding := registry.BindingOf(value); binding != nil {
		return h.bind(binding)
	}
	key := targetKey{*(*uintptr)(value), t}
	known, ok := h.targets.Load(key)
	if !ok {
		known, _ = h.targets.LoadOrStore(key, h.resolve(key))
	}
	switch found := known.(*target); {
	case found.probe != nil:
		return found.probe.ask(h, value)
	case found.bound && found.closure.Func != nil:
		fn := found.closure.Func
		return kernel.Closure{Func: fn, Bindings: []unsafe.Pointer{receiverIn(value, fn)}}
	default:
		return found.closure
	}
}

// refusal, deferred under the lock, puts into a closure the reason why it cannot be a kernel, if there is one.
func (h *Host) refusal(name string, closure *kernel.Closure) {
	switch r := recover().(type) {
	case nil:
		if closure.Func == nil {
			return
		}
		if why := h.build(closure.Func); why != "" {
			*closure = kernel.Closure{Compiled: name, Why: why}
		}
	case unavailable:
		*closure = kernel.Closure{Compiled: name, Why: name + " " + string(r)}
	default:
		why := fmt.Sprintf("internal error in finding the source of %s: %v", name, r)
		*closure = kernel.Closure{Compiled: name, Why: why}
	}
}

func (h *Host) resolve(key targetKey) (found *target) {
	defer h.lock()()
	name := runtime.FuncForPC(key.code).Name()
	found = new(target)
	defer h.refusal(name, &found.closure)
	*found = *h.identify(key, name)
	return found
}

func (h *Host) identify(key targetKey, name string) *target {
	sig := key.typ.Underlying().(*types.Signature)
	if found := h.undeclared(name, sig); found != nil {
		return found
	}
	sym := h.lookup(name)
	if sym.object == nil {
		return h.choose(key, sym.source, h.candidatesAt(key.code), false)
	}
	var fn *ssa.Function
	if sym.method == "" {
		fn = sym.source.pkg.Func(sym.object.Name())
	} else if recv, method := sym.receiver(); method != nil {
		switch {
		case !strings.Contains(name, "["):
			return h.targetOf(sym.source, h.method(recv, method, sym.use), sym.use)
		case sym.use == asMethodExpression:
			return h.targetOf(sym.source, h.method(sig.Params().At(0).Type(), method, sym.use), sym.use)
		case types.IsInterface(recv):
			return h.interfaceMethodValue(method, sig)
		}
		fn = h.program.SSA.FuncValue(method.Origin())
	}
	switch {
	case fn == nil:
		return &target{closure: kernel.Closure{Compiled: name}}
	case fn.Blocks == nil && sym.source.builtIn:
		return &target{closure: kernel.Closure{Compiled: fn.String()}}
	case fn.TypeParams().Len() == 0:
		return &target{closure: kernel.Closure{Func: fn}}
	}
	return h.choose(key, sym.source, []candidate{{sym.source, fn, sym.use}}, true)
}

// choose settles which of the candidates some code is. That is known from its type, or else by asking.
// The code is named if it is the candidate's own, and not a literal or a wrapper.
func (h *Host) choose(key targetKey, owner *source, all []candidate, named bool) *target {
	var fitting []candidate
	var known typeArguments
	for _, c := range all {
		if inferred := (typeArguments{}); inferred.infer(c.signature(), key.typ.Underlying()) {
			fitting, known = append(fitting, c), inferred
		}
	}
	if len(fitting) == 0 {
		panic(owner.lacks())
	}
	if slices.ContainsFunc(fitting, candidate.isAbstract) {
		panic(unavailable("is the method value of a type parameter, or shares a line with one of its type: " +
			"call the method in a function literal"))
	}
	c := fitting[0]
	if named {
		h.addRegistered(known, c, key.code)
	}
	args, inferred := known.of(outermost(c.fn))
	holds := len(c.fn.FreeVars) > 0 || c.use == asMethodValue && !named
	switch {
	case len(fitting) == 1 && inferred && !holds:
		return h.targetOf(c.source, h.instantiate(c, args), c.use)
	case !slices.ContainsFunc(fitting, func(c candidate) bool { return !c.hasProbe() }):
		return &target{probe: h.newProbe(key, fitting)}
	}
	at := h.program.Fset.Position(c.fn.Pos())
	switch {
	case len(fitting) > 1:
		panic(unavailable(fmt.Sprintf("(%s:%d) shares its line with a function of the same type: "+
			"put them on separate lines, or %s", at.Filename, at.Line, useBuild)))
	case len(c.fn.FreeVars) > 0:
		captured := c.fn.FreeVars[0].Name()
		panic(unavailable(fmt.Sprintf("(%v) captures %s: pass that as an argument, or %s", at, captured, useBuild)))
	case holds:
		panic(unavailable("is a method value made in generic code: " + useBuild))
	case named && c.use == asFunction && c.source.generated:
		panic(unavailable(fmt.Sprintf("(%v) has type arguments that neither its signature nor %s shows: "+
			"run gpurepl generate again, or %s", at, generatedFile, useBuild)))
	}
	panic(unavailable(fmt.Sprintf("(%v) has type arguments that its signature does not show: %s", at, useBuild)))
}

// lacks says why a package's code has no source.
func (s *source) lacks() unavailable {
	switch {
	case s.pkg == nil:
		return "is compiled Go and has no source to make a kernel of: " + useBuild +
			", run gpurepl generate on its package, or use gpu.CompileSource"
	case s.generated:
		return "is compiled Go whose source is not in this program: " + useBuild
	}
	return "is compiled Go and has no source to make a kernel of"
}

// addRegistered adds the type arguments that a generated file gives for an instance.
func (h *Host) addRegistered(known typeArguments, c candidate, code uintptr) {
	for _, instance := range c.source.instances {
		if reflect.ValueOf(instance.Func).Pointer() == code && len(instance.Types) == c.fn.TypeParams().Len() {
			for i, pointer := range instance.Types {
				known[c.fn.TypeParams().At(i)] = h.describe(reflect.TypeOf(pointer).Elem())
			}
		}
	}
}
