package frontend

import (
	"fmt"
	"go/types"
	"math/bits"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// make gives a variable of the thread's own. Where its size is not constant, the variable reserves
// what launches have needed so far: each computes the size, and one that needs more compiles again.

// firstReserved is how many bytes such a variable has before any launch.
const firstReserved = 128

// A sizedMake is a call of make whose size is not constant. It is the Aux of its Renew.
type sizedMake struct {
	site           kernel.FaultSite // of the check that the size fits
	reserved, most int64            // in elements
}

func (m *sizedMake) String() string { return fmt.Sprint(m.reserved, " reserved") }

// makeSlice serves the sizes that are not constants of the source; go/ssa has handled those.
func (f *frame) makeSlice(v *ssa.MakeSlice) value {
	if usedOnlyBy(v, extendsBy(v)) {
		return value{f.Const(ir.Ptr, 0), f.checkedSize(v)}
	}
	length, capacity, elem := f.checkedSize(v), f.index(v.Cap).Value, elemOf(v.Type())
	p := f.newElements(v.Type(), capacity)
	f.Repeat(capacity, func(i *ir.Value) { f.storeZero(f.element(p, i, elem), elem) })
	return value{p, length, capacity}
}

// copyOfString converts a string to a slice of bytes.
func (e emitter) copyOfString(s value, slice types.Type) value {
	p := e.newElements(slice, s[1])
	e.move(p, e.bytesOf(s), s[1], elemOf(slice))
	return value{p, s[1], s[1]}
}

// newElements returns the memory for a new slice.
func (e emitter) newElements(slice types.Type, capacity *ir.Value) *ir.Value {
	name, elem := "the "+typeName(slice), elemOf(slice)
	if capacity.Op == ir.Const {
		return e.variable(name, e.layouts.of(types.NewArray(elem, max(capacity.Int, 0))))
	}
	return e.reserve(name, elem, capacity)
}

// checkedSize returns the length that a call of make asks for.
func (f *frame) checkedSize(v *ssa.MakeSlice) *ir.Value {
	length, capacity := f.index(v.Len).Value, f.index(v.Cap).Value
	f.panicUnless(f.Binary(ir.Le, f.Int64(0), length), "runtime error: makeslice: len out of range")
	f.panicUnless(f.Binary(ir.Le, length, capacity), "runtime error: makeslice: cap out of range")
	return length
}

func (e emitter) reserve(name string, elem types.Type, capacity *ir.Value) *ir.Value {
	size := max(e.layouts.of(elem).size, 1)
	m := &sizedMake{most: maxLocalBytes / size}
	m.site = kernel.FaultSite{Kind: kernel.Worded, Pos: e.Pos.Position, Format: "make of %d elements for " + name +
		": a kernel needs a size that follows from its launch, and %d at most"}
	m.reserved = max(e.request.Findings.MakeSizes[m.site], e.constantMakes[m.site], firstReserved/size, 1)
	e.sizedMakes[m.site] = m
	p := e.place(name, e.layouts.of(types.NewArray(elem, m.reserved)))
	e.EmitAux(ir.Renew, ir.Void, 0, m, p, capacity)
	e.check(e.Imm(ir.LeU, capacity, m.reserved), m.site, capacity, e.Int64(m.most))
	return p
}

// reserveConstants starts over if a size has turned out to be a constant that does not fit.
// Its check has then failed for good, and taken the variable and all later code with it.
func (p *program) reserveConstants() {
	for _, f := range p.funcs {
		for v := range f.All() {
			if v.Op != ir.Check || !v.Args[0].IsConst(0) {
				continue
			}
			m := p.sizedMakes[p.faults[v.Int]]
			if m != nil && v.Args[1].Op == ir.Const && m.reserved < v.Args[1].Int && v.Args[1].Int <= m.most {
				p.constantMakes[m.site] = v.Args[1].Int
				panic(startOver{})
			}
		}
	}
}

// Makes are the calls of make whose sizes depend on the launch.
type Makes []measuredMake

type measuredMake struct {
	*sizedMake
	size formula
}

// Outgrown returns the elements that a launch needs, for each call of make that has reserved fewer.
// A size that no thread could have is left to fault, since the call may not be reached.
func (makes Makes) Outgrown(launch LaunchData) (needed map[kernel.FaultSite]int64) {
	for _, m := range makes {
		for _, n := range m.size.values(launch) {
			if n <= max(m.reserved, needed[m.site]) || n > m.most {
				continue
			}
			if needed == nil {
				needed = map[kernel.FaultSite]int64{}
			}
			const generous = 16 // a size up to this part of the most is rounded up, so that sizes can vary
			if needed[m.site] = n; n <= m.most/generous {
				needed[m.site] = 1 << bits.Len64(uint64(n-1))
			}
		}
	}
	return needed
}

// measureMakes refuses the sizes that a launch cannot compute.
func (p *program) measureMakes(pointers *pointsTo) (makes Makes) {
	var formulas *formulaMaker
	for _, f := range p.funcs {
		for v := range f.All() {
			m, ok := v.Aux.(*sizedMake)
			if !ok {
				continue
			}
			if formulas == nil {
				formulas = p.newFormulaMaker(pointers)
			}
			size := formulas.bound(v.Args[1])
			if size == nil {
				refuse(v.Pos, "make in a kernel needs a size that follows from constants, arguments "+
					"and outer variables: make the largest that it can be, and reslice")
			}
			makes = append(makes, measuredMake{m, formula{size}})
		}
	}
	return makes
}

// extendsBy returns a test for append(s, list...), for which a list of zeros need not be made.
func extendsBy(list ssa.Value) func(ssa.Instruction) bool {
	return func(user ssa.Instruction) bool {
		call, ok := user.(*ssa.Call)
		if !ok {
			return false
		}
		builtin, ok := call.Call.Value.(*ssa.Builtin)
		return ok && builtin.Name() == "append" && call.Call.Args[0] != list
	}
}

// maxListed is how many elements append moves without a loop.
const maxListed = 16

func (f *frame) append(slice, list ssa.Value) value {
	f.needCapacity(slice.Type())
	s, more, elem := f.value(slice), f.value(list), elemOf(slice.Type())
	n, to := more[1], f.element(s[0], s[1], elem)
	f.requireCapacity(s, n)
	made, _ := list.(*ssa.MakeSlice)
	switch {
	case is(list.Type(), types.IsString):
		f.move(to, f.bytesOf(more), n, elem)
	case made != nil && usedOnlyBy(made, extendsBy(made)):
		f.Repeat(n, func(i *ir.Value) { f.storeZero(f.element(to, i, elem), elem) })
	case n.Op == ir.Const && n.Int <= maxListed:
		var values []value
		for i := range n.Int {
			values = append(values, f.load(f.element(more[0], f.Int64(i), elem), elem))
		}
		for i, v := range values {
			f.store(f.element(to, f.Int64(int64(i)), elem), elem, v)
		}
	default:
		f.move(to, more[0], n, elem)
	}
	return value{s[0], f.Binary(ir.Add, s[1], n), s[2]}
}

// requireCapacity faults unless a slice has room for n more elements.
func (e emitter) requireCapacity(s value, n *ir.Value) {
	length := e.Binary(ir.Add, s[1], n)
	const format = "append needs a capacity of %d, but the slice has %d and kernels have no heap: make it larger"
	e.check(e.Binary(ir.LeU, length, s[2]), kernel.FaultSite{Kind: kernel.Worded, Format: format}, length, s[2])
}
