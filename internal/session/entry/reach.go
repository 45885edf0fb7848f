package entry

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/gpurepl/gpurepl/stdlib"
)

// This file finds out whether code can still run that names a definition which has been replaced.
// In doubt the answer is yes.

// A mention is a use of a variable or a function.
type mention struct {
	ref
	in *version
}

// noteMentions records what a step has used, even one that failed: it may have stored a function first.
func (s *Scope) noteMentions(step *Step) {
	for _, v := range step.versions {
		for _, r := range v.refs {
			switch r.object.(type) {
			case *types.Var, *types.Func:
				s.mentions[r.object] = append(s.mentions[r.object], mention{r, v})
			}
		}
	}
}

// supersede marks the functions that a step has redefined.
func (s *Scope) supersede(step *Step) {
	for _, pair := range step.Redefined {
		old := pair.Old.Object()
		if next, ok := s.successors[old]; ok {
			old = next // a method, whose type goes on listing the first definition
		}
		s.successors[pair.Old.Object()] = pair.New.Object()
		for _, m := range s.mentions[old] {
			m.in.superseded = m.in.superseded || m.defining
		}
	}
	for _, pair := range step.Redefined {
		if old := pair.Old.Object(); receiverOf(old) == nil && s.reachable(old, false, map[types.Object]bool{}) {
			step.followed = append(step.followed, old)
		}
	}
}

// Latest returns the definition that a call of fn should reach.
func (s *Scope) Latest(fn *ssa.Function) *ssa.Function {
	obj := fn.Object()
	for s.successors[obj] != nil {
		obj = s.successors[obj]
	}
	return s.program.SSA.FuncValue(obj.(*types.Func))
}

// reachable reports whether code that names obj can still run. If goroutines are running, they may
// be inside any earlier definition of a function.
func (s *Scope) reachable(obj types.Object, goroutines bool, seen map[types.Object]bool) bool {
	if s.objectOf(obj.Name()) == obj || receiverOf(obj) != nil {
		return true
	} else if seen[obj] {
		return false
	}
	seen[obj] = true
	return slices.ContainsFunc(s.mentions[obj], func(m mention) bool {
		switch {
		case m.kept:
			return true
		case m.defining || m.in.kind != funcPiece || len(m.in.defines) == 0:
			return false
		case goroutines && m.inLiteral:
			return true
		}
		return !m.in.superseded && s.reachable(m.in.defines[0], goroutines, seen)
	})
}

// A Dropped variable has been replaced, and no code will name it again.
type Dropped struct {
	Variable *ssa.Global
	Users    []*ssa.Function
}

// Drop returns the variables that have become unreachable since it was last called.
func (s *Scope) Drop(goroutinesRunning bool) (list []Dropped) {
	s.replaced = slices.DeleteFunc(s.replaced, func(v *types.Var) bool {
		if s.reachable(v, goroutinesRunning, map[types.Object]bool{}) {
			return slices.ContainsFunc(s.mentions[v], func(m mention) bool { return m.kept }) // for good
		}
		d := Dropped{Variable: s.global(v)}
		for _, m := range s.mentions[v] {
			d.Users = append(d.Users, m.in.code...)
		}
		if !s.adopted[v] {
			list = append(list, d)
		}
		return true
	})
	return list
}

// mayBeKept reports whether the function value that expr gives may be called after the code around
// it has returned. Around holds the nodes that contain expr, the outermost first.
func mayBeKept(info *types.Info, expr ast.Node, around []ast.Node) bool {
	for n := len(around); n > 1; expr, n = around[n-1], n-1 {
		switch parent := around[n-1].(type) {
		case *ast.ParenExpr, *ast.IndexExpr, *ast.IndexListExpr: // an instance
		case *ast.CallExpr:
			_, detached := around[n-2].(*ast.GoStmt)
			return detached || parent.Fun != expr && !onlyCalls(info, parent, expr)
		default:
			return true
		}
	}
	return true
}

// borrowers are the packages whose functions are done with a function parameter when they return.
var borrowers = []string{stdlib.GPU, stdlib.GPU + "/algo", "sort", "slices", "strings"}

// onlyCalls reports whether call is known not to store its argument arg.
func onlyCalls(info *types.Info, call *ast.CallExpr, arg ast.Node) bool {
	callee := typeutil.StaticCallee(info, call)
	if callee == nil || callee.Pkg() == nil || !slices.Contains(borrowers, callee.Pkg().Path()) {
		return false
	}
	sig := callee.Origin().Signature()
	i := slices.IndexFunc(call.Args, func(e ast.Expr) bool { return e == arg })
	if slices.ContainsFunc(slices.Collect(sig.Results().Variables()), isFunction) {
		return false // an iterator
	}
	return callee.Name() == "Launch" || i < sig.Params().Len() && isFunction(sig.Params().At(i))
}

func isFunction(v *types.Var) bool {
	_, ok := v.Type().Underlying().(*types.Signature)
	return ok
}
