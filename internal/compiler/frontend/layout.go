package frontend

import (
	"go/types"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// maxScalars is the most scalars into which a value is taken apart. A larger one is held as the
// address of memory that does not change while the value is in use.
const maxScalars = 64

// A value is a Go value as IR scalars. A slice is a pointer, a length and a capacity; a string an
// offset into the table of strings and a length; a function the address of its closure. Maps,
// channels and interfaces have no scalars, so they can be passed around but not used.
type value = []*ir.Value

var sizes = types.SizesFor("gc", "amd64")

// A scalar is one piece of a value in memory.
type scalar struct {
	offset int64
	typ    ir.Type
	width  ir.Width
	// of is the string, slice, pointer or function type that this is a part of. It is the Aux of
	// loads and stores, by which confineRefused tells a struct's fields apart.
	of types.Type
}

// A layout says how values of a type are held.
type layout struct {
	size, align int64
	scalars     []scalar // for a large type, the one pointer
	large       bool
	plain       bool    // made of booleans and numbers alone, and so the same on host and device
	fields      []field // of a struct or a tuple
}

type field struct {
	*layout
	typ    types.Type
	name   string
	offset int64
	first  int // among the scalars
}

// of returns the field's part of a value that is not large.
func (f field) of(v value) value { return v[f.first : f.first+len(f.scalars)] }

type layouts map[types.Type]*layout

func (ls layouts) of(t types.Type) *layout {
	l := ls[t]
	if l == nil {
		l = ls.compute(t)
		ls[t] = l
	}
	return l
}

func (ls layouts) compute(t types.Type) *layout {
	if tuple, ok := t.(*types.Tuple); ok {
		l := &layout{}
		for v := range tuple.Variables() {
			part := ls.of(v.Type())
			l.fields = append(l.fields, field{layout: part, typ: v.Type(), first: len(l.scalars)})
			l.scalars = append(l.scalars, part.scalars...)
		}
		return l
	}
	if basic, ok := t.(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 || t == types.Typ[types.Invalid] {
		if t = types.Default(t); t == types.Typ[types.UntypedNil] || t == types.Typ[types.Invalid] {
			return &layout{align: 1}
		}
	}
	l := &layout{size: sizes.Sizeof(t), align: sizes.Alignof(t)}
	switch t := t.Underlying().(type) {
	case *types.Basic:
		l.scalars, l.plain = basicScalars(t, l.size), t.Info()&(types.IsBoolean|types.IsNumeric) != 0
	case *types.Pointer, *types.Signature:
		l.scalars = []scalar{{typ: ir.Ptr}}
	case *types.Slice:
		l.scalars = []scalar{{typ: ir.Ptr}, {offset: 8, typ: ir.I64}, {offset: 16, typ: ir.I64}}
	case *types.Array:
		elem := ls.of(t.Elem())
		l.plain = elem.plain
		for i := int64(0); i < t.Len() && len(elem.scalars) > 0 && !l.large; i++ {
			l.include(elem, i*elem.size)
		}
	case *types.Struct:
		vars := make([]*types.Var, t.NumFields())
		for i := range vars {
			vars[i] = t.Field(i)
		}
		l.plain = true
		for i, offset := range sizes.Offsetsof(vars) {
			part := ls.of(vars[i].Type())
			l.fields = append(l.fields, field{part, vars[i].Type(), vars[i].Name(), offset, len(l.scalars)})
			l.plain = l.plain && part.plain
			l.include(part, offset)
		}
	}
	if l.large {
		l.scalars = []scalar{{typ: ir.Ptr}}
	} else if _, isArray := t.Underlying().(*types.Array); !l.plain && !isArray && l.fields == nil {
		for i := range l.scalars {
			l.scalars[i].of = t.Underlying()
		}
	}
	return l
}

func (l *layout) include(part *layout, offset int64) {
	for _, s := range part.scalars {
		s.offset += offset
		l.scalars = append(l.scalars, s)
	}
	l.large = l.large || part.large || len(l.scalars) > maxScalars
}

func basicScalars(t *types.Basic, size int64) []scalar {
	float := map[int64]ir.Type{4: ir.F32, 8: ir.F64}
	switch info := t.Info(); {
	case info&types.IsBoolean != 0:
		return []scalar{{typ: ir.Bool}}
	case info&types.IsString != 0:
		return []scalar{{typ: ir.I64}, {offset: 8, typ: ir.I64}}
	case info&types.IsFloat != 0:
		return []scalar{{typ: float[size]}}
	case info&types.IsComplex != 0:
		return []scalar{{typ: float[size/2]}, {offset: size / 2, typ: float[size/2]}}
	case info&types.IsInteger == 0:
		return nil
	case size == 8:
		return []scalar{{typ: ir.I64}}
	}
	widths := map[types.BasicKind]ir.Width{types.Int8: ir.S8, types.Uint8: ir.U8, types.Int16: ir.S16, types.Uint16: ir.U16}
	return []scalar{{typ: ir.I32, width: widths[t.Kind()]}}
}

// is reports whether t is a basic type with one of the properties.
func is(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

func isFunction(t types.Type) bool {
	_, ok := t.Underlying().(*types.Signature)
	return ok
}

// elemOf returns what a pointer, a slice or an array holds.
func elemOf(t types.Type) types.Type {
	return t.Underlying().(interface{ Elem() types.Type }).Elem()
}

func typeName(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p.Name() == "main" {
			return ""
		}
		return p.Name()
	})
}
