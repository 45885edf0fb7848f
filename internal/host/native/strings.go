package native

import (
	"encoding/binary"
	"go/token"
	"math/bits"
	"reflect"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

var concatenations = []any{
	2: func(a, b string) string { return a + b },
	3: func(a, b, c string) string { return a + b + c },
	4: func(a, b, c, d string) string { return a + b + c + d },
	5: func(a, b, c, d, e string) string { return a + b + c + d + e },
	6: func(a, b, c, d, e, f string) string { return a + b + c + d + e + f },
}

// concatenate leaves the parts of a + b as they are if its only use is to have more added.
func (in *instance) concatenate(instr *ssa.BinOp) value {
	parts := flatten([]value{in.value(instr.X), in.value(instr.Y)})
	more, _ := soleUser(instr).(*ssa.BinOp)
	continues := more != nil && more.Op == token.ADD && more.X == instr && more.Block() == instr.Block()
	if n := len(parts) / 2; !continues || n == len(concatenations)-1 {
		return in.Help(concatenations[n], parts...)
	}
	return parts
}

// convertText converts between a string and a slice.
func (in *instance) convertText(instr *ssa.Convert) value {
	x := in.value(instr.X)
	if in.kindOf(instr.X) == reflect.String {
		if in.sizeOfElem(instr.Type()) == 1 {
			return in.Lend(func(s string) []byte { return []byte(s) }, x...)
		}
		return in.Lend(func(s string) []rune { return []rune(s) }, x...)
	}
	switch {
	case in.sizeOfElem(instr.X.Type()) > 1:
		return in.Lend(func(r []rune) string { return string(r) }, x...)
	case in.isOnlyLookedAt(instr):
		return x[:2]
	}
	return in.Lend(func(b []byte) string { return string(b) }, x...)
}

// isOnlyLookedAt reports whether a string is compared or looked up at once, and so needs no bytes of its own.
func (in *instance) isOnlyLookedAt(text ssa.Value) bool {
	if soleUser(text) != in.next {
		return false
	}
	switch user := in.next.(type) {
	case *ssa.BinOp:
		return user.Op != token.ADD
	case *ssa.Lookup:
		return true
	}
	return false
}

// shortString is the length up to which strings are compared without a call.
const shortString = 16

func stringsEqual(x, y string) bool { return x == y }

func (u *unit) equalStrings(x, y value) *lir.Value {
	if _, ok := u.literal(x); ok {
		x, y = y, x
	}
	return u.both(u.Compare(lir.Eq, x[1], y[1]), func() *lir.Value { return u.startsWith(x[0], y) })
}

// literal returns the text of x, if that is a short constant.
func (u *unit) literal(x value) (text string, ok bool) {
	text, ok = u.literals[x[0]]
	return text, ok && x[1].IsConst(int64(len(text))) && len(text) <= shortString
}

// startsWith compares a string with as many bytes at an address.
func (u *unit) startsWith(address *lir.Value, x value) *lir.Value {
	text, ok := u.literal(x)
	if !ok {
		differ := func() []*lir.Value { return u.Lend(stringsEqual, address, x[1], x[0], x[1]) }
		return u.Choose(u.Compare(lir.Eq, address, x[0]), lir.Just(u.Int(1)), differ)[0]
	}
	same := u.Int(1)
	for offset := 0; offset < len(text); {
		size := min(1<<(bits.Len(uint(len(text)-offset))-1), 8)
		var want [8]byte
		copy(want[:size], text[offset:])
		got := u.Load(address, abi.Scalar{Offset: uintptr(offset), Kind: unsignedKinds[8*int64(size)]})
		same = u.both(same, func() *lir.Value {
			return u.Compare(lir.Eq, got, u.Int(int64(binary.LittleEndian.Uint64(want[:]))))
		})
		offset += size
	}
	return same
}

// compareStrings returns a number with the sign of strings.Compare. Most strings differ in their first bytes.
func (u *unit) compareStrings(x, y value) *lir.Value {
	var ways []lir.Path
	leaveIf := func(condition *lir.Value, result func() *lir.Value) {
		leaving, staying := u.Branch(condition)
		u.Block = leaving
		difference := result()
		ways, u.Block = append(ways, lir.Path{Block: u.Block, Results: value{difference}}), staying
	}
	shorter, loop := u.Select(u.Compare(lir.Lt, x[1], y[1]), x[1], y[1]), u.NewBlock()
	i := u.NewPhi(loop, lir.Int)
	u.Jump(loop, u.Int(0))
	u.Block = loop
	leaveIf(u.Compare(lir.Eq, i, shorter), func() *lir.Value { return u.Op(lir.Sub, x[1], y[1]) })
	byteOf := func(s value) *lir.Value { return u.Load(u.Element(s[0], i, 1), abi.Scalar{Kind: reflect.Uint8}) }
	a, b := byteOf(x), byteOf(y)
	leaveIf(u.Compare(lir.Ne, a, b), func() *lir.Value { return u.Op(lir.Sub, a, b) })
	leaveIf(u.Compare(lir.Eq, i, u.Int(shortString)), func() *lir.Value {
		u.Block.Cold = true
		return u.Lend(strings.Compare, x[0], x[1], y[0], y[1])[0]
	})
	u.Jump(loop, u.Op(lir.Add, i, u.Int(1)))
	return u.Join(ways)[0]
}

// stringsFunction is the intrinsic for package strings. It returns nil for other functions.
func (u *unit) stringsFunction(name string, args []*lir.Value) []*lir.Value {
	if name != "Compare" && name != "HasPrefix" && name != "HasSuffix" {
		return nil
	}
	x, y := args[:2], args[2:]
	if name == "Compare" {
		order := u.compareStrings(x, y)
		return value{u.Op(lir.Sub, u.Compare(lir.Gt, order, u.Int(0)), u.Compare(lir.Lt, order, u.Int(0)))}
	}
	return value{u.both(u.Compare(lir.Ge, x[1], y[1]), func() *lir.Value {
		if name == "HasPrefix" {
			return u.startsWith(x[0], y)
		}
		// An empty suffix must not point past the end.
		skipped := u.Select(u.nonZero(y[1]), u.Op(lir.Sub, x[1], y[1]), u.Int(0))
		return u.startsWith(u.Element(x[0], skipped, 1), y)
	})}
}
