package frontend

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// A pendingCall is the Aux of a CallValue: code that waits to learn which function a closure has,
// or which type an interface. The first argument is that closure or the interface's tag.
type pendingCall struct {
	caller  *frame
	pos     *ir.Pos
	sizes   []int // of the Go values that the other arguments make up
	results []scalar

	signature *types.Signature // for a closure
	types     *typeSwitch      // for an interface
	tried     []int64          // the numbers or tags that a switch has already covered
}

func (c *pendingCall) String() string {
	if c.types != nil {
		return "by type"
	}
	return c.signature.String()
}

// A callCase is what a pending call does for one function or type.
type callCase struct {
	number int64
	emit   func(site) value
}

func (s site) callLater(key *ir.Value, call *pendingCall) value {
	call.pos, call.sizes = s.Pos, nil
	for _, arg := range s.args {
		call.sizes = append(call.sizes, len(arg))
	}
	return s.emitCall(ir.CallValue, call, call.results, append(value{key}, slices.Concat(s.args...)...))
}

// A resolver returns what emits the replacement of a pending call, or nil to leave it.
type resolver func(key *ir.Value, args []value, call *pendingCall) func(site) value

// replaceCalls offers each CallValue of f to a resolver.
func (p *program) replaceCalls(f *ir.Func, resolve resolver) (changed bool) {
	var calls []*ir.Value
	results := map[*ir.Value][]*ir.Value{}
	for v := range f.All() {
		if v.Op == ir.CallValue {
			calls = append(calls, v)
		} else if v.Op == ir.Result && v.Args[0].Op == ir.CallValue {
			results[v.Args[0]] = append(results[v.Args[0]], v)
		}
	}
	for _, call := range slices.Backward(calls) {
		pending := call.Aux.(*pendingCall)
		s := site{emitter: p.emitter(f.At(call.Block)), caller: pending.caller}
		s.Pos = call.Pos
		args := call.Args[1:]
		for _, n := range pending.sizes {
			s.args, args = append(s.args, args[:n:n]), args[n:]
		}
		emit := resolve(call.Args[0], s.args, pending)
		if emit == nil {
			continue
		}
		before, rest := f.NumValues(), f.SplitAt(call)
		v := emit(s)
		s.Jump(rest)
		for _, r := range results[call] {
			r.Replace(v[r.Int])
		}
		p.growCallers(pending.caller, f.NumValues()-before)
		changed = true
	}
	f.ResolveCopies()
	return changed
}

// growCallers charges what is inlined late to the calls around it. All that become too large are
// outlined at once, or a tree of closures would start over for each of its levels.
func (p *program) growCallers(f *frame, by int) {
	again := false
	for ; f != nil; f = f.caller {
		again = p.grow(f, by) || again
	}
	if again {
		panic(startOver{})
	}
}

// inlineKnownCalls handles the function values and the types that have become known.
func (p *program) inlineKnownCalls(f *ir.Func) bool {
	return p.replaceCalls(f, func(key *ir.Value, args []value, call *pendingCall) func(site) value {
		if fn := p.closureIn(key.Aux); fn != nil {
			return func(s site) value { return s.callClosure(key, fn) }
		}
		if call.types == nil || call.types.knownTag(args) == nil {
			return nil
		}
		return func(s site) value { return s.typeCase(call.types, call.types.knownTag(args).Int) }
	})
}

// switchOnCalls tests the others against each function or type that they may have. The call stays in
// the default case, since inlining those cases may bring more to light.
func (p *program) switchOnCalls(f *ir.Func) bool {
	var pointers *pointsTo
	return p.replaceCalls(f, func(key *ir.Value, _ []value, call *pendingCall) func(site) value {
		var cases []callCase
		if call.types != nil {
			cases = p.typeCases(call)
		} else {
			if pointers == nil {
				pointers = p.analyzePointers()
			}
			cases = p.functionCases(key, call, pointers)
		}
		if len(cases) == 0 {
			return nil
		}
		return func(s site) value { return s.switchOn(key, *call, cases) }
	})
}

func (s site) switchOn(key *ir.Value, rest pendingCall, cases []callCase) value {
	number := key
	if rest.types == nil {
		s.checkPointer(key)
		number = s.loadScalar(key, functionNumber)
	}
	rest.tried = slices.Clone(rest.tried)
	var try func() value
	try = func() value {
		if len(cases) == 0 {
			return s.callLater(key, &rest)
		}
		next := cases[0]
		cases, rest.tried = cases[1:], append(rest.tried, next.number)
		return s.If(s.Imm(ir.Eq, number, next.number), func() value { return next.emit(s) }, try)
	}
	return try()
}

// endRemainingCalls handles the calls that no function or type is left for.
func (p *program) endRemainingCalls(f *ir.Func) bool {
	return p.replaceCalls(f, func(key *ir.Value, _ []value, call *pendingCall) func(site) value {
		if key.Op == ir.Refused {
			refuse(cmp.Or(call.pos, p.start), "%s", string(key.Aux.(ir.Text)))
		}
		if call.types != nil {
			return call.types.other
		}
		return func(s site) value {
			s.checkPointer(key) // a use of it, in case it is refused
			s.check(s.Bool(false), kernel.FaultSite{Kind: kernel.NilPointer})
			return s.zeros(call.results)
		}
	})
}
