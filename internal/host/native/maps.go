package native

import (
	"go/types"
	"reflect"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

// mayHoldOldTypes reports whether only ops can find the keys of a map.
func (in *instance) mayHoldOldTypes(m ssa.Value) bool {
	return in.HasOutdatedTypes() && types.IsInterface(m.Type().Underlying().(*types.Map).Key())
}

// accessMap calls keyed with the key itself or, if that is nil, general with its address.
func (in *instance) accessMap(keyed, general any, m, key ssa.Value) []*lir.Value {
	args, x := value{in.typeValue(in.Type(m.Type())), in.scalar(m)}, in.value(key)
	if keyed != nil {
		return in.Help(keyed, append(args, x...)...)
	}
	results := in.Lend(general, append(args, in.inMemory(in.shapeOf(key.Type()), x)...)...)
	in.Keep(x)
	return results
}

func (in *instance) lookup(instr *ssa.Lookup) []value {
	if in.mayHoldOldTypes(instr.X) {
		return in.runOp(instr)
	}
	keyed, _ := in.Type(instr.X.Type()).KeyedAccess()
	elem, found := in.shapeOf(elemOf(instr.X.Type())), in.accessMap(keyed, (*abi.Type).Lookup, instr.X, instr.Index)
	present := func() []*lir.Value { return in.load(elem, found[0]) }
	if !elem.large { // the address is that of a zero value for a missing key
		return []value{present(), found[1:]}
	}
	return []value{in.Choose(found[1], present, func() []*lir.Value { return in.zero(elem) }), found[1:]}
}

func (in *instance) mapUpdate(instr *ssa.MapUpdate) {
	if in.mayHoldOldTypes(instr.Map) {
		in.runOp(instr)
		return
	}
	_, keyed := in.Type(instr.Map.Type()).KeyedAccess()
	place := in.accessMap(keyed, (*abi.Type).Insert, instr.Map, instr.Key)[0]
	in.store(in.shapeOf(instr.Value.Type()), place, in.value(instr.Value))
}

func (in *instance) startRange(instr *ssa.Range) value {
	if in.kindOf(instr.X) != reflect.String {
		return in.Help((*abi.Type).Iterate, in.typeValue(in.Type(instr.X.Type())), in.scalar(instr.X))
	}
	iterator := in.Alloc(abi.For[host.StringIterator]())
	in.store(in.shapeOf(instr.X.Type()), iterator, in.value(instr.X))
	return value{iterator}
}

func (in *instance) nextTurn(instr *ssa.Next) []value {
	iterator := in.scalar(instr.Iter)
	if instr.IsString {
		return in.nextRune(iterator)
	}
	parts := []value{in.Help((*abi.MapIterator).Next, iterator), nil, nil}
	m := instr.Iter.(*ssa.Range).X.Type().Underlying().(*types.Map)
	read := func(t types.Type, field uintptr) value {
		s := in.shapeOf(t)
		current := func() []*lir.Value { return in.load(s, in.Load(iterator, pointerAt(field))) }
		return in.Choose(parts[0][0], current, func() []*lir.Value { return in.zero(s) })
	}
	for _, user := range *instr.Referrers() {
		if part, ok := user.(*ssa.Extract); ok && part.Index == 1 {
			parts[1] = read(m.Key(), unsafe.Offsetof(abi.MapIterator{}.Key))
		} else if ok && part.Index == 2 {
			parts[2] = read(m.Elem(), unsafe.Offsetof(abi.MapIterator{}.Elem))
		}
	}
	return parts
}

func decodeRune(s string, at int) (rune, int) { return utf8.DecodeRuneInString(s[at:]) }

func (u *unit) nextRune(iterator *lir.Value) []value {
	position := abi.Scalar{Offset: unsafe.Offsetof(host.StringIterator{}.Next), Kind: reflect.Int64}
	text, at := u.load(u.shapeOf(types.Typ[types.String]), iterator), u.Load(iterator, position)
	more := u.Compare(lir.Lt, at, text[1])
	decoded := u.Choose(more, func() []*lir.Value {
		first := u.Load(u.Element(text[0], at, 1), abi.Scalar{Kind: reflect.Uint8})
		isASCII := u.Compare(lir.Lt, first, u.Int(utf8.RuneSelf))
		return u.Usually(isASCII, lir.Just(first, u.Int(1)), func() []*lir.Value {
			return u.Lend(decodeRune, text[0], text[1], at)
		})
	}, lir.Just(u.Int(0), u.Int(0)))
	u.Store(iterator, position, u.Op(lir.Add, at, decoded[1]))
	return []value{{more}, {at}, decoded[:1]}
}
