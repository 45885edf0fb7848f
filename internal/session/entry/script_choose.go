package entry

import (
	"go/types"
	"maps"
	"slices"
)

// A choice holds the versions that a script needs: all that ran, the current declarations, and what
// these refer to. It goes through the session in order, since a statement needs the methods that
// its types had at the time.
type choice struct {
	*Scope
	declared map[types.Object]*version
	needed   map[*version]bool
	order    []types.Object        // the needed objects, but for methods
	shared   map[types.Object]bool // used by a declaration, so it cannot be local to main
	late     []gain                // the methods that a type gained after code had used it
	chains   []*chain
	chainOf  map[types.Object]*chain
	waiting  []*chain // those whose latest definitions are not needed yet
}

func (s *Scope) choose() *choice {
	c := &choice{
		Scope:    s,
		declared: map[types.Object]*version{},
		needed:   map[*version]bool{},
		shared:   map[types.Object]bool{},
		chainOf:  map[types.Object]*chain{},
	}
	for _, step := range s.steps {
		if !step.failed {
			c.take(step)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.bindings)) {
		if b := s.bindings[name]; !b.automatic && receiverOf(b.object) == nil {
			c.needObject(b.object)
		}
	}
	c.needLatest()
	c.settleSwitches()
	return c
}

func (c *choice) take(step *Step) {
	for _, g := range step.gains {
		if c.needed[c.declared[receiverOf(g.method)]] {
			c.late = append(c.late, g)
		}
	}
	for _, v := range step.versions {
		for _, obj := range v.defines {
			c.declared[obj] = v
		}
		if v.last != nil {
			c.declared[v.last] = v
		}
	}
	c.extendChains(step)
	for _, v := range step.versions {
		if v.runs() {
			c.need(v)
			c.needLatest()
		}
	}
}

// needLatest needs what code can reach now without naming it: methods, and the successors of stored functions.
func (c *choice) needLatest() {
	for {
		i := slices.IndexFunc(c.waiting, func(ch *chain) bool { return c.needed[c.declared[ch.anchor]] })
		if i < 0 {
			return
		}
		ch := c.waiting[i]
		c.waiting = slices.Delete(c.waiting, i, i+1)
		c.needObject(ch.definitions[len(ch.definitions)-1])
	}
}

func (c *choice) needObject(obj types.Object) {
	v := c.declared[obj]
	if v == nil {
		return
	}
	if obj == v.last && !slices.Contains(c.order, obj) {
		c.order = append(c.order, obj)
		c.needTypes(obj)
	}
	c.need(v)
}

func (c *choice) needTypes(obj types.Object) {
	for _, name := range mentionedTypes(obj.Type(), false) {
		c.needObject(name)
	}
}

func (c *choice) need(v *version) {
	if c.needed[v] {
		return
	}
	c.needed[v] = true
	for _, obj := range v.defines {
		if receiverOf(obj) == nil {
			c.order = append(c.order, obj)
			c.needTypes(obj)
		}
	}
	for _, r := range v.refs {
		c.needObject(r.object)
		if v.isDeclaration() || v.jumps {
			c.shared[r.object] = true
		}
	}
}
