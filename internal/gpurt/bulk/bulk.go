// Package bulk has the loops behind package gpu's helpers for whole slices and arrays. They run
// compiled on the host, where a script's own loop would be interpreted, and as kernels on a device.
package bulk

import (
	_ "embed"
	"errors"
	"fmt"
	"go/types"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/gpurt/value"
)

// An Op is a helper. It is also the name of its kernel in Source.
type Op string

// The helpers.
const (
	Sequence Op = "Sequence" // takes the start and the step
	Random   Op = "Random"   // takes the seed and the two bounds
	Sum      Op = "Sum"
	Min      Op = "Min"
	Max      Op = "Max"
)

// Loops has the helpers for one element type. Every span holds elements of that type.
type Loops interface {
	// Args checks the operands of Sequence or Random, and returns the kernel's arguments after the first.
	Args(op Op, seed uint64, operands value.Span) ([]any, error)
	// Generate runs Sequence or Random on the host.
	Generate(op Op, s value.Span, args []any)
	// Reduce runs Sum, Min or Max on the host.
	Reduce(op Op, s, result value.Span)
	// Partials returns the slice in which n blocks of a reducing kernel leave their results,
	// and a function that combines those.
	Partials(op Op, n int, result value.Span) (partials value.Span, combine func())
	// Compare describes the elements of two equally long spans that differ by more than the tolerance.
	Compare(got, want value.Span, tolerance float64) error
	// Source returns a Go file with one kernel for each Op.
	Source() string
}

var byKind = map[types.BasicKind]Loops{
	types.Int: loops[int, int]{}, types.Int8: loops[int8, int]{}, types.Int16: loops[int16, int]{},
	types.Int32: loops[int32, int]{}, types.Int64: loops[int64, int]{},
	types.Uint: loops[uint, uint]{}, types.Uint8: loops[uint8, uint]{}, types.Uint16: loops[uint16, uint]{},
	types.Uint32: loops[uint32, uint]{}, types.Uint64: loops[uint64, uint]{}, types.Uintptr: loops[uintptr, uint]{},
	types.Float32: loops[float32, float64]{}, types.Float64: loops[float64, float64]{},
}

// For returns the helpers for elements of type t.
func For(t types.Type) (Loops, error) {
	if l, ok := byKind[value.Kind(t)]; ok {
		return l, nil
	}
	if l, ok := halves[value.HalfName(t)]; ok {
		return l, nil
	}
	return nil, fmt.Errorf("the elements must be integers or floats, not %s", value.Name(t))
}

// loops adds up elements of type T in the type Wide.
type loops[T, Wide number] struct{}

func view[T number](s value.Span) []T { return unsafe.Slice((*T)(s.Ptr), s.Len) }

func (loops[T, Wide]) Args(op Op, seed uint64, operands value.Span) ([]any, error) {
	v := view[T](operands)
	if op == Sequence {
		return []any{v[0], v[1]}, nil
	}
	if ordered := v[0] < v[1]; !ordered || math.IsInf(float64(v[0]), 0) || math.IsInf(float64(v[1]), 0) {
		return nil, fmt.Errorf("the range from %v up to %v is empty or endless", v[0], v[1])
	}
	return []any{seed, v[0], v[1]}, nil
}

func (loops[T, Wide]) Generate(op Op, s value.Span, args []any) {
	if op == Sequence {
		sequence(view[T](s), 0, 1, args[0].(T), args[1].(T))
	} else {
		random(view[T](s), 0, 1, args[0].(uint64), args[1].(T), args[2].(T))
	}
}

func reduce[Wide, T number](op Op, s []T) T {
	switch op {
	case Min:
		return slices.Min(s)
	case Max:
		return slices.Max(s)
	}
	var total Wide
	for _, v := range s {
		total += Wide(v)
	}
	return T(total)
}

func (loops[T, Wide]) Reduce(op Op, s, result value.Span) {
	view[T](result)[0] = reduce[Wide](op, view[T](s))
}

