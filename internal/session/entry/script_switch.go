package entry

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// Go has one definition of a method, and a function value never changes. Where a session has run
// with several, its script switches between them:
//
//	var Box_Area_now func(Box) int
//	func (r Box) Area() int { return Box_Area_now(r) }
//	func (b Box) Area_1() int { ... }
//	func (b Box) Area_2() int { ... }
//
//	func main() { Box_Area_now = Box.Area_1; ...; Box_Area_now = Box.Area_2; ... }

// A chain holds the definitions of a method, or of a function that was redefined while a value held it.
type chain struct {
	definitions []types.Object
	anchor      types.Object // the chain is needed if this is: the method's type, or the first function
	promoted    *promotion   // what the method's name selected before the first definition

	front, variable string // the names that callers use, and that holds the definition
}

func (c *choice) extendChains(step *Step) {
	extend := func(ch *chain, obj types.Object) {
		ch.definitions, c.chainOf[obj] = append(ch.definitions, obj), ch
		if !slices.Contains(c.waiting, ch) {
			c.waiting = append(c.waiting, ch)
		}
	}
	begin := func(obj, anchor types.Object) {
		c.chains = append(c.chains, &chain{anchor: anchor})
		extend(c.chains[len(c.chains)-1], obj)
	}
	for _, old := range step.followed {
		if c.chainOf[old] == nil && c.declared[old] != nil {
			begin(old, old)
		}
	}
	for _, pair := range step.Redefined {
		if ch := c.chainOf[pair.Old.Object()]; ch != nil {
			extend(ch, pair.New.Object())
		}
	}
	for _, v := range step.versions {
		if obj := firstOf(v.defines); receiverOf(obj) != nil && c.chainOf[obj] == nil {
			begin(obj, receiverOf(obj))
		}
	}
}

// settleSwitches keeps the chains of which the script needs more than one definition.
func (c *choice) settleSwitches() {
	for _, g := range c.late {
		if p, ok := g.overrides(); ok {
			c.chainOf[g.method].promoted = &p
		}
	}
	clear(c.chainOf)
	unused := func(obj types.Object) bool { return !c.needed[c.declared[obj]] }
	c.chains = slices.DeleteFunc(c.chains, func(ch *chain) bool {
		ch.definitions = slices.DeleteFunc(ch.definitions, unused)
		return len(ch.definitions) < 2 && ch.promoted == nil
	})
	for _, ch := range c.chains {
		for _, obj := range ch.definitions {
			c.chainOf[obj] = ch
		}
	}
}

// overrides returns the promoted method of its own type that g takes the place of.
func (g gain) overrides() (promotion, bool) {
	for _, p := range g.hides {
		old, ok := p.object.(*types.Func)
		own := behindPointer(p.receiver) == receiverOf(g.method).Type()
		if ok && own && types.Identical(old.Type(), g.method.Type()) {
			return p, true
		}
	}
	return promotion{}, false
}

// writeTurn makes a definition the one that its callers reach.
func (w *scriptWriter) writeTurn(v *version) {
	obj := firstOf(v.defines)
	ch := w.chainOf[obj]
	if ch == nil {
		return
	}
	value := w.names[obj]
	if recv := obj.(*types.Func).Signature().Recv(); recv != nil {
		value = "(" + w.spell(recv.Type()) + ")." + value
	}
	w.run("%s = %s", ch.variable, value)
}

func (w *scriptWriter) writeSwitches() {
	for _, ch := range w.chains {
		f := w.forward(ch.definitions[0].(*types.Func).Signature())
		receiver, params, args := "", f.params, f.args
		if f.receiver != "" {
			receiver = "(" + f.receiver + ") "
			params, args = slices.Concat([]string{f.receiver}, params), slices.Concat([]string{f.self}, args)
		}
		w.declare("// At the prompt %s had several definitions. This is the one that holds.", ch.front)
		fmt.Fprintf(&w.declarations, "var %s func%s\n", ch.variable, f.signature(params))
		w.declare("func %s%s%s %s", receiver, ch.front, f.signature(f.params), f.body(ch.variable, args))
		if ch.promoted != nil {
			first := "func" + f.signature(params) + f.body(f.self+"."+w.path(*ch.promoted)+ch.front, f.args)
			w.run("%s = %s", ch.variable, first)
		}
	}
}

// A forwarder has the parts of a function that only calls another.
type forwarder struct {
	receiver, self        string // its declaration, and its name
	params, args, results []string
}

func (w *scriptWriter) forward(sig *types.Signature) (f forwarder) {
	if recv := sig.Recv(); recv != nil {
		f.self = "r"
		f.receiver = f.self + " " + w.spell(recv.Type())
	}
	for i := range sig.Params().Len() {
		name, t, dots := fmt.Sprint("a", i+1), sig.Params().At(i).Type(), ""
		if sig.Variadic() && i == sig.Params().Len()-1 {
			t, dots = t.(*types.Slice).Elem(), "..."
		}
		f.params, f.args = append(f.params, name+" "+dots+w.spell(t)), append(f.args, name+dots)
	}
	for result := range sig.Results().Variables() {
		f.results = append(f.results, w.spell(result.Type()))
	}
	return f
}

func (f forwarder) signature(params []string) string {
	return "(" + strings.Join(params, ", ") + ") (" + strings.Join(f.results, ", ") + ")"
}

func (f forwarder) body(callee string, args []string) string {
	if len(f.results) > 0 {
		callee = "return " + callee
	}
	return "{ " + callee + "(" + strings.Join(args, ", ") + ") }"
}
