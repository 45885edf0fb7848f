package frontend

import (
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// An interface is a tag, which numbers its dynamic type or is 0, and the address of a box that holds
// the value and never changes. Whatever depends on the type is a typeSwitch. Most often the tag is a
// constant once variables are promoted, and then neither the switch nor the box is left.
// For the values that a kernel makes and whose boxes would be left, see slots.go.

// The scalars of an interface.
const (
	tagPart = iota
	boxPart
	firstSlot
)

// tag returns the number of a dynamic type.
func (p *program) tag(t types.Type) int64 {
	if n, ok := p.tags.At(t).(int64); ok {
		return n
	}
	p.dynamicTypes = append(p.dynamicTypes, t)
	p.tags.Set(t, int64(len(p.dynamicTypes)))
	return int64(len(p.dynamicTypes))
}

// boxOf is the Aux of the Project by which a box is taken to hold a type.
type boxOf struct{ types.Type }

// asBox returns the part of a target that may be a box with a value of type t.
func (p *program) asBox(box target, t types.Type) (_ target, holds bool) {
	var held types.Type
	switch {
	case box.nested == anyBox:
		i := slices.IndexFunc(p.foundBoxes, func(m *kernel.Memory) bool { return types.Identical(m.Type, t) })
		if i >= 0 {
			return target{nested: p.foundBoxes[i]}, true
		}
	case box.outer != nil:
		held = box.outer.place.Type
	case box.input != nil:
		held = box.input.Elem
	default:
		held = p.boxes[box.variable]
	}
	return box, held != nil && types.Identical(held, t)
}

func (e emitter) makeInterface(t types.Type, v value) value {
	t = types.Default(t)
	x := e.zero(anyType)
	x[tagPart] = e.Const(ir.I32, e.tag(t))
	switch l := e.layouts.of(t); {
	case l.size == 0:
	case e.inSlots(t):
		e.pack(x, t, v)
	default:
		x[boxPart] = e.variable("the "+typeName(t)+" in an interface", l)
		e.boxes[x[boxPart].Var()] = t
		e.store(x[boxPart], t, v)
	}
	return x
}

// unbox returns the value in an interface whose dynamic type is t.
func (e emitter) unbox(x value, t types.Type) value {
	fromBox := func() value { return e.view(e.EmitAux(ir.Project, ir.Ptr, 0, boxOf{t}, x[boxPart]), t) }
	switch {
	case e.layouts.of(t).size == 0:
		return e.zero(t)
	case e.inSlots(t):
		return e.If(e.Imm(ir.Eq, x[boxPart], 0), func() value { return e.unpack(x, t) }, fromBox)
	}
	return fromBox()
}

// A typeSwitch is code that depends on the dynamic type of the interface that is its first argument.
// It waits as a CallValue until the tag is constant, or else has a case for each type of the kernel.
type typeSwitch struct {
	results []scalar
	applies func(types.Type) bool
	each    func(site, types.Type) value
	other   func(site) value // for nil, and the types that it does not apply to
	// paired says that the second argument is an interface with the same tag.
	paired bool
}

func (s site) switchOnType(sw *typeSwitch, args ...value) value {
	s.args = args
	if tag := sw.knownTag(args); tag != nil {
		return s.typeCase(sw, tag.Int)
	}
	return s.callLater(args[0][tagPart], &pendingCall{caller: s.caller, results: sw.results, types: sw})
}

func (sw *typeSwitch) knownTag(args []value) *ir.Value {
	if args[0][tagPart].Op == ir.Const {
		return args[0][tagPart]
	}
	if sw.paired && args[1][tagPart].Op == ir.Const {
		return args[1][tagPart]
	}
	return nil
}

// typeCase emits the case for a tag that is constant. Such cases may nest, as known function values do.
func (s site) typeCase(sw *typeSwitch, tag int64) value {
	s.indirect = true
	if tag == 0 || !sw.applies(s.dynamicTypes[tag-1]) {
		return sw.other(s)
	}
	return sw.each(s, s.dynamicTypes[tag-1])
}

// typeCases returns the cases for the types that a pending switch has not covered yet.
func (p *program) typeCases(call *pendingCall) (cases []callCase) {
	for _, t := range p.dynamicTypes {
		if tag := p.tag(t); !slices.Contains(call.tried, tag) && call.types.applies(t) {
			cases = append(cases, callCase{tag, func(s site) value { return call.types.each(s, t) }})
		}
	}
	return cases
}

func anyOne(types.Type) bool { return true }

// missingMethod returns the name of a method of iface that t lacks, or "".
func (p *program) missingMethod(t, iface types.Type) string {
	var host kernel.Host
	if p.request.Call != nil {
		host = p.request.Call.Host
	}
	p.usesMethodSets = true
	return kernel.MissingMethod(host, t, iface.Underlying().(*types.Interface))
}

func (p *program) implementers(iface types.Type) func(types.Type) bool {
	return func(t types.Type) bool { return p.missingMethod(t, iface) == "" }
}

// maxCopiedCases is how many types a recursive method can have before its calls share one switch.
// With a switch in each method, the code grows as the square of their number.
const maxCopiedCases = 12

// invoke calls a method of an interface.
func (s site) invoke(call *ssa.CallCommon, receiver value) value {
	iface, results := call.Value.Type(), s.layouts.of(call.Signature().Results())
	args := slices.Concat([]value{receiver}, s.args)
	sw := &typeSwitch{
		results: results.scalars,
		applies: s.implementers(iface),
		each: func(s site, t types.Type) value {
			s.args = slices.Concat([]value{s.unbox(s.args[0], t)}, s.args[1:])
			return s.callMethod(t, call.Method)
		},
		other: func(s site) value {
			s.check(s.Bool(false), kernel.FaultSite{Kind: kernel.NilPointer})
			return s.zeros(results.scalars)
		},
	}
	if slices.ContainsFunc(results.fields, func(r field) bool { return r.large }) || !s.sharesSwitch(call.Method, sw) {
		return s.switchOnType(sw, args...)
	}
	s.check(s.Imm(ir.Ne, receiver[tagPart], 0), kernel.FaultSite{Kind: kernel.NilPointer})
	return s.helper("call "+call.Method.Name()+" of", iface, slices.Concat(args...), func(s site, params value) value {
		own := make([]value, len(args))
		for i, arg := range args {
			own[i], params = params[:len(arg):len(arg)], params[len(arg):]
		}
		return s.switchOnType(sw, own...)
	}, results.scalars...)
}

// sharesSwitch reports whether a method of many types is called within a method of that name.
func (s site) sharesSwitch(method *types.Func, sw *typeSwitch) bool {
	if s.sharedSwitches[method] {
		return true
	}
	for f := s.caller; f != nil; f = f.caller {
		if f.fn.Signature.Recv() == nil || f.fn.Object() == nil || f.fn.Object().Id() != method.Id() {
			continue
		}
		if len(s.typeCases(&pendingCall{types: sw})) > maxCopiedCases {
			s.sharedSwitches[method] = true
			panic(startOver{})
		}
		break
	}
	return false
}

func (s site) callMethod(t types.Type, method *types.Func) value {
	selection := types.NewMethodSet(t).Lookup(method.Pkg(), method.Name())
	if selection == nil || method.Name() == "Unwrap" && unwrapsTo[kernel.RuntimeName(t)] != "" {
		return s.callCompiledMethod(t, method.Name())
	}
	s.fn = s.request.Func.Prog.MethodValue(selection)
	return s.call()
}

func (f *frame) typeAssert(v *ssa.TypeAssert) value {
	s, x, want := f.site(), f.value(v.X), v.AssertedType
	ok := s.hasType(x, v.X.Type(), want)
	get := func() value { return s.asserted(x, want) }
	if v.CommaOk {
		return append(slices.Clone(s.If(ok, get, func() value { return s.zero(want) })), ok)
	}
	s.If(ok, func() value { return nil }, func() value { return s.failAssertion(x, v) })
	return get()
}

// asserted returns x.(want), given that x has that type.
func (e emitter) asserted(x value, want types.Type) value {
	if types.IsInterface(want) {
		return x
	}
	return e.unbox(x, want)
}

func (s site) hasType(x value, static, want types.Type) *ir.Value {
	switch iface, ok := want.Underlying().(*types.Interface); {
	case !ok && s.tags.At(want) != nil:
		return s.Imm(ir.Eq, x[tagPart], s.tag(want))
	case !ok:
		// The type gets a tag, and so its cases, only if something makes it.
		return s.test(x, func(t types.Type) bool { return types.Identical(t, want) })
	case types.Implements(static, iface):
		return s.Imm(ir.Ne, x[tagPart], 0)
	}
	return s.test(x, s.implementers(want))
}

// test returns whether x holds a type with some property.
func (s site) test(x value, property func(types.Type) bool) *ir.Value {
	answer := func(truth bool) value { return value{s.Bool(truth)} }
	return s.switchOnType(&typeSwitch{
		results: []scalar{{typ: ir.Bool}},
		applies: property,
		each:    func(site, types.Type) value { return answer(true) },
		other:   func(site) value { return answer(false) },
	}, x[:boxPart])[0]
}

func (s site) failAssertion(x value, v *ssa.TypeAssert) value {
	static, want := kernel.RuntimeName(v.X.Type()), kernel.RuntimeName(v.AssertedType)
	toInterface := types.IsInterface(v.AssertedType)
	fail := func(s site, format string, args ...any) value {
		s.panicUnless(s.Bool(false), "interface conversion: "+fmt.Sprintf(format, args...))
		return nil
	}
	return s.switchOnType(&typeSwitch{
		applies: anyOne,
		each: func(s site, t types.Type) value {
			if toInterface {
				return fail(s, "%s is not %s: missing method %s", kernel.RuntimeName(t),
					want, s.missingMethod(t, v.AssertedType))
			}
			return fail(s, "%s is %s, not %s", static, kernel.RuntimeName(t), want)
		},
		other: func(s site) value {
			if toInterface {
				return fail(s, "interface is nil, not %s", want)
			}
			return fail(s, "%s is nil, not %s", static, want)
		},
	}, x[:boxPart])
}
