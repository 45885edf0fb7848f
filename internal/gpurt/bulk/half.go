package bulk

import (
	"strings"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
)

// halfLoops has the helpers for a 16-bit float. They work on its values as float32.
type halfLoops struct {
	name  string // in package gpu
	widen func(uint16) float32
	round func(float32) uint16
	wide  loops[float32, float64]
}

var halves = map[string]Loops{
	"Float16":  &halfLoops{name: "Float16", widen: fpu.FromF16, round: fpu.ToF16},
	"BFloat16": &halfLoops{name: "BFloat16", widen: fpu.FromBF16, round: fpu.ToBF16},
}

func spanOf(s []float32) value.Span {
	return value.Span{Ptr: unsafe.Pointer(unsafe.SliceData(s)), Len: len(s)}
}

func (l halfLoops) widened(s value.Span) value.Span {
	floats := make([]float32, s.Len)
	for i, bits := range view[uint16](s) {
		floats[i] = l.widen(bits)
	}
	return spanOf(floats)
}

func (l halfLoops) Args(op Op, seed uint64, operands value.Span) ([]any, error) {
	return l.wide.Args(op, seed, l.widened(operands))
}

// Generate is never called, as the helpers for slices take no halves.
func (halfLoops) Generate(op Op, _ value.Span, _ []any) {
	panic("bulk: " + op + " of a slice of halves")
}

func (l halfLoops) Reduce(op Op, s, result value.Span) {
	view[uint16](result)[0] = l.round(reduce[float64](op, view[float32](l.widened(s))))
}

func (l halfLoops) Partials(op Op, n int, result value.Span) (value.Span, func()) {
	total := make([]float32, 1)
	partials, combine := l.wide.Partials(op, n, spanOf(total))
	return partials, func() {
		combine()
		view[uint16](result)[0] = l.round(total[0])
	}
}

func (l halfLoops) Compare(got, want value.Span, tolerance float64) error {
	return l.wide.Compare(l.widened(got), l.widened(want), tolerance)
}

const halfKernelsSource = `
func each(n int, visit func(i int)) { for i := gpu.GlobalIdx().X; i < n; i += gpu.GlobalDim().X { visit(i) } }

func Sequence(s []gpu.HALF, start, step float32) {
	each(len(s), func(i int) { s[i] = gpu.ToHALF(start + float32(float32(i)*step)) })
}

// Random rounds down, so that each number is as likely as the gap above it is wide, and hi never comes.
func Random(s []gpu.HALF, seed uint64, lo, hi float32) {
	each(len(s), func(i int) {
		x := randomAt(i, scramble(seed), lo, hi)
		h := gpu.ToHALF(x)
		if h.Float32() > x && x > 0 {
			h = gpu.HALFFromBits(h.Bits() - 1)
		} else if h.Float32() > x {
			h = gpu.HALFFromBits(h.Bits() + 1)
		}
		s[i] = h
	})
}

func wide(s []gpu.HALF) func(int) float64 { return func(i int) float64 { return float64(s[i].Float32()) } }

func Sum(s []gpu.HALF, out []float64) { fold(out, len(s), 0, wide(s), add) }
func Min(s []gpu.HALF, out []float64) { fold(out, len(s), wide(s)(0), wide(s), lesser) }
func Max(s []gpu.HALF, out []float64) { fold(out, len(s), wide(s)(0), wide(s), greater) }
`

func (l halfLoops) Source() string {
	return loopsForDevice() + strings.ReplaceAll(halfKernelsSource, "HALF", l.name)
}
