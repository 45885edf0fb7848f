package opt

import (
	"fmt"
	"iter"
	"math/big"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// An Object is memory that a pointer leaf names: the same in every function.
type Object struct {
	Op  ir.Op
	Int int64
	Aux fmt.Stringer
}

// Unknown is the object behind pointers that come from inline or external code.
var Unknown = Object{}

// Pointers knows which objects each pointer of a program may point into.
// It tells neither fields nor moments apart.
type Pointers struct {
	objects  []Object
	numbers  map[Object]int
	targets  map[*ir.Value]*big.Int
	contents []*big.Int // the pointers stored in each object
	returned map[*ir.Func]*big.Int
	changed  bool
}

// AnalyzePointers solves for all functions of a program, of which the first is the entry.
func AnalyzePointers(funcs []*ir.Func) *Pointers {
	p := &Pointers{numbers: map[Object]int{}, targets: map[*ir.Value]*big.Int{}, returned: map[*ir.Func]*big.Int{}}
	for _, f := range funcs {
		p.returned[f] = new(big.Int)
	}
	for i, param := range funcs[0].Params {
		if param.Type == ir.Ptr {
			p.flow(p.only(Unknown), p.of(funcs[0].Param(i)))
		}
	}
	for p.changed = true; p.changed; {
		p.changed = false
		for _, f := range funcs {
			for v := range f.All() {
				p.visit(f, v)
			}
		}
	}
	return p
}

func (p *Pointers) visit(f *ir.Func, v *ir.Value) {
	switch {
	case v.Op == ir.Store && v.Stored() == ir.Ptr:
		for n := range members(p.of(v.Args[0])) {
			p.flow(p.of(v.Args[1]), p.contents[n])
		}
	case v.Op == ir.Return:
		p.flowArgs(v, func(int) *big.Int { return p.returned[f] })
	case v.Op == ir.Call:
		p.flowArgs(v, func(i int) *big.Int { return p.of(v.Aux.(*ir.Func).Param(i)) })
	case v.Type != ir.Ptr:
	case v.Op == ir.Load:
		for n := range members(p.of(v.Args[0])) {
			p.flow(p.contents[n], p.of(v))
		}
	case v.Op == ir.Result:
		if callee, _ := v.Args[0].Aux.(*ir.Func); p.returned[callee] != nil {
			p.flow(p.returned[callee], p.of(v))
		} else {
			p.flow(p.only(Unknown), p.of(v))
		}
	default:
		p.flowArgs(v, func(int) *big.Int { return p.of(v) })
	}
}

func (p *Pointers) flowArgs(v *ir.Value, to func(i int) *big.Int) {
	for i, a := range v.Args {
		if a.Type == ir.Ptr {
			p.flow(p.of(a), to(i))
		}
	}
}

func (p *Pointers) flow(from, to *big.Int) {
	if union := new(big.Int).Or(from, to); union.Cmp(to) != 0 {
		to.Set(union)
		p.changed = true
	}
}

func (p *Pointers) only(o Object) *big.Int {
	n, ok := p.numbers[o]
	if !ok {
		n = len(p.objects)
		p.numbers[o] = n
		p.objects, p.contents = append(p.objects, o), append(p.contents, new(big.Int))
	}
	return new(big.Int).SetBit(new(big.Int), n, 1)
}

func (p *Pointers) of(v *ir.Value) *big.Int {
	set := p.targets[v]
	if set == nil {
		set = new(big.Int)
		if v.Op == ir.Addr || v.Op == ir.Input || v.Op == ir.Outer {
			set = p.only(Object{v.Op, v.Int, v.Aux})
		}
		p.targets[v] = set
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

// Targets returns the objects that v may point into.
func (p *Pointers) Targets(v *ir.Value) []Object {
	var objects []Object
	for n := range members(p.of(v)) {
		objects = append(objects, p.objects[n])
	}
	return objects
}
