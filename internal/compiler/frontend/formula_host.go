package frontend

import (
	"go/types"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// hostNumbers are all that a load from the host's memory may find: cfg.Width is one number,
// and len(rows[i]) the length of every row.
type hostNumbers struct {
	number   ir.Parameter
	memories []*kernel.Memory
	offset   int64
	exact    bool  // the offset is from the start of an input
	stride   int64 // divides what the indices add to it
}

// numbersAt returns nil unless the launch can read what a load finds.
func (m *formulaMaker) numbersAt(load *ir.Value) *hostNumbers {
	h := &hostNumbers{number: ir.Parameter{Type: load.Type, Width: load.Width()}}
	for _, t := range m.pointers.targets(load.Args[0]) {
		if !t.onHost() || t.memory().Size == 0 || m.mayBeArray(t) {
			return nil
		}
		h.memories = append(h.memories, t.memory())
	}
	base, offset := load.Args[0].Base()
	for h.offset, h.exact = offset, base.Op == ir.Input; base.Op == ir.Index; h.offset += offset {
		h.stride = gcd(h.stride, base.Int)
		base, offset = base.Args[0].Base()
	}
	return h
}

// differsByElement reports whether a term stands for the numbers of many elements. Subtracting those would pair
// each with every other, and the rows of ends[i] - starts[i] would all seem as long as the whole.
func (t *term) differsByElement(seen map[*term]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	inArg := func(arg *term) bool { return arg.differsByElement(seen) }
	return t.host != nil && !t.host.exact || slices.ContainsFunc(t.args, inArg)
}

// mayBeArray reports whether a target can be the elements of a device array.
func (p *program) mayBeArray(t target) bool {
	if in := t.input; in != nil {
		isArgument := in.Kind == kernel.Slice && in.Place.Kind == kernel.Arg
		return in.Kind == kernel.Array || isArgument && p.layouts.of(in.Elem).plain
	}
	return slices.ContainsFunc(p.elements, func(m *kernel.Memory) bool {
		return arrayElem(m.Type) != nil && types.Identical(arrayElem(m.Type).Underlying(), t.nested.Type.Underlying())
	})
}

func (h *hostNumbers) values(launch LaunchData) (values []int64) {
	size := ir.StoredSize(h.number.Type, h.number.Width)
	for _, memory := range h.memories {
		step := gcd(h.stride, memory.Size)
		for piece := range launch.Pieces(memory) {
			first, end := (h.offset%step+step)%step, int64(len(piece))
			if h.exact {
				first, end = max(h.offset, 0), min(end, h.offset+size)
			}
			for at := first; at+size <= end; at += step {
				if values = append(values, numberAt(piece[at:], h.number)); len(values) > 4*maxTermValues {
					values = thinned(values)
				}
			}
		}
	}
	return values
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
