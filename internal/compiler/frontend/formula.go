package frontend

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// A formula computes on the host the values that a number of the kernel can take in one launch.
// It takes both sides of every choice, and runs the simple loops that the number depends on.
// The kernel checks the number itself too, so a value that is missed is a fault and no more.
type formula struct{ *term }

// A term is a constant, an input, numbers in the host's memory, an operation, a choice among its arguments,
// or a variable of a loop.
type term struct {
	op    ir.Value // what Eval needs
	input *input
	host  *hostNumbers
	args  []*term // of a loop's variable, its first value and its next
	loop  *termLoop
}

type termLoop struct {
	variables []*term
	goesOn    *term // the test
	negated   bool  // the loop goes on while the test fails
}

const (
	maxTerms      = 2048
	maxTermValues = 64
	maxIterations = 4096
)

type formulaMaker struct {
	emitter
	pointers *pointsTo
	loopOf   map[*ir.Block]*ir.Loop
	passed   map[*ir.Value][]*ir.Value // the arguments for each parameter
	stores   map[*ir.Var][]*ir.Value

	terms   map[*ir.Value]*term
	loops   map[*ir.Loop]*termLoop
	budget  *int // how many more terms may be tried
	cancels bool // it looks for differences in which what is unknown cancels out, which takes longer
}

func (p *program) newFormulaMaker(pointers *pointsTo) *formulaMaker {
	m := &formulaMaker{
		emitter: p.emitter(p.funcs[0].At(nil)), pointers: pointers,
		loopOf: map[*ir.Block]*ir.Loop{}, passed: map[*ir.Value][]*ir.Value{}, stores: map[*ir.Var][]*ir.Value{},
	}
	for _, f := range p.funcs {
		nest := f.Loops()
		for v := range f.All() {
			switch m.loopOf[v.Block] = nest.Of(v.Block); v.Op {
			case ir.Call:
				for i, arg := range v.Args {
					param := v.Aux.(*ir.Func).Param(i)
					m.passed[param] = append(m.passed[param], arg)
				}
			case ir.Store:
				for _, t := range pointers.targets(v.Args[0]) {
					m.stores[t.variable] = append(m.stores[t.variable], v)
				}
			}
		}
	}
	return m
}

// stored returns what a load from a thread's variables may find, going by the offset alone. That serves
// those that are in memory only because a closure has captured them. Since pointsTo confuses the
// bindings of a closure, it passes over the variables that a launch cannot compute.
func (m *formulaMaker) stored(load *ir.Value) (values []*ir.Value) {
	_, offset := load.Args[0].Base()
	for _, t := range m.pointers.targets(load.Args[0]) {
		var held []*ir.Value
		for _, store := range m.stores[t.variable] {
			if _, at := store.Args[0].Base(); t.in(ir.Local) && at == offset && store.Stored() == load.Type {
				held = append(held, store.Args[1])
			}
		}
		if m.computable(held...) {
			values = append(values, held...)
		}
	}
	return values
}

// computable reports whether some values have terms, and keeps none of those.
func (m *formulaMaker) computable(values ...*ir.Value) bool {
	trial := *m
	trial.terms, trial.loops = maps.Clone(m.terms), map[*ir.Loop]*termLoop{}
	return !slices.ContainsFunc(values, func(v *ir.Value) bool { _, ok := trial.term(v); return !ok })
}

// bound returns a term whose greatest value v does not pass, or nil.
func (m *formulaMaker) bound(v *ir.Value) *term {
	for _, m.cancels = range []bool{false, true} {
		m.terms, m.loops, m.budget = map[*ir.Value]*term{}, map[*ir.Loop]*termLoop{}, new(maxTerms)
		if t, ok := m.term(v); ok {
			return t
		}
	}
	if v.Op != ir.Min {
		return nil
	}
	if t := m.bound(v.Args[0]); t != nil {
		return t
	}
	return m.bound(v.Args[1])
}

func (m *formulaMaker) term(v *ir.Value) (t *term, ok bool) {
	if t = m.terms[v]; t != nil {
		return t, true // if it is not, the search that is under way will say so
	}
	if *m.budget--; *m.budget < 0 {
		return nil, false
	}
	t = &term{op: ir.Value{Op: v.Op, Type: v.Type, Int: v.Int}}
	m.terms[v] = t
	args := v.Args
	switch loop := m.loopOf[v.Block]; {
	case v.Type == ir.Ptr:
		return nil, false
	case v.Op == ir.Input, v.Op == ir.Load && v.Args[0].Root().Op == ir.Outer:
		return t, m.fromInput(t, v)
	case v.Op == ir.Load && m.numbersAt(v) != nil:
		t.host = m.numbersAt(v)
		return t, true
	case v.Op == ir.Load, v.Op == ir.Param:
		if t.op.Op, args = ir.Phi, m.passed[v]; v.Op == ir.Load {
			args = m.stored(v)
		}
		if len(args) == 0 {
			return nil, false
		}
	case v.Op == ir.Phi && loop != nil && loop.Header == v.Block:
		if len(args) != 2 || !m.inLoop(t, loop) {
			return nil, false
		}
		if loop.Contains(v.Block.Preds[0]) {
			args = []*ir.Value{args[1], args[0]}
		}
	case v.Op == ir.Sub && v.Type == ir.I64 && m.cancels:
		return t, m.difference(t, v)
	case v.Op == ir.Select:
		args = args[1:]
	case v.Op != ir.Const && v.Op != ir.Phi && !evaluable(v):
		return nil, false
	}
	for _, a := range args {
		arg, ok := m.term(a)
		if !ok {
			return nil, false
		}
		t.args, t.op.Args = append(t.args, arg), append(t.op.Args, &arg.op)
	}
	return t, v.Op != ir.Sub || !t.args[1].differsByElement(map[*term]bool{})
}

