package debug

import (
	"encoding/binary"
	"errors"
	"fmt"
	"go/constant"
	"go/types"
	"math"
	"slices"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/system/bug"
)

var sizes = types.SizesFor("gc", "amd64")

// A value is a compiled expression. Nothing is read until a piece of it is asked for.
type value struct {
	typ      types.Type
	read     func(t *thread, p piece) uint64
	address  func(t *thread) uint64 // or nil
	constant constant.Value         // or nil
}

// A piece is a number or a pointer within a value, as Go lays that out.
type piece struct {
	offset, size int64
	pointer      bool
	ofInterface  bool
	holds        types.Type // for the box of an interface, which the kernel may have done away with
}

var (
	pointerPiece  = piece{size: 8, pointer: true}
	lengthPiece   = piece{offset: 8, size: 8}
	capacityPiece = piece{offset: 16, size: 8}
)

// The debugger's addresses are the device's, or else have one of these bits.
const (
	onHost = 1 << 63
	// A variable that the kernel keeps in registers has no address. Its place among the launch's targets stands for one.
	inRegisters = 1 << 62
	targetShift = 32
)

// A mistake is the panic by which compiling or reading a value fails.
type mistake struct{ error }

func fail(format string, args ...any) { panic(mistake{fmt.Errorf(format, args...)}) }

var errAbsent = errors.New("that is not on the device, since the kernel does not use it")

// try turns a failure into an error, so that no command can end the session.
func try(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case mistake:
			err = r.error
		default:
			err = bug.New("the debugger", r)
		}
	}()
	f()
	return nil
}

// computed returns a number or a boolean, given its bits.
func computed(typ types.Type, bits func(t *thread) uint64) value {
	return value{typ: typ, read: func(t *thread, _ piece) uint64 { return bits(t) }}
}

// words returns a value whose words are worked out together.
func words(typ types.Type, all func(t *thread) [3]uint64) value {
	return value{typ: typ, read: func(t *thread, p piece) uint64 { return all(t)[p.offset/8] }}
}

// inMemory returns the value at an address.
func inMemory(typ types.Type, address func(t *thread) uint64) value {
	return value{typ: typ, address: address, read: func(t *thread, p piece) uint64 { return t.load(address(t), p) }}
}

// part returns a field or an element.
func (v value) part(typ types.Type, offset func(t *thread) int64) value {
	part := value{typ: typ, read: func(t *thread, p piece) uint64 {
		p.offset += offset(t)
		return v.read(t, p)
	}}
	if v.address != nil {
		part.address = func(t *thread) uint64 { return v.address(t) + uint64(offset(t)) }
	}
	return part
}

// complexPart returns the real part for 0, and the imaginary one for 1.
func (v value) complexPart(i int64) value {
	typ := types.Typ[types.Float64]
	if sizes.Sizeof(v.typ) == 8 {
		typ = types.Typ[types.Float32]
	}
	return v.part(typ, func(*thread) int64 { return i * sizes.Sizeof(typ) })
}

func (v value) field(i int) value {
	s := v.typ.Underlying().(*types.Struct)
	offset := offsets(s)[i]
	return v.part(s.Field(i).Type(), func(*thread) int64 { return offset })
}

func offsets(s *types.Struct) []int64 { return sizes.Offsetsof(slices.Collect(s.Fields())) }

func (v value) pointee() value {
	return inMemory(v.typ.Underlying().(*types.Pointer).Elem(),
		func(t *thread) uint64 { return v.read(t, pointerPiece) })
}

func noted(parts *kernel.Parts) value {
	return value{typ: parts.Type, read: func(t *thread, p piece) uint64 { return t.readParts(parts, p) }}
}

func (t *thread) readParts(parts *kernel.Parts, p piece) uint64 {
	for _, part := range parts.List {
		if p.offset < part.Offset || p.offset >= part.Offset+part.Size || part.Operand < 0 {
			continue
		}
		bits := t.warp.Operand(t.lane, part.Operand)
		switch p.offset -= part.Offset; {
		case part.InMemory:
			bits = t.load(bits+uint64(part.Displacement), p)
		case part.Target != nil && bits != 0:
			return t.addressOfParts(part.Target)
		}
		for _, held := range part.Held {
			if bits == 0 && p.holds != nil && types.Identical(held.Type, p.holds) {
				return t.addressOfParts(held)
			}
		}
		return bits & (1<<(8*p.size) - 1)
	}
	panic(mistake{errAbsent})
}

