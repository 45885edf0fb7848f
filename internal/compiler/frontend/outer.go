package frontend

import (
	"fmt"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/stdlib"
)

// An object is host memory that the kernel can name: an argument, an outer variable, or something
// reached from one. Code first treats it as memory like any other. Loads from it then become inputs
// of the launch, so that only what the kernel uses has to travel, or even be able to.
type object struct {
	place  *kernel.Place
	layout *layout
	// An object is a closure, the header of a *gpu.Array, or else a value of the place's type.
	closure *ssa.Function
	array   types.Type // the element's

	pointer  *object // the pointer that leads here, if that may be nil
	variable bool    // it is an outer variable or a part of one, and cannot be assigned
	captured bool    // it is a pointer to a captured variable

	parts  map[int64]*object
	target *object // what it points to
}

func (o *object) String() string { return o.place.Name }

func (p *program) newObject(place *kernel.Place, variable bool) *object {
	return &object{place: place, layout: p.layouts.of(place.Type), variable: variable, parts: map[int64]*object{}}
}

func (e emitter) outer(o *object) *ir.Value { return e.Leaf(ir.Outer, ir.Ptr, 0, o) }

// outerAt returns the object that p points into at a constant offset, if any.
func outerAt(p *ir.Value) (*object, int64) {
	base, offset := p.Base()
	if base.Op != ir.Outer {
		return nil, 0
	}
	return base.Aux.(*object), offset
}

func (e emitter) global(g *ssa.Global) *ir.Value {
	if table := library.table(g); table != nil {
		return e.Address(table)
	}
	if e.globals[g] == nil {
		t, call := elemOf(g.Type()), e.request.Call
		if call != nil && e.layouts.of(t).size > 0 && call.Host.Global(g) == nil {
			refuse(e.Pos, "the kernel cannot use the variable %s, which has no value here: pass it as an argument",
				g.Name())
		}
		e.globals[g] = e.newObject(&kernel.Place{Kind: kernel.Global, Var: g, Type: t, Name: g.Name()}, true)
	}
	return e.outer(e.globals[g])
}

// part returns the field, element or binding of o that holds an offset, and the offset within it.
// It returns nil for an object that travels whole.
func (p *program) part(o *object, offset int64) (*object, int64) {
	if o.layout.plain || o.array != nil || offset < 0 {
		return nil, 0
	}
	place := &kernel.Place{Kind: kernel.Field, Parent: o.place}
	start, within := int64(-1), (*field)(nil)
	if array, ok := o.place.Type.Underlying().(*types.Array); ok && offset < o.layout.size {
		size := p.layouts.of(array.Elem()).size
		start = offset - offset%size
		place.Index, place.Type, place.Name = int(start), array.Elem(), fmt.Sprintf("%s[%d]", o, offset/size)
	}
	for i, f := range o.layout.fields {
		if f.offset <= offset && offset < f.offset+f.size {
			start = f.offset
			place.Index, place.Type, place.Name = int(start), f.typ, o.String()+"."+f.name
			within = &o.layout.fields[i]
			if o.closure != nil {
				place.Kind, place.Index, place.Name = kernel.Binding, i, f.name
			}
		}
	}
	if start < 0 {
		return nil, 0
	}
	if o.parts[start] == nil {
		o.parts[start] = p.newObject(place, o.variable)
		p.fieldAt[place] = within
		o.parts[start].captured = o.closure != nil && o.closure.Parent() != nil
	}
	return o.parts[start], offset - start
}

// project returns the address of the outer field of type t at p+offset, or nil if p is not outer.
func (e emitter) project(p *ir.Value, offset int64, t types.Type) *ir.Value {
	o, base := outerAt(p)
	if o == nil {
		return nil
	}
	for offset += base; ; {
		sub, rest := e.part(o, offset)
		if sub == nil {
			return e.Offset(e.outer(o), offset)
		}
		if o, offset = sub, rest; offset == 0 && types.Identical(o.place.Type, t) {
			return e.outer(o)
		}
	}
}

