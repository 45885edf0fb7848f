package entry

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/tools/go/types/typeutil"
)

// methodsFirst orders files so that go/types knows the signatures of the methods that extend earlier
// types before it checks any use of them. It has no hook for that moment, so a faulty declaration,
// with no position, is put there: signaturesKnown recognizes its error.
func methodsFirst(pieces []parsed, extends func(key) bool) (files []*ast.File, signaturesKnown func(types.Error) bool) {
	const marker = "_endOfMethods"
	var rest []*ast.File
	for _, p := range pieces {
		if extends(firstOf(p.keys())) {
			files = append(files, p.file)
		} else {
			rest = append(rest, p.file)
		}
	}
	if len(files) > 0 {
		spec := &ast.ValueSpec{Names: []*ast.Ident{ast.NewIdent("_")}, Values: []ast.Expr{ast.NewIdent(marker)}}
		decl := &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{spec}}
		files = append(files, &ast.File{Name: ast.NewIdent("main"), Decls: []ast.Decl{decl}})
	}
	return append(files, rest...), func(e types.Error) bool { return e.Msg == "undefined: "+marker }
}

// addMethods adds u's new methods to the types of earlier steps, so that existing values have them.
// That cannot be done for a generic type, whose instances have copied its methods, nor for another
// signature, on which interface values rely. Those types are declared again instead.
func (s *Scope) addMethods(u *unit) {
	for _, p := range u.pieces {
		for _, k := range p.keys() {
			named := s.earlierType(u, k)
			method, ok := u.info.Defs[k.ident].(*types.Func)
			if !ok || named == nil || named.TypeParams().Len() > 0 || methodOf(named, method.Name()) != nil {
				continue
			}
			other, index, _ := types.LookupFieldOrMethod(named, true, u.pkg, method.Name())
			if other != nil && len(index) == 1 {
				continue // a field or an interface's method: declaring the type again finds the error
			}
			if _, pointer := named.Underlying().(*types.Pointer); pointer || types.IsInterface(named) {
				continue
			}
			if u.extended[named] == nil {
				u.extended[named] = s.snapshot(named)
			}
			u.gains = append(u.gains, s.gainOf(named, method))
			named.AddMethod(method)
			s.forgetMethodSets()
		}
	}
}

// snapshot returns a function that puts a type back as it is now. Go/types cannot remove a method.
func (s *Scope) snapshot(named *types.Named) (restore func()) {
	saved := reflect.New(reflect.TypeFor[types.Named]()).Elem()
	saved.Set(reflect.ValueOf(named).Elem())
	return func() {
		reflect.ValueOf(named).Elem().Set(saved)
		s.forgetMethodSets()
	}
}

// forgetMethodSets empties go/ssa's caches, which hold the wrappers of promoted methods. It has no
// call for that, since its types never change.
func (s *Scope) forgetMethodSets() {
	program := reflect.ValueOf(s.program.SSA).Elem()
	lock := (*sync.Mutex)(program.FieldByName("methodsMu").Addr().UnsafePointer())
	lock.Lock()
	defer lock.Unlock()
	*(*typeutil.Map)(program.FieldByName("methodSets").Addr().UnsafePointer()) = typeutil.Map{}
	s.program.SSA.MethodSets = typeutil.MethodSetCache{}
}

// discard takes back what a check has done to earlier types.
func (u *unit) discard() {
	for _, restore := range u.extended {
		restore()
	}
}

// earlierType returns the receiver's type if k is a method of a type that an earlier step declared.
func (s *Scope) earlierType(u *unit, k key) *types.Named {
	name, ok := s.objectOf(k.receiver).(*types.TypeName)
	if !ok || u.pkg.Scope().Lookup(k.receiver) != nil {
		return nil
	}
	if named, ok := types.Unalias(name.Type()).(*types.Named); ok && isOurs(named.Obj()) && named.TypeArgs() == nil {
		return named
	}
	return nil
}

// synonyms returns the other keys under which the method k is defined, through aliases of its type.
func (s *Scope) synonyms(k key) (keys []string) {
	owner, ok := s.objectOf(k.receiver).(*types.TypeName)
	if !ok {
		return nil
	}
	for key, b := range s.bindings {
		if b.object.Name() != k.ident.Name || key == k.name {
			continue
		}
		if other := receiverOf(b.object); other != nil && other.Type() == types.Unalias(owner.Type()) {
			keys = append(keys, key)
		}
	}
	return keys
}

func methodOf(named *types.Named, name string) types.Object {
	methods := slices.Collect(named.Methods())
	if i := slices.IndexFunc(methods, func(m *types.Func) bool { return m.Name() == name }); i >= 0 {
		return methods[i]
	}
	return nil
}

// receiverOf returns the type that obj is a method of, or nil.
func receiverOf(obj types.Object) *types.TypeName {
	fn, ok := obj.(*types.Func)
	if !ok || fn.Signature().Recv() == nil {
		return nil
	}
	t := types.Unalias(fn.Signature().Recv().Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	if named, ok := t.(*types.Named); ok {
		return named.Obj()
	}
	return nil
}

// interchangeable reports whether old and next are functions, or methods of one type, with the same
// signature and no type parameters.
func interchangeable(old, next types.Object) bool {
	f, ok1 := old.(*types.Func)
	g, ok2 := next.(*types.Func)
	if !ok1 || !ok2 {
		return false
	}
	a, b := f.Signature(), g.Signature()
	return types.Identical(a, b) && a.TypeParams().Len()+a.RecvTypeParams().Len() == 0 &&
		(a.Recv() == nil || b.Recv() != nil && types.Identical(a.Recv().Type(), b.Recv().Type()))
}
