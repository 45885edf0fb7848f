package host

import (
	"go/types"
	"reflect"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

func (b *OpBuilder) makeMap(instr *ssa.MakeMap) Op {
	t, dst := b.machine.types.Of(instr.Type()), b.slot(instr)
	var hint integer
	if instr.Reserve != nil {
		hint = b.integer(instr.Reserve)
	}
	return func(a *Activation) { *at[unsafe.Pointer](a, dst) = t.MakeMap(hint.or(a, 0)) }
}

func (b *OpBuilder) lookup(instr *ssa.Lookup) Op {
	t, elem := b.machine.types.Of(instr.X.Type()), b.elem(instr.X.Type())
	m, results := b.slot(instr.X), b.results(instr)
	key := b.mapKey(instr.X.Type(), m, b.slot(instr.Index))
	return func(a *Activation) {
		p, ok := t.Lookup(word(a.slots[m]), key(a))
		if ok {
			elem.Copy(a.slots[results[0]], p)
		} else {
			elem.Clear(a.slots[results[0]])
		}
		if len(results) > 1 {
			*at[bool](a, results[1]) = ok
		}
	}
}

func (b *OpBuilder) mapUpdate(instr *ssa.MapUpdate) Op {
	t, m, x := b.machine.types.Of(instr.Map.Type()), b.slot(instr.Map), b.Operand(instr.Value)
	key := b.mapKey(instr.Map.Type(), m, b.slot(instr.Key))
	return func(a *Activation) { x.Shape.Copy(t.Insert(word(a.slots[m]), key(a)), a.slots[x.Slot]) }
}

// mapKey returns the address of a key for the map in slot m. A key in an interface may have been
// stored under an older type, from before MethodsChanged.
func (b *OpBuilder) mapKey(t types.Type, m, key Slot) address {
	machine, keyType := b.machine, t.Underlying().(*types.Map).Key()
	if !types.IsInterface(keyType) || !b.HasOutdatedTypes() {
		return func(a *Activation) unsafe.Pointer { return a.slots[key] }
	}
	mapType, given, trial := machine.types.Of(t), b.ifaceOf(keyType, key), b.ifaceOf(keyType, 0)
	return func(a *Activation) unsafe.Pointer {
		v, scratch := given.get(a), &Activation{slots: []unsafe.Pointer{trial.typ.New()}}
		for _, v.Type = range machine.versionsOf(v.Type) {
			if trial.set(scratch, v, true) {
				if _, ok := mapType.Lookup(word(a.slots[m]), scratch.slots[0]); ok {
					return scratch.slots[0]
				}
			}
		}
		return a.slots[key]
	}
}

// A StringIterator is the state of a loop over a string.
type StringIterator struct {
	Text string
	Next int
}

func (b *OpBuilder) startRange(instr *ssa.Range) Op {
	t, x, dst := b.machine.types.Of(instr.X.Type()), b.slot(instr.X), b.slot(instr)
	if t.Kind() == reflect.String {
		return mapped(dst, x, func(s string) *StringIterator { return &StringIterator{Text: s} })
	}
	return mapped(dst, x, func(m unsafe.Pointer) *abi.MapIterator { return t.Iterate(m) })
}

func (b *OpBuilder) next(instr *ssa.Next) Op {
	iterator, more := b.slot(instr.Iter), b.Result(instr, 0)
	// A component that the loop leaves out has no type and no slot.
	var key, elem Slot
	var hasKey, hasElem bool
	for _, user := range *instr.Referrers() {
		if part, ok := user.(*ssa.Extract); ok && part.Index == 1 {
			key, hasKey = b.slot(part), true
		} else if ok && part.Index == 2 {
			elem, hasElem = b.slot(part), true
		}
	}
	if instr.IsString {
		return func(a *Activation) {
			it := *at[*StringIterator](a, iterator)
			r, size := utf8.DecodeRuneInString(it.Text[it.Next:])
			if hasKey {
				*at[int](a, key) = it.Next
			}
			if hasElem {
				*at[rune](a, elem) = r
			}
			it.Next += size
			*at[bool](a, more) = size > 0
		}
	}
	m := instr.Iter.(*ssa.Range).X.Type().Underlying().(*types.Map)
	keyShape, elemShape := b.Shape(m.Key()), b.Shape(m.Elem())
	return func(a *Activation) {
		it := *at[*abi.MapIterator](a, iterator)
		ok := it.Next()
		if ok && hasKey {
			keyShape.Copy(a.slots[key], it.Key)
		}
		if ok && hasElem {
			elemShape.Copy(a.slots[elem], it.Elem)
		}
		*at[bool](a, more) = ok
	}
}
