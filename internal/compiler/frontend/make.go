package frontend

import (
	"fmt"
	"go/types"
	"math/bits"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// make gives a variable of the thread's own. Where its size is not constant, the variable has room
// for what launches have needed so far: each computes the size, and one that needs more compiles again.

// firstRoom is how many bytes such a variable has before any launch.
const firstRoom = 128

// A sizedMake is a call of make whose size is not constant. It is the Aux of its Renew.
type sizedMake struct {
	site       kernel.FaultSite // of the check that the size fits
	room, most int64            // in elements
}

func (m *sizedMake) String() string { return fmt.Sprint("room for ", m.room) }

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
	return e.room(name, elem, capacity)
}

// checkedSize returns the length that a call of make asks for.
func (f *frame) checkedSize(v *ssa.MakeSlice) *ir.Value {
	length, capacity := f.index(v.Len).Value, f.index(v.Cap).Value
	f.panicUnless(f.Binary(ir.Le, f.Int64(0), length), "runtime error: makeslice: len out of range")
	f.panicUnless(f.Binary(ir.Le, length, capacity), "runtime error: makeslice: cap out of range")
	return length
}

func (e emitter) room(name string, elem types.Type, capacity *ir.Value) *ir.Value {
	size := max(e.layouts.of(elem).size, 1)
	m := &sizedMake{most: maxLocalBytes / size}
	m.site = kernel.FaultSite{Kind: kernel.Worded, Pos: e.Pos.Position,
		Format: "make of %d elements for " + name + ": a kernel needs a size that follows from its launch, and %d at most"}
	m.room = max(e.request.Findings.Rooms[m.site], firstRoom/size, 1)
	p := e.place(name, e.layouts.of(types.NewArray(elem, m.room)))
	e.EmitAux(ir.Renew, ir.Void, 0, m, p, capacity)
	e.check(e.Imm(ir.LeU, capacity, m.room), m.site, capacity, e.Int64(m.most))
	return p
}

// Rooms finds the sizes that a launch asks of make.
type Rooms struct {
	makes []*sizedMake
	sizes []formula
}

// Vary reports whether any size depends on the launch.
func (r Rooms) Vary() bool { return len(r.makes) > 0 }

// Outgrown returns the room that a launch needs, for each call of make that has less.
// A size that no thread could have is left to fault, since the call may not be reached.
func (r Rooms) Outgrown(launch LaunchData) (rooms map[kernel.FaultSite]int64) {
	for i, m := range r.makes {
		for _, n := range r.sizes[i].values(launch) {
			if n <= max(m.room, rooms[m.site]) || n > m.most {
				continue
			}
			if rooms == nil {
				rooms = map[kernel.FaultSite]int64{}
			}
			const generous = 16 // a room up to this part of the most is rounded up, so that sizes can vary
			if rooms[m.site] = n; n <= m.most/generous {
				rooms[m.site] = 1 << bits.Len64(uint64(n-1))
			}
		}
	}
	return rooms
}

// findRooms refuses the sizes that a launch cannot compute.
func (p *program) findRooms(pointers *pointsTo) (r Rooms) {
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
				refuse(v.Pos, "make in a kernel needs a size that follows from constants, arguments and outer variables: "+
					"make the largest that it can be, and reslice")
			}
			r.makes, r.sizes = append(r.makes, m), append(r.sizes, formula{size})
		}
	}
	return r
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
	e.check(e.Binary(ir.LeU, length, s[2]), kernel.FaultSite{Kind: kernel.Worded,
		Format: "append needs a capacity of %d, but the slice has %d and kernels have no heap: make it larger"}, length, s[2])
}
