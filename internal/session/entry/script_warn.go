package entry

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/system/lazy"
)

// warnings lists what a program cannot express. Each may have changed what the script does.
func (n *naming) warnings() (list []string) {
	var asserted []string
	showsTypes := false
	for v := range n.needed {
		asserted = append(asserted, v.asserts...)
		showsTypes = showsTypes || typeRevealer().MatchString(v.text)
	}
	for _, g := range n.late {
		if g.wouldBeSeenEarly(asserted) {
			list = append(list, fmt.Sprintf("%s has its method %s from the start, but the session used it without",
				receiverOf(g.method).Name(), g.method.Name()))
		}
	}
	for _, obj := range n.order {
		if _, isType := obj.(*types.TypeName); isType && showsTypes && n.names[obj] != obj.Name() {
			list = append(list, fmt.Sprintf("the %s of %s is named %s, which shows where types or fields are printed",
				obj.Name(), n.program.Fset.Position(obj.Pos()).Filename, n.names[obj]))
		}
	}
	if v := n.lostEffects(); v != nil {
		line, _, _ := strings.Cut(strings.TrimSpace(v.text), "\n")
		list = append(list, "it leaves out what a statement did before it failed: "+line)
	}
	return list
}

// lostEffects returns the first statement that failed, if it could have changed what a later one used.
func (n *naming) lostEffects() *version {
	var first *version
	for _, step := range n.steps {
		for _, v := range step.versions {
			switch {
			case !v.runs() || !v.usesState():
			case step.failed && first == nil:
				first = v
			case !step.failed && first != nil:
				return first
			}
		}
	}
	return nil
}

// usesState reports whether v names a variable or a function that was there before it.
func (v *version) usesState() bool {
	return slices.ContainsFunc(v.refs, func(r ref) bool {
		_, isVariable := r.object.(*types.Var)
		_, isFunction := r.object.(*types.Func)
		return (isVariable || isFunction) && !slices.Contains(v.defines, r.object)
	})
}

// typeRevealer matches code that may print the name of a type or of an embedded field.
var typeRevealer = lazy.Regexp(`%[-+# 0-9.\[\]]*T|%[+#]v|\b(reflect|json|xml|gob|template)\.`)

// probed matches the methods that the standard library looks for in any value.
var probed = lazy.Regexp(`^((Go|Write)?String|Format|Error|Unwrap|Is|As|Scan|LogValue|WriteTo|ReadFrom)$` +
	`|^(Marshal|Unmarshal|Gob)`)

// wouldBeSeenEarly reports whether code that ran before g could notice it through an interface.
func (g gain) wouldBeSeenEarly(asserted []string) bool {
	own, switched := g.overrides()
	// The switch serves every selector that went through the method's type.
	served := func(p promotion) bool { return switched && p.passes(own.receiver) }
	if slices.ContainsFunc(g.hides, func(p promotion) bool { return p.outdated() && !served(p) }) {
		return true
	}
	_, ofPointer := types.Unalias(g.method.Signature().Recv().Type()).(*types.Pointer)
	if switched && own.ofValue != ofPointer {
		return false // the method sets are as they were
	}
	return slices.Contains(asserted, g.method.Name()) || probed().MatchString(g.method.Name())
}

// passes reports whether the selector starts at or goes through a value of type t.
func (p promotion) passes(t types.Type) bool {
	isT := func(other types.Type) bool { return behindPointer(other) == behindPointer(t) }
	return isT(p.receiver) || slices.ContainsFunc(p.path(), func(field *types.Var) bool { return isT(field.Type()) })
}
