package frontend

import (
	"go/types"
	"math"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/stdlib"
)

// maxScalars is the most scalars into which a value is taken apart. A larger one is held as the
// address of memory that does not change while the value is in use.
const maxScalars = 64

// A value is a Go value as IR scalars. A slice is a pointer, a length and a capacity; a string an
// offset into the table of strings and a length; a function the address of its closure; an
// interface a tag and a box. A map or a channel is a number that can be passed around but not used.
type value = []*ir.Value

var anyType = types.NewInterfaceType(nil, nil).Complete()

// interfaceWeight is how many scalars an interface counts for, however many slots it has.
const interfaceWeight = 16

var sizes = types.SizesFor("gc", "amd64")

// A scalar is one piece of a value in memory.
type scalar struct {
	offset int64
	typ    ir.Type
	width  ir.Width
	// of is the type that this is a part of, unless that is a boolean or a number. It is the Aux of
	// loads and stores, by which the analyses tell a struct's fields apart.
	of   types.Type
	slot int // counts the slots of an interface from 1
}

// A layout says how values of a type are held.
type layout struct {
	size, align int64
	scalars     []scalar // for a large type, the one pointer
	large       bool
	plain       bool    // made of booleans and numbers alone, and so the same on host and device
	fields      []field // of a struct or a tuple
	grain       int64   // the size of its smallest number, or 8
	interfaces  int     // how many it holds; for a large type only whether it holds any
	weight      int     // how many scalars it counts for
	parts       int     // how many pieces of code it takes to visit, up to a limit; an array is one loop
}

type field struct {
	*layout
	typ    types.Type
	name   string
	id     string // tells it from the other fields that a conversion of the struct could not make it
	offset int64
	first  int // among the scalars
}

// of returns the field's part of a value that is not large.
func (f field) of(v value) value { return v[f.first : f.first+len(f.scalars)] }

// alwaysUsed is the id of the bindings of closures, and of the fields of package gpu.
const alwaysUsed = ""

type layouts struct {
	known map[types.Type]*layout
	slots []scalar // of an interface
}

func (ls layouts) of(t types.Type) *layout {
	l := ls.known[t]
	if l == nil {
		l = ls.compute(t)
		ls.known[t] = l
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
	var l *layout
	switch u := t.Underlying().(type) {
	case *types.Array:
		l = ls.array(u)
	case *types.Struct:
		l = ls.structure(u)
	default:
		return ls.simple(u)
	}
	if l.large {
		l.scalars, l.interfaces = []scalar{{typ: ir.Ptr}}, min(l.interfaces, 1)
	}
	return l
}

func (ls layouts) simple(t types.Type) *layout {
	l := &layout{size: sizes.Sizeof(t), align: sizes.Alignof(t), parts: 1}
	switch u := t.(type) {
	case *types.Basic:
		l.scalars, l.plain = basicScalars(u, l.size), u.Info()&(types.IsBoolean|types.IsNumeric) != 0
	case *types.Pointer, *types.Signature:
		l.scalars = []scalar{{typ: ir.Ptr}}
	case *types.Slice:
		l.scalars = []scalar{{typ: ir.Ptr}, {offset: 8, typ: ir.I64}, {offset: 16, typ: ir.I64}}
	case *types.Interface:
		l.scalars, t = []scalar{tagPart: {typ: ir.I32}, boxPart: {offset: 8, typ: ir.Ptr}}, anyType
	default:
		l.scalars = []scalar{{typ: ir.I64}}
	}
	for i := 0; i < len(l.scalars) && !l.plain; i++ {
		l.scalars[i].of = t
	}
	if l.grain, l.weight = l.align, len(l.scalars); t == anyType {
		l.scalars, l.interfaces, l.weight = append(l.scalars, ls.slots...), 1, interfaceWeight
	}
	return l
}

// tooLarge is the size of all that is larger than any memory. It leaves room to add and to round.
const tooLarge = math.MaxInt64 / 4

func (ls layouts) array(t *types.Array) *layout {
	elem := ls.of(t.Elem())
	l := &layout{size: tooLarge, align: elem.align, plain: elem.plain, grain: elem.grain, parts: elem.parts}
	if elem.size == 0 || t.Len() < tooLarge/elem.size {
		l.size = t.Len() * elem.size
	}
	for i := int64(0); i < t.Len() && len(elem.scalars) > 0 && !l.large; i++ {
		l.include(elem, i*elem.size)
	}
	return l
}

// structure places the fields itself, since go/types takes time exponential in the depth of structs.
func (ls layouts) structure(t *types.Struct) *layout {
	l := &layout{align: 1, grain: 8, plain: true}
	roundUp := func(align int64) { l.size = (l.size + align - 1) &^ (align - 1) }
	for v := range t.Fields() {
		part, id := ls.of(v.Type()), v.Id()
		if v.Pkg() != nil && v.Pkg().Path() == stdlib.GPU {
			id = alwaysUsed
		}
		roundUp(part.align)
		l.fields = append(l.fields, field{part, v.Type(), v.Name(), id, l.size, len(l.scalars)})
		l.include(part, l.size)
		l.size, l.align, l.grain = min(l.size+part.size, tooLarge), max(l.align, part.align), min(l.grain, part.grain)
		l.plain, l.parts = l.plain && part.plain, min(l.parts+part.parts, maxInlineParts+1)
	}
	if l.size > 0 && l.fields[len(l.fields)-1].size == 0 {
		l.size++ // so that the last field's address lies inside
	}
	roundUp(l.align)
	return l
}

func (l *layout) include(part *layout, offset int64) {
	for _, s := range part.scalars {
		s.offset += offset
		l.scalars = append(l.scalars, s)
	}
	l.interfaces, l.weight = l.interfaces+part.interfaces, min(l.weight+part.weight, maxScalars+1)
	l.large = l.large || part.large || l.weight > maxScalars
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
	widths := map[types.BasicKind]ir.Width{
		types.Int8: ir.S8, types.Uint8: ir.U8, types.Int16: ir.S16, types.Uint16: ir.U16,
	}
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
