// Package tensormap is the simulator's form of the 128 opaque bytes that describe a tensor to bulk copies:
//
//	cuTensorMapEncodeTiled -> Map -> bytes in a parameter or in memory -> Map -> the pieces of a copy
package tensormap

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"

	"github.com/gpurepl/gpurepl/ptx"
)

const (
	// Size is the bytes that a map takes.
	Size = 128
	// Unit is the bytes that a bulk copy moves at a time, and that a swizzle keeps together.
	Unit = 16
	// MaxRank is the most axes that a tensor has.
	MaxRank = 5

	maxBoxSide = 256
	maxStep    = 8
	// maxBoxBytes is all the shared memory of a multiprocessor.
	maxBoxBytes = 228 << 10
)

// A Map describes a tensor and a box within it. Axis 0 is the innermost. Kernels may make one
// field by field, from zeros.
type Map struct {
	Address    uint64
	Sizes      [MaxRank]uint64
	Strides    [MaxRank - 1]uint64 // in bytes, from axis 1
	Box        [MaxRank]uint32
	Steps      [MaxRank]uint32
	Rank       uint8
	Element    Element
	Interleave uint8
	Swizzle    Swizzle
	FillNaN    bool
}

// An Element is a type, numbered as tensormap.replace has it.
type Element uint8

// The types.
const (
	U8 Element = iota
	U16
	U32
	S32
	U64
	S64
	F16
	F32
	F32FTZ
	F64
	BF16
	TF32
	TF32FTZ
)

var types = [...]ptx.Type{
	U8: ptx.U8, U16: ptx.U16, U32: ptx.U32, S32: ptx.S32, U64: ptx.U64, S64: ptx.S64, F16: ptx.F16, F32: ptx.F32,
	F32FTZ: ptx.F32, F64: ptx.F64, BF16: ptx.BF16, TF32: ptx.F32, TF32FTZ: ptx.F32,
}

// Type returns how the elements lie in memory.
func (e Element) Type() ptx.Type { return types[e] }

// A Swizzle says how many bits of a shared address, from bit 4, are flipped by those from bit 7.
type Swizzle uint8

// Span returns the bytes within which units change places.
func (s Swizzle) Span() uint64 { return Unit << s }

// Apply returns where the byte at an address really lies.
func (s Swizzle) Apply(addr uint64) uint64 { return addr ^ addr>>3&(s.Span()-Unit) }

// Decode reads a map from Size bytes.
func Decode(b []byte) (m Map) {
	_, _ = binary.Decode(b, binary.LittleEndian, &m) // it fits
	return m
}

// Encode writes m to Size bytes.
func (m *Map) Encode(b []byte) { _, _ = binary.Encode(b, binary.LittleEndian, m) }

// ErrInterleaved is Check's error for a valid map that the simulator cannot use.
var ErrInterleaved = errors.New("the simulator does not support interleaved tensors")

// Check says why the driver would refuse m.
func (m *Map) Check() error {
	switch {
	case m.Rank < 1 || m.Rank > MaxRank || int(m.Element) >= len(types) || m.Swizzle > 3 || m.Interleave > 2:
		return errors.New("its rank, type or layout is none that exists")
	case m.Interleave != 0:
		return ErrInterleaved
	case m.Address%Unit != 0:
		return fmt.Errorf("the address %#x is not a multiple of %d", m.Address, Unit)
	case m.FillNaN && !m.Element.Type().Float():
		return errors.New("only floats can be filled with NaN")
	}
	for axis := range int(m.Rank) {
		if err := m.checkAxis(axis); err != nil {
			return fmt.Errorf("on axis %d, %w", axis, err)
		}
	}
	switch row := m.rowBytes(); {
	case row%Unit != 0:
		return fmt.Errorf("a row of the box has %d bytes, which is not a multiple of %d", row, Unit)
	case m.Swizzle != 0 && row > m.Swizzle.Span():
		return fmt.Errorf("a row of the box has %d bytes, and the swizzle spans %d", row, m.Swizzle.Span())
	case m.BoxBytes() > maxBoxBytes:
		return fmt.Errorf("the box has %d bytes, which is more than shared memory", m.BoxBytes())
	}
	return nil
}

func (m *Map) checkAxis(axis int) error {
	switch {
	case m.Sizes[axis] < 1 || m.Sizes[axis] > 1<<32:
		return fmt.Errorf("the size is %d, and must be from 1 to 2^32", int64(m.Sizes[axis]))
	case m.Box[axis] < 1 || m.Box[axis] > maxBoxSide:
		return fmt.Errorf("the box's side is %d, and must be from 1 to %d", int32(m.Box[axis]), maxBoxSide)
	case m.Steps[axis] < 1 || m.Steps[axis] > maxStep:
		return fmt.Errorf("the step is %d, and must be from 1 to %d", int32(m.Steps[axis]), maxStep)
	case axis > 0 && (m.Strides[axis-1]%Unit != 0 || m.Strides[axis-1] >= 1<<40):
		return fmt.Errorf("the stride is %d, and must be a multiple of %d below 2^40", int64(m.Strides[axis-1]), Unit)
	}
	return nil
}

func (m *Map) rowBytes() uint64 { return uint64(m.Box[0]) * uint64(m.Element.Type().Size()) }

// taken returns how many indices of an outer axis a box has.
func (m *Map) taken(axis int) uint64 {
	return uint64((m.Box[axis] + m.Steps[axis] - 1) / m.Steps[axis])
}

// BoxBytes returns how much one copy moves.
func (m *Map) BoxBytes() uint64 {
	n := m.rowBytes()
	for axis := 1; axis < int(m.Rank); axis++ {
		n *= m.taken(axis)
	}
	return n
}

// A Piece is one unit of a copy.
type Piece struct {
	Shared, Global uint64
	Inside         uint64 // how many of its first bytes lie within the tensor
}

// Pieces yields the units of the box that starts at corner in the tensor and at an address of shared
// memory. The corner must lie a whole number of units into its row.
func (m *Map) Pieces(corner [MaxRank]int64, shared uint64) iter.Seq[Piece] {
	size, rowBytes := int64(m.Element.Type().Size()), m.rowBytes()
	pitch := max(rowBytes, m.Swizzle.Span())
	return func(yield func(Piece) bool) {
		for row := range m.BoxBytes() / rowBytes {
			start, inside := m.row(corner, row)
			for at := uint64(0); at < rowBytes; at += Unit {
				offset := corner[0]*size + int64(at)
				p := Piece{Shared: m.Swizzle.Apply(shared + row*pitch + at), Global: start + uint64(offset)}
				if inside && offset >= 0 {
					p.Inside = uint64(min(max(int64(m.Sizes[0])*size-offset, 0), Unit))
				}
				if !yield(p) {
					return
				}
			}
		}
	}
}

// row returns the address of the tensor's row in which the nth row of a box lies, if there is one.
func (m *Map) row(corner [MaxRank]int64, n uint64) (addr uint64, inside bool) {
	addr = m.Address
	for axis := 1; axis < int(m.Rank); axis++ {
		index := uint64(corner[axis]) + n%m.taken(axis)*uint64(m.Steps[axis])
		if index >= m.Sizes[axis] {
			return 0, false
		}
		addr, n = addr+index*m.Strides[axis-1], n/m.taken(axis)
	}
	return addr, true
}
