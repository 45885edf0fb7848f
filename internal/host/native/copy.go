package native

import (
	"reflect"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

func copyBytes(dst, src *byte, n int) { copy(unsafe.Slice(dst, n), unsafe.Slice(src, n)) }

// anyWord is eight bytes in a floating-point register, of which more are free.
var anyWord = abi.Scalar{Kind: reflect.Float64}

// copyElements copies n values, which may overlap.
func (u *unit) copyElements(elem *abi.Type, dst, src, n *lir.Value) {
	if elem.HasPointers() {
		u.Lend((*abi.Type).CopyN, u.typeValue(elem), dst, src, n)
		return
	}
	bytes := u.Op(lir.Mul, n, u.Int(int64(elem.Size())))
	u.byWordsIfFew(bytes, func(offsets []*lir.Value) {
		var words []*lir.Value
		for _, offset := range offsets {
			words = append(words, u.Load(u.Element(src, offset, 1), anyWord))
		}
		for i, offset := range offsets {
			u.Store(u.Element(dst, offset, 1), anyWord, words[i])
		}
	}, func() { u.Lend(copyBytes, dst, src, bytes) })
}

// clearBytes zeroes memory that holds no pointers.
func (u *unit) clearBytes(address, bytes *lir.Value) {
	u.byWordsIfFew(bytes, func(offsets []*lir.Value) {
		for _, offset := range offsets {
			u.Store(u.Element(address, offset, 1), wordAt(0), u.Int(0))
		}
	}, func() { u.Clear(address, bytes) })
}

// byWordsIfFew covers a few bytes with words, of which the last may overlap. For more it writes the call.
func (u *unit) byWordsIfFew(bytes *lir.Value, byWords func(offsets []*lir.Value), call func()) {
	const mostIfConstant = 14
	words := int64(4)
	if bytes.Op == lir.Const {
		words = min(max((bytes.Int+7)/8, 1), mostIfConstant)
	}
	last := u.Op(lir.Sub, bytes, u.Int(8))
	u.Choose(u.Compare(lir.BelowOrEq, last, u.Int(8*(words-1))), func() []*lir.Value {
		offsets := []*lir.Value{u.Int(0)}
		for i := int64(1); i < words; i++ {
			offsets = append(offsets, u.Select(u.Compare(lir.Lt, last, u.Int(8*i)), last, u.Int(8*i)))
		}
		byWords(offsets)
		return nil
	}, func() []*lir.Value {
		call()
		return nil
	})
}
