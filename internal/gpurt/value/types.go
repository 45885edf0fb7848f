// Package value reads the values of a program for the GPU runtime: it knows their layouts, converts
// the arguments of a launch, and stands in for the interpreter where a program has none.
package value

import (
	"fmt"
	"go/types"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/gpurepl/gpurepl/stdlib"
)

var sizes = types.SizesFor("gc", runtime.GOARCH)

// Size returns the bytes that Go gives a value of type t.
func Size(t types.Type) int { return int(sizes.Sizeof(t)) }

// Align returns the alignment that Go gives a value of type t.
func Align(t types.Type) int { return int(sizes.Alignof(t)) }

// A Span is the start and the length of a slice, and reads the slice's header in place.
type Span struct {
	Ptr unsafe.Pointer
	Len int
}

// Make returns n zero elements of this size, which must hold no pointers.
func Make(n, size int) Span { return Span{unsafe.Pointer(&make([]uint64, n*size/8+1)[0]), n} }

// Bytes returns the memory of a span whose elements have this size.
func (s Span) Bytes(size int) []byte { return unsafe.Slice((*byte)(s.Ptr), s.Len*size) }

// Name returns a type as a program would write it.
func Name(t types.Type) string {
	if t == nil {
		return "nil"
	}
	return types.TypeString(t, func(p *types.Package) string {
		if p.Name() == "main" {
			return ""
		}
		return p.Name()
	})
}

// CheckElement says why values of type t cannot lie in device memory, or returns nil.
func CheckElement(t types.Type) error {
	bad := firstReference(t)
	if bad == nil {
		return nil
	}
	const rule = "elements are booleans, numbers, and arrays and structs of them"
	if _, ok := t.Underlying().(*types.Slice); ok {
		return fmt.Errorf("[]%s cannot go to the device: put the rows in one slice and index it with row*width+col",
			Name(t))
	}
	if bad == t {
		return fmt.Errorf("%s is not an element type: %s", Name(t), rule)
	}
	return fmt.Errorf("%s is not an element type, as it holds a %s: %s", Name(t), Name(bad), rule)
}

// firstReference returns the first part of t that is not plain data.
func firstReference(t types.Type) types.Type {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if u.Info()&(types.IsBoolean|types.IsNumeric) != 0 {
			return nil
		}
	case *types.Array:
		return firstReference(u.Elem())
	case *types.Struct:
		for f := range u.Fields() {
			if bad := firstReference(f.Type()); bad != nil {
				return bad
			}
		}
		return nil
	}
	return t
}

// HoldsCode reports whether a function value or an interface can be reached from a value of type t.
func HoldsCode(t types.Type) bool { return holdsCode(t, map[types.Type]bool{}) }

func holdsCode(t types.Type, seen map[types.Type]bool) bool {
	if seen[t] || IsArray(t) {
		return false
	}
	seen[t] = true
	var parts []*types.Var
	switch u := t.Underlying().(type) {
	case *types.Signature, *types.Interface:
		return true
	case interface{ Elem() types.Type }:
		return holdsCode(u.Elem(), seen)
	case *types.Struct:
		parts = slices.Collect(u.Fields())
	case *types.Tuple:
		parts = slices.Collect(u.Variables())
	}
	return slices.ContainsFunc(parts, func(v *types.Var) bool { return holdsCode(v.Type(), seen) })
}

// Kind returns the basic kind under t, or types.Invalid.
func Kind(t types.Type) types.BasicKind {
	if b, ok := t.Underlying().(*types.Basic); ok {
		return b.Kind()
	}
	return types.Invalid
}

// IsArray reports whether t is a *gpu.Array.
func IsArray(t types.Type) bool {
	p, ok := types.Unalias(t).(*types.Pointer)
	if !ok {
		return false
	}
	named, ok := types.Unalias(p.Elem()).(*types.Named)
	if !ok || named.Obj().Pkg() == nil || named.Obj().Pkg().Path() != stdlib.GPU {
		return false
	}
	name, _, _ := strings.Cut(named.Obj().Name(), "[") // reflect's names have the type arguments
	return name == "Array"
}

// Alike reports whether two types have the same structure, whatever they are called. It compares
// types from two programs, which are never identical. The elements of a *gpu.Array are not compared.
func Alike(a, b types.Type) bool { return alike(a, b, map[[2]types.Type]bool{}) }

func alike(a, b types.Type, assumed map[[2]types.Type]bool) bool {
	if IsArray(a) || IsArray(b) {
		return IsArray(a) && IsArray(b)
	}
	if assumed[[2]types.Type{a, b}] {
		return true
	}
	assumed[[2]types.Type{a, b}] = true
	switch a := a.Underlying().(type) {
	case *types.Basic:
		return a.Kind() == Kind(b)
	case *types.Pointer:
		b, ok := b.Underlying().(*types.Pointer)
		return ok && alike(a.Elem(), b.Elem(), assumed)
	case *types.Slice:
		b, ok := b.Underlying().(*types.Slice)
		return ok && alike(a.Elem(), b.Elem(), assumed)
	case *types.Array:
		b, ok := b.Underlying().(*types.Array)
		return ok && a.Len() == b.Len() && alike(a.Elem(), b.Elem(), assumed)
	case *types.Signature:
		b, ok := b.Underlying().(*types.Signature)
		return ok && types.Identical(a, b)
	case *types.Struct:
		b, ok := b.Underlying().(*types.Struct)
		if !ok || a.NumFields() != b.NumFields() {
			return false
		}
		for i := range a.NumFields() {
			fa, fb := a.Field(i), b.Field(i)
			if !strings.EqualFold(fa.Name(), fb.Name()) || !alike(fa.Type(), fb.Type(), assumed) {
				return false
			}
		}
		return true
	}
	return false
}

// PartAt returns the selectors and indices of the number that lies at an offset of a t: ".pos[2]".
func PartAt(t types.Type, offset int) string {
	switch t := t.Underlying().(type) {
	case *types.Array:
		if size := Size(t.Elem()); size > 0 {
			return fmt.Sprintf("[%d]%s", offset/size, PartAt(t.Elem(), offset%size))
		}
	case *types.Struct:
		for i, start := range sizes.Offsetsof(slices.Collect(t.Fields())) {
			if f, within := t.Field(i), offset-int(start); within >= 0 && within < Size(f.Type()) {
				return "." + f.Name() + PartAt(f.Type(), within)
			}
		}
	}
	return ""
}
