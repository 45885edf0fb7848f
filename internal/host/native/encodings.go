package native

import (
	"reflect"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

// This file has the intrinsics for bytes and text. Like intrinsics.go, it returns nil for other functions.

var unsignedKinds = map[int64]reflect.Kind{8: reflect.Uint8, 16: reflect.Uint16, 32: reflect.Uint32, 64: reflect.Uint64}

// byteOrderMethod writes Uint32, PutUint32 and the like. Both processors are little-endian.
func (u *unit) byteOrderMethod(fn *ssa.Function, args []*lir.Value) []*lir.Value {
	name, bits := splitSize(fn.Name())
	if name != "Uint" && name != "PutUint" {
		return nil
	}
	ordered := func(x *lir.Value) *lir.Value {
		if fn.Signature.Recv().Type().String() == "encoding/binary.bigEndian" {
			return u.bitsFunction("ReverseBytes", bits, value{x})[0]
		}
		return x
	}
	data, length, last := args[0], args[1], u.Int(bits/8-1)
	u.Check(u.Compare(lir.Below, last, length), host.IndexOutOfRange[int], last, length)
	number := abi.Scalar{Kind: unsignedKinds[bits]}
	if name == "Uint" {
		return value{ordered(u.Load(data, number))}
	}
	u.Store(data, number, ordered(args[3]))
	return value{}
}

type asciiTable [utf8.RuneSelf]uint8

func tableOfMapping(f func(rune) rune) *asciiTable {
	var table asciiTable
	for r := range table {
		table[r] = uint8(f(rune(r)))
	}
	return &table
}

func tableOfClass(holds func(rune) bool) *asciiTable {
	return tableOfMapping(func(r rune) rune {
		if holds(r) {
			return 1
		}
		return 0
	})
}

var asciiTables = map[string]*asciiTable{
	"IsDigit": tableOfClass(unicode.IsDigit), "IsLetter": tableOfClass(unicode.IsLetter),
	"IsLower": tableOfClass(unicode.IsLower), "IsUpper": tableOfClass(unicode.IsUpper),
	"IsPunct": tableOfClass(unicode.IsPunct), "IsSpace": tableOfClass(unicode.IsSpace),
	"ToLower": tableOfMapping(unicode.ToLower), "ToUpper": tableOfMapping(unicode.ToUpper),
}

// textFunction leaves all but ASCII to the call.
func (u *unit) textFunction(name string, args []*lir.Value, call lir.Arm) []*lir.Value {
	isASCII := func(r *lir.Value) *lir.Value { return u.Compare(lir.Below, r, u.Int(utf8.RuneSelf)) }
	byteAt := func(p *lir.Value) []*lir.Value { return value{u.Load(p, abi.Scalar{Kind: reflect.Uint8})} }
	if table := asciiTables[name]; table != nil {
		lookUp := func() []*lir.Value { return byteAt(u.Element(u.Pointer(unsafe.Pointer(table)), args[0], 1)) }
		return u.Usually(isASCII(args[0]), lookUp, call)
	}
	switch name {
	case "RuneLen":
		return u.Usually(isASCII(args[0]), lir.Just(u.Int(1)), call)
	case "DecodeRune", "DecodeRuneInString":
		readFirst := func() []*lir.Value { return byteAt(args[0]) }
		first := u.Usually(u.nonZero(args[1]), readFirst, lir.Just(u.Int(utf8.RuneSelf)))[0]
		return u.Usually(isASCII(first), lir.Just(first, u.Int(1)), call)
	}
	return nil
}
