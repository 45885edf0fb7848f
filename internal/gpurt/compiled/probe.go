package compiled

import (
	"fmt"
	"go/types"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"unsafe"
	"weak"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/gpurt/registry"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// A probe asks the function values that run one piece of code what they are.
type probe struct {
	name       string
	signature  types.Type
	candidates []candidate
	// They are called as functions of this type, which is passed as theirs is, with these arguments.
	shape reflect.Type
	zeros []reflect.Value

	answers []answer // guarded by Host.mu
}

// An answer is the function that a reply has stood for.
type answer struct {
	site  registry.Site
	types []reflect.Type
	fn    *ssa.Function
}

func (h *Host) newProbe(key targetKey, candidates []candidate) *probe {
	sig := key.typ.Underlying().(*types.Signature)
	if !h.isSound(sig.Params(), map[types.Type]bool{}) || !h.isSound(sig.Results(), map[types.Type]bool{}) {
		panic(unavailable("cannot be read: " + candidates[0].source.unknownLayout(sig)))
	}
	p := &probe{name: runtime.FuncForPC(key.code).Name(), signature: sig, candidates: candidates}
	p.shape = reflect.FuncOf(shapesOf(sig.Params()), shapesOf(sig.Results()), false)
	for param := range p.shape.Ins() {
		p.zeros = append(p.zeros, reflect.Zero(param))
	}
	return p
}

func shapesOf(t types.Type) (shapes []reflect.Type) {
	for _, part := range partsOf(t) {
		shapes = append(shapes, shapeOf(part))
	}
	return shapes
}

// shapeOf returns a type that lies in memory and in registers as t does.
func shapeOf(t types.Type) reflect.Type {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if u.Kind() != types.UnsafePointer {
			return reflect.TypeOf(value.Box(u, unsafe.Pointer(new(complex128))))
		}
	case *types.Slice:
		return reflect.TypeFor[[]byte]()
	case *types.Interface:
		return reflect.TypeFor[any]()
	case *types.Array:
		return reflect.ArrayOf(int(u.Len()), shapeOf(u.Elem()))
	case *types.Struct:
		var fields []reflect.StructField
		for i, shape := range shapesOf(u) {
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: shape})
		}
		return reflect.StructOf(fields)
	}
	return reflect.TypeFor[unsafe.Pointer]()
}

func isEmpty(t types.Type) bool { return value.Size(t) == 0 }

// ask takes a function value apart. It takes the lock itself.
func (p *probe) ask(h *Host, fn unsafe.Pointer) (closure kernel.Closure) {
	reply := registry.Ask(reflect.NewAt(p.shape, unsafe.Pointer(&fn)).Elem(), p.zeros)
	defer h.lock()()
	defer h.refusal(p.name, &closure)
	closure.Func = p.function(h, reply)
	// A captured variable's binding is a pointer to it, but a method value's is the receiver itself.
	n := len(closure.Func.FreeVars)
	pointers := make([]unsafe.Pointer, 2*n)
	closure.Bindings = pointers[n:]
	for i, free := range closure.Func.FreeVars {
		pointers[i] = variableIn(reply, free).UnsafePointer()
		closure.Bindings[i] = unsafe.Pointer(&pointers[i])
		if closure.Func.Parent() == nil {
			closure.Bindings[i] = pointers[i]
		}
	}
	return closure
}

func variableIn(reply *registry.Reply, free *ssa.FreeVar) reflect.Value {
	name := free.Name()
	if free.Parent().Parent() == nil {
		name = registry.Receiver
	}
	i := slices.IndexFunc(reply.Variables, func(v registry.Variable) bool { return v.Name == name })
	return reply.Variables[i].Pointer
}

// function returns the function that has replied, after checking that what it holds can be read.
func (p *probe) function(h *Host, reply *registry.Reply) *ssa.Function {
	for _, a := range p.answers {
		if a.site == reply.Site && slices.Equal(a.types, reply.Types) {
			return a.fn
		}
	}
	s := h.source(reflect.TypeOf(reply.File).PkgPath())
	declared := place{h, s.fileNames[reply.File], reply.Line}.nth(s, reply.Nth)
	i := slices.IndexFunc(p.candidates, func(c candidate) bool { return c.fn == declared })
	if i < 0 {
		panic(s.lacks())
	}
	c, top, known := p.candidates[i], outermost(declared), typeArguments{}
	known.infer(c.signature(), p.signature)
	for i, param := range slices.Collect(top.TypeParams().TypeParams()) {
		if compiled := reply.Types[i]; compiled != nil {
			known[param] = h.describe(compiled)
		}
	}
	args, ok := known.of(top)
	if !ok {
		panic(unavailable("has a type parameter whose name is hidden by another: rename one of them"))
	}
	fn := h.instantiate(c, args)
	for _, free := range fn.FreeVars {
		t := free.Type()
		if fn.Parent() != nil {
			t = t.(*types.Pointer).Elem()
		}
		if !h.agree(t, variableIn(reply, free).Type().Elem()) {
			panic(unavailable(fmt.Sprintf("cannot use %s: %s", free.Name(), s.unknownLayout(t))))
		}
	}
	p.answers = append(p.answers, answer{reply.Site, reply.Types, fn})
	return fn
}

// recentClosures remembers function values, since a launch looks at a function value once for each variable that
// it captures. It forgets them at each collection, so that it keeps no array alive.
type recentClosures struct {
	mu    sync.Mutex
	table weak.Pointer[closureTable]
}

type closureTable [61]struct {
	value   unsafe.Pointer
	closure kernel.Closure
}

func (r *recentClosures) get(value unsafe.Pointer, takeApart func() kernel.Closure) kernel.Closure {
	r.mu.Lock()
	defer r.mu.Unlock()
	table := r.table.Value()
	if table == nil {
		table = new(closureTable)
		r.table = weak.Make(table)
	}
	entry := &table[uintptr(value)%uintptr(len(table))]
	if entry.value != value {
		entry.closure = takeApart()
		entry.value = value
	}
	return entry.closure
}
