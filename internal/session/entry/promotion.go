package entry

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A new method can change what a selector means that goes through embedded fields:
//
//	type Dog struct{ Base }
//	func describe(d Dog) string { return d.Name() }   // d.Base.Name()
//	func (Dog) Name() string { return "dog" }         // describe must be checked again
//
// So such a selector counts as a use of the keys "Dog.Name" and "Base.Name", defined or not.
// A selector on a type parameter, which each instance resolves for itself, uses the key ".Name".

// A promotion is a selector that goes through embedded fields.
type promotion struct {
	offset   int // of the name; unset for one that no text has
	receiver types.Type
	object   types.Object
	index    []int
	ofValue  bool // for a gain: it needed no address
}

func (r *recorder) selector(expr *ast.SelectorExpr) {
	sel := r.unit.info.Selections[expr]
	if sel == nil {
		return
	}
	if _, generic := behindPointer(sel.Recv()).(*types.TypeParam); generic {
		r.uses["."+expr.Sel.Name] = true
	}
	if len(sel.Index()) == 1 {
		return
	}
	for _, named := range embeddedTypes(sel.Recv()) {
		r.uses[named.Obj().Name()+"."+expr.Sel.Name] = true
	}
	if sel.Kind() != types.MethodExpr {
		r.promotions = append(r.promotions, promotion{
			offset: r.parsed.offset(expr.Sel.Pos()), receiver: sel.Recv(), object: sel.Obj(), index: sel.Index(),
		})
	}
}

// promotionOf returns how a value of type t reaches the method's name, if that is through embedded fields.
func promotionOf(t types.Type, method *types.Func) (p promotion, ok bool) {
	obj, index, _ := types.LookupFieldOrMethod(t, true, method.Pkg(), method.Name())
	byValue, _, _ := types.LookupFieldOrMethod(t, false, method.Pkg(), method.Name())
	return promotion{receiver: t, object: obj, index: index, ofValue: byValue != nil}, obj != nil && len(index) > 1
}

// outdated reports whether the name now selects something else.
func (p promotion) outdated() bool {
	obj, index, _ := types.LookupFieldOrMethod(p.receiver, true, p.object.Pkg(), p.object.Name())
	_, wasField := p.object.(*types.Var)
	_, isField := obj.(*types.Var)
	return obj == nil || wasField != isField || !slices.Equal(index, p.index)
}

// path returns the embedded fields that the selector leaves out.
func (p promotion) path() (fields []*types.Var) {
	t := p.receiver
	for _, i := range p.index[:len(p.index)-1] {
		field := behindPointer(t.Underlying()).Underlying().(*types.Struct).Field(i)
		fields, t = append(fields, field), field.Type()
	}
	return fields
}

// A gain is a method that is added to a type of an earlier step.
type gain struct {
	method *types.Func
	// hides holds what its name selected before, in the session's types that are or embed its receiver.
	hides []promotion
}

// gainOf must be called before the method is added.
func (s *Scope) gainOf(receiver *types.Named, method *types.Func) gain {
	g := gain{method: method}
	for _, b := range s.bindings {
		if name, ok := b.object.(*types.TypeName); ok && slices.Contains(embeddedTypes(name.Type()), receiver) {
			if p, ok := promotionOf(name.Type(), method); ok {
				g.hides = append(g.hides, p)
			}
		}
	}
	return g
}

// disturbed returns the keys whose users must be checked again.
func (g gain) disturbed() []string {
	keys := []string{receiverOf(g.method).Name() + "." + g.method.Name()}
	if len(g.hides) > 0 {
		keys = append(keys, "."+g.method.Name())
	}
	return keys
}

// breaksConversion reports whether the new method k takes a type out of an interface that earlier code puts it in.
func (s *Scope) breaksConversion(u *unit, k key) bool {
	hides := func(g gain) bool { return g.method == u.info.Defs[k.ident] && len(g.hides) > 0 }
	if !slices.ContainsFunc(u.gains, hides) {
		return false
	}
	for _, step := range s.steps {
		for _, v := range step.versions {
			if slices.ContainsFunc(v.code, func(fn *ssa.Function) bool { return convertsWithout(fn, k.ident.Name) }) {
				return true
			}
		}
	}
	return false
}

// convertsWithout reports whether fn puts a value in an interface of which it lacks that method.
func convertsWithout(fn *ssa.Function, method string) bool {
	for _, block := range fn.Blocks {
		for _, instr := range block.Instrs {
			if conversion, ok := instr.(*ssa.MakeInterface); ok {
				to := conversion.Type().Underlying().(*types.Interface)
				missing, _ := types.MissingMethod(conversion.X.Type(), to, true)
				if missing != nil && missing.Name() == method {
					return true
				}
			}
		}
	}
	return slices.ContainsFunc(fn.AnonFuncs, func(f *ssa.Function) bool { return convertsWithout(f, method) })
}

// embeddedTypes returns those of the session's types that t is, points to or embeds at any depth.
func embeddedTypes(t types.Type) (list []*types.Named) {
	for queue := []types.Type{t}; len(queue) > 0; queue = queue[1:] {
		t := behindPointer(queue[0])
		if named, ok := t.(*types.Named); ok {
			if !isOurs(named.Obj()) || slices.Contains(list, named.Origin()) {
				continue
			}
			list = append(list, named.Origin())
		}
		if st, ok := behindPointer(t.Underlying()).Underlying().(*types.Struct); ok {
			for field := range st.Fields() {
				if field.Embedded() {
					queue = append(queue, field.Type())
				}
			}
		}
	}
	return list
}

func behindPointer(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return types.Unalias(t)
}

// embeddedName returns the type that gives an embedded field its name.
func embeddedName(field *types.Var) types.Object {
	t := field.Type()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok {
		return named.Obj()
	}
	return field
}