func (l *launch) addressOfParts(parts *kernel.Parts) uint64 {
	if l.addresses[parts] == 0 {
		l.addresses[parts] = l.addressOf(noted(parts))
	}
	return l.addresses[parts]
}

// addressOf makes up an address for a value.
func (l *launch) addressOf(v value) uint64 {
	l.targets = append(l.targets, v)
	return inRegisters | uint64(len(l.targets)-1)<<targetShift
}

func (t *thread) load(addr uint64, p piece) uint64 {
	var b [8]byte
	switch at := addr + uint64(p.offset); {
	case addr == 0:
		fail("nil pointer dereference")
	case addr&onHost != 0 && p.ofInterface:
		panic(mistake{errAbsent}) // the host's have another form
	case addr&onHost != 0:
		copy(b[:], unsafe.Slice((*byte)(hostPointer(at)), p.size))
		if word := binary.LittleEndian.Uint64(b[:]); p.pointer && word != 0 {
			return word | onHost
		}
	case addr&inRegisters != 0:
		p.offset = int64(uint32(at))
		return t.targets[addr&^inRegisters>>targetShift].read(t, p)
	default:
		bits, ok := t.warp.Read(t.lane, at, int(p.size))
		if !ok {
			fail("no memory of the device is at %#x", at)
		}
		return bits
	}
	return binary.LittleEndian.Uint64(b[:])
}

func hostPointer(addr uint64) unsafe.Pointer {
	addr &^= onHost
	return *(*unsafe.Pointer)(unsafe.Pointer(&addr))
}

func is(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

// integer returns an integer or a boolean, extended by its sign if it has one.
func (v value) integer() func(t *thread) uint64 {
	whole := piece{size: sizes.Sizeof(v.typ)}
	spare := 64 - 8*whole.size
	if is(v.typ, types.IsUnsigned|types.IsBoolean) {
		return func(t *thread) uint64 { return v.read(t, whole) << spare >> spare }
	}
	return func(t *thread) uint64 { return uint64(int64(v.read(t, whole)) << spare >> spare) }
}

func (v value) float() func(t *thread) float64 {
	if whole := (piece{size: sizes.Sizeof(v.typ)}); whole.size == 4 {
		return func(t *thread) float64 { return float64(math.Float32frombits(uint32(v.read(t, whole)))) }
	}
	return func(t *thread) float64 { return math.Float64frombits(v.read(t, piece{size: 8})) }
}

func computedFloat(typ types.Type, x func(t *thread) float64) value {
	if sizes.Sizeof(typ) == 4 {
		return computed(typ, func(t *thread) uint64 { return uint64(math.Float32bits(float32(x(t)))) })
	}
	return computed(typ, func(t *thread) uint64 { return math.Float64bits(x(t)) })
}

func computedBool(typ types.Type, holds func(t *thread) bool) value {
	return computed(typ, func(t *thread) uint64 {
		if holds(t) {
			return 1
		}
		return 0
	})
}

// text returns a string. One on the device is a place in the kernel's table of them.
func (v value) text(t *thread) string {
	if v.constant != nil {
		return constant.StringVal(v.constant)
	}
	start, n := v.read(t, pointerPiece), v.read(t, lengthPiece)
	if start&onHost != 0 {
		return unsafe.String((*byte)(hostPointer(start)), n)
	}
	if table := t.code.Strings; start <= uint64(len(table)) && n <= uint64(len(table))-start {
		return table[start:][:n]
	}
	panic(mistake{errAbsent})
}

func constantValue(typ types.Type, c constant.Value) (v value) {
	switch typ = types.Default(typ); {
	case is(typ, types.IsBoolean):
		v = computedBool(typ, func(*thread) bool { return constant.BoolVal(c) })
	case is(typ, types.IsInteger):
		n, exact := constant.Int64Val(constant.ToInt(c))
		if u, fits := constant.Uint64Val(constant.ToInt(c)); !exact && (!fits || !is(typ, types.IsUnsigned)) {
			fail("the constant %v overflows %v", c, typ)
		} else if !exact {
			n = int64(u)
		}
		v = computed(typ, func(*thread) uint64 { return uint64(n) })
	case is(typ, types.IsFloat):
		x, _ := constant.Float64Val(constant.ToFloat(c))
		if single, _ := constant.Float32Val(constant.ToFloat(c)); sizes.Sizeof(typ) == 4 {
			x = float64(single)
		}
		v = computedFloat(typ, func(*thread) float64 { return x })
	case !is(typ, types.IsString):
		fail("the debugger has no constants of type %v", typ)
	}
	v.typ, v.constant = typ, c
	return v
}
