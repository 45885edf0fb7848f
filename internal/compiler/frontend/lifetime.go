package frontend

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// Kernels have no heap, so each variable has one place, which the next iteration or the next call
// uses again. A pointer can outlast an iteration only in a phi at the head of the loop or in memory
// that is older than the iteration, and a call only in a result or in memory of the callers'.

// A birth is where the instances of a variable begin.
type birth struct {
	f *ir.Func
	// A loop variable is born before its loop and again in it, and hands its value on.
	first, last *ir.Value
}

// isCopy marks the Renew of memory that holds a large value, which is copied wherever it would outlive it.
const isCopy = ir.Text("copy")

type lifetimes struct {
	*pointsTo
	births map[*ir.Var]birth
	cycles map[*ir.Func]*cycles
}

// checkLifetimes refuses a pointer that may outlive its variable.
func (p *program) checkLifetimes(pointers *pointsTo) {
	l := lifetimes{pointers, map[*ir.Var]birth{}, map[*ir.Func]*cycles{}}
	for _, f := range p.funcs {
		for v := range f.All() {
			if v.Op != ir.Renew {
				continue
			}
			b, again := l.births[v.Args[0].Var()]
			if b.f, b.last = f, v; !again {
				b.first = v
			}
			if l.births[v.Args[0].Var()] = b; l.cycles[f] == nil {
				l.cycles[f] = findCycles(f)
			}
		}
	}
	if len(l.births) == 0 {
		return
	}
	for _, f := range p.funcs {
		for v := range f.All() {
			l.visit(f, v)
		}
	}
}

func (l lifetimes) visit(f *ir.Func, v *ir.Value) {
	switch {
	case v.Op == ir.Phi && v.Type == ir.Ptr && l.cycles[f] != nil:
		if loop := l.cycles[f].entered[v.Block]; loop != nil {
			l.require(l.targets(v), func(b birth) bool { return b.f != f || !loop.blocks[b.last.Block] })
		}
	case v.Op == ir.Return:
		for _, result := range v.Args {
			if result.Type == ir.Ptr && !comesFrom(ir.Param, result, map[*ir.Value]bool{}) {
				l.require(l.targets(result), func(b birth) bool { return b.f != f })
			}
		}
	case v.Op == ir.Store && v.Stored() == ir.Ptr:
		own := comesFrom(ir.Addr, v.Args[0], map[*ir.Value]bool{})
		for _, holder := range l.targets(v.Args[0]) {
			if h, ok := l.births[holder.variable]; ok {
				l.require(l.targets(v.Args[1]), func(b birth) bool { return l.mayHold(h, own, b) })
			}
		}
	}
}

// mayHold reports whether a variable is sure to outlast the holder of a pointer to it.
// own says that the holder belongs to the very call that stores the pointer.
func (l lifetimes) mayHold(holder birth, own bool, b birth) bool {
	inEntry := b.f == l.funcs[0]
	if holder.f != b.f {
		return inEntry || own // the variable is then a caller's
	}
	if !inEntry && !own && l.recursive {
		return false
	}
	loop := l.cycles[b.f].innermost[b.last.Block]
	return loop == nil || loop.blocks[holder.first.Block]
}

// comesFrom reports whether a pointer is nil or an offset from leaves of one kind, with no load between.
func comesFrom(leaf ir.Op, v *ir.Value, seen map[*ir.Value]bool) bool {
	if v = v.Root(); seen[v] || v.Op == leaf || v.Op == ir.Const {
		return true
	}
	seen[v] = true
	other := func(a *ir.Value) bool { return a.Type == ir.Ptr && !comesFrom(leaf, a, seen) }
	return (v.Op == ir.Phi || v.Op == ir.Select) && !slices.ContainsFunc(v.Args, other)
}

// require refuses the variables among the targets that do not last.
func (l lifetimes) require(targets []target, lasts func(birth) bool) {
	for i := 0; i < len(targets); i++ {
		variable := targets[i].variable
		switch b, ok := l.births[variable]; {
		case !ok || lasts(b):
		case b.last.Aux == isCopy:
			for _, t := range l.held(targets[i]) {
				if !slices.Contains(targets, t) {
					targets = append(targets, t)
				}
			}
		case l.boxes[variable] != nil && l.moveToSlots(l.boxes[variable]):
			panic(startOver{})
		case l.boxes[variable] != nil:
			refuse(b.last.Pos, "%s is too large to outlive its iteration or its call, since kernels have no heap: "+
				"declare it further out, and put a pointer to it in the interface", variable)
		default:
			refuse(b.last.Pos, "%s is still referred to after its iteration or its call has ended, "+
				"and kernels have no heap: declare it further out, or use a part of an array that is", variable)
		}
	}
}