func (loops[T, Wide]) Partials(op Op, n int, result value.Span) (value.Span, func()) {
	partials := make([]Wide, n)
	span := value.Span{Ptr: unsafe.Pointer(unsafe.SliceData(partials)), Len: n}
	return span, func() { view[T](result)[0] = T(reduce[Wide](op, partials)) }
}

func (loops[T, Wide]) Compare(gotSpan, wantSpan value.Span, tolerance float64) error {
	got, want := view[T](gotSpan), view[T](wantSpan)
	if !(tolerance >= 0) {
		return errors.New("the tolerance must be zero or more")
	}
	count, first, worst, worstBy := 0, 0, 0, 0.0
	for i, w := range want {
		if got[i] == w {
			continue
		}
		by := difference(got[i], w)
		if by <= tolerance {
			continue
		}
		if count++; count == 1 {
			first = i
		}
		if by > worstBy {
			worst, worstBy = i, by
		}
	}
	if count == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d elements differ by more than %g: "+
		"the first is [%d] = %v, want %v; the worst is [%d] = %v, want %v (off by %.3g)",
		count, len(want), tolerance, first, got[first], want[first], worst, got[worst], want[worst], worstBy)
}

// difference is absolute where want is within 1 of zero, and relative elsewhere. NaN equals NaN.
func difference[T number](got, want T) float64 {
	g, w := float64(got), float64(want)
	if math.IsNaN(g) && math.IsNaN(w) {
		return 0
	}
	gap := math.Abs(g - w)
	if !isFloat[T]() {
		gap = float64(uint64(max(got, want)) - uint64(min(got, want))) // exact, also past 2^53
	}
	if by := gap / max(1, math.Abs(w)); !math.IsNaN(by) {
		return by
	}
	return math.Inf(1)
}

//go:embed loops.go
var loopsSource string

const kernelsSource = `
func Sequence(s []elem, start, step elem) { sequence(s, gpu.GlobalIdx().X, gpu.GlobalDim().X, start, step) }
func Random(s []elem, seed uint64, lo, hi elem) { random(s, gpu.GlobalIdx().X, gpu.GlobalDim().X, seed, lo, hi) }
func Sum(s []elem, out []wide) { fold(out, len(s), 0, func(i int) wide { return wide(s[i]) }, add) }
func Min(s []elem, out []wide) { fold(out, len(s), wide(s[0]), func(i int) wide { return wide(s[i]) }, lesser) }
func Max(s []elem, out []wide) { fold(out, len(s), wide(s[0]), func(i int) wide { return wide(s[i]) }, greater) }
`

// foldSource leaves one result for each block. Two loads of four neighbours keep memory busy.
const foldSource = `
func add[T number](a, b T) T     { return a + b }
func lesser[T number](a, b T) T  { return min(a, b) }
func greater[T number](a, b T) T { return max(a, b) }

func fold[T number](out []T, n int, total T, at func(i int) T, op func(a, b T) T) {
	four := func(i int) T { return op(op(at(i), at(i+1)), op(at(i+2), at(i+3))) }
	first, all := gpu.GlobalIdx().X, gpu.GlobalDim().X
	whole := n / (8 * all) * (8 * all)
	for i := 8 * first; i+7 < whole; i += 8 * all {
		gpu.Unroll(1)
		total = op(total, op(four(i), four(i+4)))
	}
	for i := whole + first; i < n; i += all {
		gpu.Unroll(1)
		total = op(total, at(i))
	}
	if total = algo.BlockReduce(total, op); gpu.ThreadIdx().X == 0 {
		out[gpu.BlockIdx().X] = total
	}
}
`

func (loops[T, Wide]) Source() string {
	return loopsForDevice() + kernelsSource + fmt.Sprintf("type elem = %T\ntype wide = %T\n", T(0), Wide(0))
}

func loopsForDevice() string {
	return strings.Replace(loopsSource, "package bulk", `package main; import ("gpu"; "gpu/algo")`, 1) + foldSource
}
