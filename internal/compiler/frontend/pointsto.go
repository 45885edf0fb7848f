package frontend

import (
	"fmt"
	"go/types"
	"iter"
	"math/big"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// A target is memory that a pointer may point into. At most one field is set; with none, it is
// whatever lies behind pointers from inline or external code.
type target struct {
	variable *ir.Var
	outer    *object
	input    *input
	nested   *kernel.Memory // all host memory of one element type that is reached at run time
}

func (t target) in(space ir.Space) bool { return t.variable != nil && t.variable.Space == space }

// memory describes a target that is a copy of the host's. It is nil for the others.
func (t target) memory() *kernel.Memory {
	if t.input != nil {
		return t.input.Memory
	}
	return t.nested
}

func (t target) onHost() bool { return t.input != nil || t.nested != nil }

// A pointsTo knows the targets of each pointer of a program. It tells the contents of a variable
// apart by their types, but neither by field nor by moment.
type pointsTo struct {
	*program
	all      []target
	numbers  map[target]int
	sets     map[*ir.Value]*big.Int
	contents [][]content // by target
	returned map[*ir.Func]*big.Int
	changed  bool
	scratch  big.Int
}

// A content is the pointers of one type that are stored in a target.
type content struct {
	of  fmt.Stringer // see scalar
	set *big.Int
}

func (p *program) analyzePointers() *pointsTo {
	a := &pointsTo{
		program: p, numbers: map[target]int{}, sets: map[*ir.Value]*big.Int{}, returned: map[*ir.Func]*big.Int{},
	}
	for _, f := range p.funcs {
		a.returned[f] = new(big.Int)
	}
	for i, param := range p.funcs[0].Params {
		if param.Type == ir.Ptr {
			a.include(target{}, a.of(p.funcs[0].Param(i)))
		}
	}
	for a.changed = true; a.changed; {
		a.changed = false
		for _, f := range p.funcs {
			for v := range f.All() {
				a.visit(f, v)
			}
		}
	}
	return a
}

func (a *pointsTo) visit(f *ir.Func, v *ir.Value) {
	switch box, unboxes := v.Aux.(boxOf); {
	case v.Op == ir.Store && v.Stored() == ir.Ptr:
		for n := range members(a.of(v.Args[0])) {
			a.flow(a.of(v.Args[1]), a.stored(n, v.Aux))
		}
	case v.Op == ir.Return:
		a.flowArgs(v, func(int) *big.Int { return a.returned[f] })
	case v.Op == ir.Call:
		a.flowArgs(v, func(i int) *big.Int { return a.of(v.Aux.(*ir.Func).Param(i)) })
	case v.Type != ir.Ptr:
	case v.Op == ir.Load:
		a.load(v)
	case unboxes:
		for _, t := range a.targets(v.Args[0]) {
			if t, holds := a.asBox(t, box.Type); holds {
				a.include(t, a.of(v))
			}
		}
	case v.Op != ir.Result:
		a.flowArgs(v, func(int) *big.Int { return a.of(v) })
	default:
		if callee, _ := v.Args[0].Aux.(*ir.Func); a.returned[callee] != nil {
			a.flow(a.returned[callee], a.of(v))
		} else if v.Args[0].Op != ir.CallValue {
			a.include(target{}, a.of(v))
		}
	}
}

func (a *pointsTo) load(v *ir.Value) {
	for n := range members(a.of(v.Args[0])) {
		if from := a.all[n]; !from.onHost() {
			a.flow(a.stored(n, v.Aux), a.of(v))
		} else if to := a.behind(from, v.Aux); to != nil {
			a.include(target{nested: to}, a.of(v))
		}
	}
}

// stored returns the pointers of one type in a target.
func (a *pointsTo) stored(n int, of fmt.Stringer) *big.Int {
	for _, c := range a.contents[n] {
		if sameWords(c.of, of) {
			return c.set
		}
	}
	a.contents[n] = append(a.contents[n], content{of, new(big.Int)})
	return a.stored(n, of)
}

// sameWords reports whether a conversion of pointers can make the same word have both of these types.
func sameWords(x, y fmt.Stringer) bool {
	t, _ := x.(types.Type)
	u, _ := y.(types.Type)
	if p, ok := t.(*types.Pointer); ok {
		q, ok := u.(*types.Pointer)
		return ok && types.IdenticalIgnoreTags(p.Elem().Underlying(), q.Elem().Underlying())
	}
	return x == y || t != nil && u != nil && types.IdenticalIgnoreTags(t, u)
}

func (a *pointsTo) flowArgs(v *ir.Value, to func(i int) *big.Int) {
	for i, arg := range v.Args {
		if arg.Type == ir.Ptr {
			a.flow(a.of(arg), to(i))
		}
	}
}

func (a *pointsTo) flow(from, to *big.Int) {
	if a.scratch.AndNot(from, to).Sign() != 0 {
		to.Or(to, from)
		a.changed = true
	}
}

func (a *pointsTo) include(t target, set *big.Int) {
	n, ok := a.numbers[t]
	if !ok {
		n = len(a.all)
		a.numbers[t] = n
		a.all, a.contents = append(a.all, t), append(a.contents, nil)
	}
	if set.Bit(n) == 0 {
		set.SetBit(set, n, 1)
		a.changed = true
	}
}

func (a *pointsTo) of(v *ir.Value) *big.Int {
	set := a.sets[v]
	if set != nil {
		return set
	}
	set = new(big.Int)
	a.sets[v] = set
	switch v.Op {
	case ir.Addr:
		a.include(target{variable: v.Var()}, set)
	case ir.Input:
		a.include(target{input: a.inputOf(v.Int)}, set)
	case ir.Outer:
		a.include(target{outer: v.Aux.(*object)}, set)
	}
	return set
}

func members(set *big.Int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for n := int(set.TrailingZeroBits()); n < set.BitLen(); n++ {
			if set.Bit(n) == 1 && !yield(n) {
				return
			}
		}
	}
}

func (a *pointsTo) list(set *big.Int) (targets []target) {
	for n := range members(set) {
		targets = append(targets, a.all[n])
	}
	return targets
}

// targets returns what v may point into.
func (a *pointsTo) targets(v *ir.Value) []target { return a.list(a.of(v)) }

// held returns what the pointers in a target may point into.
func (a *pointsTo) held(t target) (targets []target) {
	for _, c := range a.contents[a.numbers[t]] {
		targets = append(targets, a.list(c.set)...)
	}
	return targets
}
