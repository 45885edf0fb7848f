package native

import (
	"go/token"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

// builtin reports false for the built-in functions that are left to ops.
func (in *instance) builtin(name string, args []ssa.Value) (value, bool) {
	switch name {
	case "len", "cap":
		return in.length(name == "cap", args[0])
	case "append":
		return in.appendTo(in.shapeOf(elemOf(args[0].Type())), in.value(args[0]), in.value(args[1])), true
	case "copy":
		dst, src := in.value(args[0]), in.value(args[1])
		n := in.Select(in.Compare(lir.Lt, dst[1], src[1]), dst[1], src[1])
		in.copyElements(in.Layout(elemOf(args[0].Type())), dst[0], src[0], n)
		return value{n}, true
	case "clear":
		if in.kindOf(args[0]) != reflect.Slice || in.Layout(elemOf(args[0].Type())).HasPointers() {
			return nil, false
		}
		s := in.value(args[0])
		in.clearBytes(s[0], in.Op(lir.Mul, s[1], in.Int(in.sizeOfElem(args[0].Type()))))
		return nil, true
	case "delete":
		if in.mayHoldOldTypes(args[0]) {
			return nil, false
		}
		return in.accessMap(nil, (*abi.Type).Delete, args[0], args[1]), true
	case "recover":
		return in.zero(in.shapeFor(abi.For[any]())), in.resumption == nil
	case "min", "max":
		return in.extreme(name == "max", args)
	case "real", "SliceData", "StringData":
		return in.value(args[0])[:1], true
	case "imag":
		return in.value(args[0])[1:], true
	case "complex":
		return flatten(in.valuesOf(args)), true
	case "Add":
		return value{in.Element(in.scalar(args[0]), in.scalar(args[1]), 1)}, true
	case "ssa:wrapnilchk":
		p := in.scalar(args[0])
		return in.Usually(in.nonZero(p), lir.Just(p), in.byOp(in.current)), true
	}
	return nil, false
}

func (in *instance) length(capacity bool, v ssa.Value) (value, bool) {
	t := v.Type().Underlying()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem().Underlying()
	}
	switch t := t.(type) {
	case *types.Array:
		return value{in.Int(t.Len())}, true
	case *types.Map:
		return in.Help(func(m map[int]int) int { return len(m) }, in.scalar(v)), true
	case *types.Chan:
		return nil, false
	}
	if capacity {
		return in.value(v)[2:], true
	}
	return in.value(v)[1:2], true
}

func (u *unit) appendTo(elem *shape, s, more value) value {
	n, size, typ := more[1], int64(elem.typ.Size()), u.typeValue(elem.typ)
	length := u.Op(lir.Add, s[1], n)
	grown := u.Usually(u.Compare(lir.BelowOrEq, length, s[2]), lir.Just(s[0], s[2]), func() []*lir.Value {
		extended := u.Help((*abi.Type).Extend, typ, s[0], s[1], s[2], n)
		return value{extended[0], extended[2]}
	})
	const fewScalars = 2 * abi.MaxScalars
	if n.Op == lir.Const && !elem.large && uint64(n.Int) <= uint64(fewScalars/max(len(elem.scalars), 4)) {
		elements := make([]value, n.Int) // all are read first, since the slices may overlap
		for i := range n.Int {
			elements[i] = u.load(elem, u.Offset(more[0], i*size))
		}
		for i := range n.Int {
			u.store(elem, u.Offset(u.Element(grown[0], s[1], size), i*size), elements[i])
		}
	} else {
		u.Choose(u.nonZero(n), func() []*lir.Value {
			u.copyElements(elem.typ, u.Element(grown[0], s[1], size), more[0], n)
			return nil
		}, lir.Just())
	}
	return value{grown[0], length, grown[1]}
}

func (in *instance) extreme(largest bool, args []ssa.Value) (value, bool) {
	kind := in.kindOf(args[0])
	if kind == reflect.String {
		return nil, false
	}
	best := in.scalar(args[0])
	for _, arg := range args[1:] {
		switch x := in.scalar(arg); {
		case isFloat(kind) && largest:
			best = in.floatMax(best, x)
		case isFloat(kind):
			best = in.Op(lir.Min, best, x)
		case largest:
			best = in.Select(in.ordered(token.LSS, kind, value{best}, value{x}), x, best)
		default:
			best = in.Select(in.ordered(token.LSS, kind, value{x}, value{best}), x, best)
		}
	}
	return value{best}, true
}