func evaluable(v *ir.Value) bool {
	if !v.Op.IsPure() {
		return false
	}
	_, ok := v.Eval(1, 1)
	return ok || v.Op == ir.Rounded
}

func (m *formulaMaker) fromInput(t *term, v *ir.Value) bool {
	if v.Op == ir.Load {
		o, offset := outerAt(v.Args[0])
		if o == nil || offset < 0 || offset >= o.layout.size {
			return false
		}
		v = m.valueInput(o, scalar{offset: offset, typ: v.Type, width: v.Width()})
	}
	t.op.Op, t.op.Int, t.input = ir.Input, v.Int%inputParts, m.inputOf(v.Int)
	t.input.measured = true
	return true
}

// inLoop makes t a variable of a loop that tests at its head or at its end whether to go on.
func (m *formulaMaker) inLoop(t *term, loop *ir.Loop) (ok bool) {
	known := m.loops[loop] != nil
	if !known {
		m.loops[loop] = new(termLoop)
	}
	t.loop = m.loops[loop]
	if t.loop.variables = append(t.loop.variables, t); known {
		return true
	}
	for _, b := range append([]*ir.Block{loop.Header}, loop.Header.Preds...) {
		if loop.Contains(b) && b.Last().Op == ir.Branch && loop.Contains(b.Succs[0]) != loop.Contains(b.Succs[1]) {
			t.loop.negated = loop.Contains(b.Succs[1])
			t.loop.goesOn, ok = m.term(b.Last().Args[0])
			return ok
		}
	}
	return false
}

// LaunchData is what a launch gives its kernel.
type LaunchData struct {
	Params []byte
	// Pieces returns the host memory of one kind, as each pointer or slice leads to it.
	Pieces func(*kernel.Memory) iter.Seq[[]byte]
}

// An evaluation has the values of terms, given those of the variables of the loops that are running.
type evaluation struct {
	LaunchData
	known map[*term][]int64
	bound map[*term][]int64
}

func (f formula) values(launch LaunchData) []int64 {
	return evaluation{launch, map[*term][]int64{}, nil}.values(f.term)
}

func (e evaluation) values(t *term) []int64 {
	if values, ok := e.bound[t]; ok {
		return values
	}
	if _, ok := e.known[t]; !ok {
		e.known[t] = nil // a cycle that is no simple loop ends here
		e.known[t] = thinned(e.compute(t))
	}
	return e.known[t]
}

// thinned keeps the least and the greatest of many values.
func thinned(values []int64) []int64 {
	slices.Sort(values)
	if values = slices.Compact(values); len(values) > maxTermValues {
		return slices.Delete(values, maxTermValues/2, len(values)-maxTermValues/2)
	}
	return values
}

func (e evaluation) compute(t *term) (values []int64) {
	switch op := t.op.Op; {
	case op == ir.Const:
		return []int64{t.op.Int}
	case op == ir.Input:
		return []int64{t.read(e.Params)}
	case t.host != nil:
		return t.host.values(e.LaunchData)
	case t.loop != nil:
		return e.iterate(t)
	case op == ir.Phi, op == ir.Select, op == ir.Rounded:
		for _, arg := range t.args {
			values = append(values, e.values(arg)...)
		}
		return values
	}
	for _, x := range e.values(t.args[0]) {
		for _, y := range e.values(t.args[len(t.args)-1]) {
			if n, ok := t.op.Eval(x, y); ok {
				values = append(values, n)
			}
		}
	}
	return values
}

// iterate returns all the values that a variable of a loop takes.
func (e evaluation) iterate(t *term) (values []int64) {
	next := func(from evaluation, arg int) evaluation {
		bound := map[*term][]int64{}
		maps.Copy(bound, e.bound)
		for _, variable := range t.loop.variables {
			bound[variable] = from.values(variable.args[arg])
		}
		return evaluation{e.LaunchData, map[*term][]int64{}, bound}
	}
	goesOn := func(truth int64) bool { return (truth != 0) != t.loop.negated }
	round := next(e, 0)
	for range maxIterations {
		values = append(values, round.bound[t]...)
		if !slices.ContainsFunc(round.values(t.loop.goesOn), goesOn) {
			break
		}
		round = next(round, 1)
	}
	return values
}

// read returns the value of an input.
func (t *term) read(params []byte) int64 {
	return numberAt(params[t.input.Offset+8*int(t.op.Int):], t.input.params()[t.op.Int])
}

// numberAt returns the number at the start of data, as a constant of the IR has it.
func numberAt(data []byte, param ir.Parameter) int64 {
	size := ir.StoredSize(param.Type, param.Width)
	var word [8]byte
	copy(word[:size], data)
	n, unused := int64(binary.LittleEndian.Uint64(word[:])), 64-8*size
	if param.Type == ir.I32 && param.Width != ir.U8 && param.Width != ir.U16 {
		return n << unused >> unused
	}
	return n
}
