package gpurt

import (
	"errors"
	"fmt"
	"go/types"

	"github.com/gpurepl/gpurepl/internal/gpurt/bulk"
	"github.com/gpurepl/gpurepl/internal/gpurt/geometry"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
)

// The helpers work on data that is a []T or an *Array. Their other operands and
// their results are short slices of the same type.

type helperKey struct {
	op    bulk.Op
	loops bulk.Loops
}

// A subject is the data of a helper.
type subject struct {
	op    string
	elem  *element
	span  value.Span // of a slice; for an array, only its length
	array *Array
	loops bulk.Loops
}

func (rt *Runtime) subject(op string, data any) subject {
	s := subject{op: op}
	if a, ok := data.(*Array); ok {
		a.open(op)
		s.array, s.elem, s.span.Len = a, a.elem, a.n
	} else {
		s.elem, s.span = rt.mustSlice(op, data)
	}
	var err error
	if s.loops, err = bulk.For(s.elem.typ); err != nil {
		rt.fail(op, err)
	}
	return s
}

// helper returns a kernel of ours. Its source is asked for once a key.
func (rt *Runtime) helper(op string, key any, name string, source func() string) *Kernel {
	k, ok := rt.helpers.Load(key)
	if !ok {
		p, err := rt.loadSource("gpu."+op, source(), name)
		if err != nil {
			rt.fail(op, err)
		}
		p.builtIn = true
		k, _ = rt.helpers.LoadOrStore(key, &Kernel{rt: rt, source: p})
	}
	return k.(*Kernel)
}

// launch runs the helper's kernel on an array, with that many threads.
func (s *subject) launch(threads int, args ...any) {
	rt := s.array.mem.ctx.rt
	k := rt.helper(s.op, helperKey{bulk.Op(s.op), s.loops}, s.op, s.loops.Source)
	rt.launchKernel(s.op, k, &Config{Request: geometry.Linear(threads)}, append([]any{s.array}, args...))
}

// threads returns how many threads share an array.
func (s *subject) threads(onGPU int) int {
	return min(s.span.Len, s.array.mem.ctx.dev.kind.helperThreads(onGPU))
}

// Generate runs the helper Sequence or Random.
func (rt *Runtime) Generate(op string, data any, seed uint64, operands any) {
	s := rt.subject(op, data)
	_, span := rt.mustSlice(op, operands)
	args, err := s.loops.Args(bulk.Op(op), seed, span)
	if err != nil {
		rt.fail(op, err)
	}
	if s.array == nil {
		s.loops.Generate(bulk.Op(op), s.span, args)
	} else {
		s.launch(s.threads(1<<20), args...)
	}
}

// Reduce runs the helper Sum, Min or Max, into a slice of one.
func (rt *Runtime) Reduce(op string, data, result any) {
	s := rt.subject(op, data)
	_, out := rt.mustSlice(op, result)
	switch {
	case s.span.Len == 0 && bulk.Op(op) != bulk.Sum:
		rt.fail(op, errors.New("there are no elements"))
	case s.array == nil || s.span.Len == 0:
		s.loops.Reduce(bulk.Op(op), s.span, out)
	default:
		s.reduceOnDevice(out)
	}
}

// reduceOnDevice takes one launch: each block leaves a number in a mailbox, and the host combines them.
func (s *subject) reduceOnDevice(out value.Span) {
	const eachThread = 8 // elements, at least
	word := &element{types.Typ[types.Uint64], 8}
	most := s.array.mem.ctx.dev.kind.helperThreads(mailboxBytes / word.size * geometry.UsualBlock)
	blocks := max(min(s.span.Len/eachThread, most)/geometry.UsualBlock, 1)
	t := s.array.mem.ctx.rt.Begin(s.op, []*Array{s.array})
	defer t.End()
	answer := t.newAnswer(word, blocks)
	s.launch(blocks*geometry.UsualBlock, answer)
	partials, combine := s.loops.Partials(bulk.Op(s.op), blocks, out)
	t.read(answer, partials.Bytes(word.size), 0)
	combine()
}

// Compare describes how the data differs from a slice.
func (rt *Runtime) Compare(data, want any, tolerance float64) error {
	const op = "Compare"
	s := rt.subject(op, data)
	_, wanted := rt.mustSlice(op, want)
	if s.span.Len != wanted.Len {
		return fmt.Errorf("got %s, want %d", words.Count(s.span.Len, "element", "elements"), wanted.Len)
	}
	if s.array != nil {
		s.span = s.array.fetch(op)
	}
	return s.loops.Compare(s.span, wanted, tolerance)
}

// Fill sets every element of a slice to that of a slice of one.
func (rt *Runtime) Fill(s, one any) {
	elem, span := rt.mustSlice("Fill", s)
	_, first := rt.mustSlice("Fill", one)
	mem := span.Bytes(elem.size)
	for done := copy(mem, first.Bytes(elem.size)); done < len(mem); {
		done += copy(mem[done:], mem[:done])
	}
}
