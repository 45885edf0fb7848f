package typemap

import (
	"go/types"
	"reflect"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// Shape returns a type with the kind, the layout and the equality of t. It does not look behind
// pointers, so it is cheap and never recursive.
func (m *Map) Shape(t types.Type) *abi.Type {
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		return abi.For[*byte]()
	case *types.Slice:
		return abi.For[[]byte]()
	case *types.Chan:
		return abi.For[chan byte]()
	case *types.Map:
		return abi.For[map[int]int]()
	case *types.Signature:
		return abi.For[func()]()
	case *types.Interface:
		if u.NumMethods() == 0 {
			return abi.For[any]()
		}
		return abi.For[error]()
	case *types.Array:
		return abi.Of(reflect.ArrayOf(int(u.Len()), m.Shape(u.Elem()).Reflect()))
	case *types.Struct:
		return m.structShape(t, u)
	default:
		return m.Of(u)
	}
}

func (m *Map) structShape(t types.Type, u *types.Struct) *abi.Type {
	if shape, ok := m.shapes.At(t).(*abi.Type); ok {
		return shape
	}
	var shape *abi.Type
	if named, ok := types.Unalias(t).(*types.Named); ok && m.Compiled(named) != nil {
		shape = m.Of(named)
	} else {
		fields := make([]*abi.Type, u.NumFields())
		for i := range fields {
			fields[i] = m.Shape(u.Field(i).Type())
		}
		shape = abi.Record(fields, func(i int) bool { return u.Field(i).Name() == "_" })
	}
	m.shapes.Set(t, shape)
	return shape
}

// declare builds a named type, or a struct or interface that package reflect cannot make.
func (m *Map) declare(t types.Type) *abi.Type {
	d := abi.Declaration{Shape: m.Shape(t), String: typeString(t)}
	if named, ok := t.(*types.Named); ok {
		d.Named, d.PkgPath = true, named.Obj().Pkg().Path()
	}
	if sig, ok := t.Underlying().(*types.Signature); ok {
		d.Params = sig.Params().Len() + sig.Results().Len()
	}
	valueSet, pointerSet := new(types.MethodSet), new(types.MethodSet)
	if !types.IsInterface(t) {
		valueSet, pointerSet = types.NewMethodSet(t), types.NewMethodSet(types.NewPointer(t))
	}
	d.Methods = valueSet.Len()

	rt := abi.Declare(d)
	var pointer *abi.Type
	if pointerSet.Len() > 0 {
		pointer = rt.DeclarePointer(d.PkgPath, pointerSet.Len())
	}
	m.record(t, rt)
	complete := false
	defer func() {
		if !complete {
			m.Forget(t)
		}
	}()
	m.setUnderlying(rt, t.Underlying())
	if pointer != nil {
		m.setMethods(rt, pointer, valueSet, pointerSet)
	}
	complete = true
	return rt
}

func (m *Map) setUnderlying(rt *abi.Type, u types.Type) {
	switch u := u.(type) {
	case *types.Struct:
		fields := make([]abi.Field, u.NumFields())
		for i := range fields {
			f := u.Field(i)
			fields[i] = abi.Field{Name: f.Name(), Tag: u.Tag(i), Embedded: f.Embedded(), Type: m.Of(f.Type())}
		}
		rt.SetFields(fieldsPath(u), fields)
	case *types.Interface:
		var methods []abi.Method
		for f := range u.Methods() {
			method := abi.Method{Name: f.Name(), PkgPath: privateTo(f), Type: m.Func(nil, f.Signature())}
			methods = append(methods, method)
		}
		rt.SetInterface(methods)
	default:
		rt.SetUnderlying(m.Of(u))
	}
}

func (m *Map) setMethods(value, pointer *abi.Type, valueSet, pointerSet *types.MethodSet) {
	var ofValue, ofPointer []abi.Method
	for sel := range pointerSet.Methods() {
		obj, sig := sel.Obj(), sel.Type().(*types.Signature)
		method := abi.Method{Name: obj.Name(), PkgPath: privateTo(obj), Type: m.Func(nil, sig)}
		withWord := m.Func(abi.For[unsafe.Pointer](), sig)
		if valueSel := valueSet.Lookup(obj.Pkg(), obj.Name()); valueSel == nil {
			method.ByWord = m.bind(sel, InWord, withWord)
		} else {
			method.ByWord = m.bind(valueSel, ByAddress, withWord)
			own := method
			own.ByValue = m.bind(valueSel, ByValue, m.Func(value, sig))
			if value.Direct() {
				own.ByWord = m.bind(valueSel, InWord, withWord)
			}
			ofValue = append(ofValue, own)
		}
		method.ByValue = method.ByWord
		ofPointer = append(ofPointer, method)
	}
	value.SetMethods(ofValue)
	pointer.SetMethods(ofPointer)
}

// Forget makes Of build anew t, its instances if it is generic, and every type that mentions
// these. It returns the runtime types that had been built.
func (m *Map) Forget(t types.Type) (outdated []*abi.Type) {
	var stale []types.Type
	if named, ok := t.(*types.Named); ok && named.TypeParams().Len() > 0 && named.TypeArgs().Len() == 0 {
		for _, built := range m.types.Keys() {
			if instance, ok := built.(*types.Named); ok && instance.Origin() == named {
				stale = append(stale, instance)
			}
		}
	} else if m.types.At(t) != nil {
		stale = append(stale, t)
	}
	if stale == nil {
		return nil
	}
	// The runtime types form a graph with cycles: walk it backwards from t.
	users := map[*abi.Type][]types.Type{}
	m.types.Iterate(func(user types.Type, _ any) {
		for _, part := range parts(user) {
			if rt, ok := m.types.At(part).(*abi.Type); ok {
				users[rt] = append(users[rt], user)
			}
		}
	})
	for ; len(stale) > 0; stale = stale[1:] {
		if rt, ok := m.types.At(stale[0]).(*abi.Type); ok {
			m.types.Delete(stale[0])
			m.forgotten.Set(stale[0], append(m.Forgotten(stale[0]), rt))
			stale, outdated = append(stale, users[rt]...), append(outdated, rt)
		}
	}
	return outdated
}

// Forgotten returns the runtime types that t has had before.
func (m *Map) Forgotten(t types.Type) []*abi.Type {
	earlier, _ := m.forgotten.At(t).([]*abi.Type)
	return earlier
}

// parts returns the types that the descriptor of t points to, with signatures taken apart.
func parts(t types.Type) []types.Type {
	var list []types.Type
	switch u := t.Underlying().(type) {
	case *types.Map:
		list = append(list, u.Key(), u.Elem())
	case interface{ Elem() types.Type }:
		list = append(list, u.Elem())
	case *types.Struct:
		for f := range u.Fields() {
			list = append(list, f.Type())
		}
	case *types.Signature:
		for _, tuple := range []*types.Tuple{u.Params(), u.Results()} {
			for v := range tuple.Variables() {
				list = append(list, v.Type())
			}
		}
	case *types.Interface:
		for f := range u.Methods() {
			list = append(list, parts(f.Type())...)
		}
	}
	if named, ok := t.(*types.Named); ok {
		for f := range named.Methods() {
			list = append(list, parts(f.Type())...)
		}
	}
	return list
}