// loadOuter loads from an outer object that does not travel whole. It returns nil if p is in none.
func (e emitter) loadOuter(p *ir.Value, s scalar) *ir.Value {
	o, offset := outerAt(p)
	if o == nil || o.layout.plain {
		return nil
	}
	for offset += s.offset; ; {
		sub, rest := e.part(o, offset)
		if sub == nil {
			break
		}
		o, offset = sub, rest
	}
	cannot := func(format string, args ...any) *ir.Value {
		return e.EmitAux(ir.Refused, s.typ, 0, ir.Text(fmt.Sprintf(format, args...)))
	}
	switch {
	case o.layout.plain:
		if known := e.compiledIn(o, offset); known != nil {
			return known
		}
		return e.EmitInt(ir.Load, s.typ, int64(s.width), e.Offset(e.outer(o), offset))
	case offset < 0 || offset >= o.layout.size || o.closure != nil && offset > 0:
		return e.Const(s.typ, 0) // behind a failed check, or in the wrong case of a switch on functions
	case o.closure != nil:
		return e.Int64(e.number(o.closure))
	case o.array != nil:
		return e.sliceInput(o, kernel.Array, o.array, offset)
	}
	switch t := o.place.Type.Underlying().(type) {
	case *types.Slice:
		return e.sliceInput(o, kernel.Slice, t.Elem(), offset)
	case *types.Interface:
		if !e.readable(o) {
			return cannot("the type in the interface %s is known only at a launch", o)
		}
		return e.outerInterface(o, offset > 0)
	case *types.Pointer:
		return e.follow(o, t.Elem())
	case *types.Signature:
		v, why := e.outerFunction(o)
		if v == nil {
			return cannot("%s", why)
		}
		return v
	}
	return cannot("%s is a %s from the host, %s", o, typeName(o.place.Type), constantStringsOnly)
}

const constantStringsOnly = "and kernels have constant strings only: pass a []byte"

// follow returns the value of an outer pointer.
func (e emitter) follow(o *object, elem types.Type) *ir.Value {
	if e.layouts.of(elem).plain && !o.captured {
		return e.input(kernel.Input{Kind: kernel.Pointer, Place: o.place, Elem: elem}).leaf(e, 0)
	}
	if o.target == nil {
		place := &kernel.Place{Kind: kernel.Deref, Parent: o.place, Type: elem, Name: o.String()}
		o.target = e.newObject(place, o.captured)
		if !o.captured {
			o.target.pointer = o
		} else if isFunction(elem) && e.readable(o) {
			o.target = e.canonical(o.target)
		}
		if o.target.array = arrayElem(elem); o.target.array != nil {
			o.target.place, o.target.layout = o.place, &layout{size: 16, align: 8}
		}
	}
	return e.outer(o.target)
}

// arrayElem returns T if t is gpu.Array[T], or nil.
func arrayElem(t types.Type) types.Type {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Name() != "Array" || named.Obj().Pkg().Path() != stdlib.GPU {
		return nil
	}
	return named.TypeArgs().At(0)
}

// present returns whether the address of o is not nil.
func (e emitter) present(o *object) *ir.Value {
	if o.pointer == nil {
		return e.Bool(true)
	}
	return e.Imm(ir.Ne, e.hostAddress(o), 0)
}

func (e emitter) hostAddress(o *object) *ir.Value {
	return e.valueInput(o.pointer, scalar{typ: ir.I64})
}

// resolveOuter handles the uses of outer objects that promoting variables has brought to light.
func (p *program) resolveOuter(f *ir.Func) (changed bool) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if len(v.Args) == 0 {
			return v
		}
		o, offset := outerAt(v.Args[0])
		e, w := p.emitter(b), (*ir.Value)(nil)
		switch _, isBox := v.Aux.(boxOf); {
		case o == nil:
		case v.Op == ir.Project && isBox:
			w = v.Args[0]
		case v.Op == ir.Project:
			w = e.project(v.Args[0], v.Int, v.Aux.(types.Type))
		case v.Op == ir.Load:
			if w = e.loadOuter(v.Args[0], scalar{typ: v.Type, width: v.Width()}); w != nil && w.Type != v.Type {
				w = e.Const(v.Type, 0)
			}
		case v.Op == ir.NonNil && o.array != nil:
			w = e.Bool(true) // a nil one travels as an empty one
		case v.Op == ir.NonNil && offset == 0, v.Op == ir.Ne && v.Args[1].Op == ir.Const:
			w = e.present(o)
		case v.Op == ir.Eq && v.Args[1].Op == ir.Const:
			w = e.Not(e.present(o))
		case v.Op == ir.Eq && o.pointer != nil && offset == 0:
			// Each pointer of the host's gets an object of its own, although they may be equal.
			if other, offset := outerAt(v.Args[1]); other != nil && other.pointer != nil && offset == 0 {
				w = e.Binary(ir.Eq, e.hostAddress(o), e.hostAddress(other))
			}
		}
		if w == nil {
			return v
		}
		changed = true
		return w
	})
	return changed
}
