package lower

import (
	"fmt"
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/order"
	"github.com/gpurepl/gpurepl/internal/system/bug"
)

// storage says where the value of a slot lies.
type storage uint8

const (
	inYaegi storage = iota // a variable of the body: booleans, numbers and strings
	inFrame                // a field of the activation's frame: all else
	static                 // shared by all activations and never written: constants
)

type home struct {
	storage storage
	index   int            // of the variable or the field
	address unsafe.Pointer // if static
	shape   *abi.Type
}

// A value is an ssa.Value, or one component of a tuple.
type value struct {
	ssa.Value
	index int
}

func (v value) typ() types.Type {
	if tuple, ok := v.Type().(*types.Tuple); ok {
		return tuple.At(v.index).Type()
	}
	return v.Type()
}

// An allocator gives slots to values. One that is used only in its own block gives its slot back
// after its last use, which keeps activations small.
type allocator struct {
	host.Linker
	order   order.Schedule
	unit    unit
	homes   []home
	fields  []*abi.Type
	tenants map[tenant]bool

	slots  map[value]host.Slot
	owners map[ssa.Value]ssa.Value // see coalesce
	shared map[ssa.Value]bool
	last   map[ssa.Value]ssa.Instruction
	free   map[*abi.Type][]host.Slot
}

func newAllocator(linker host.Linker, fn *ssa.Function) *allocator {
	al := &allocator{
		Linker:  linker,
		order:   order.Of(fn),
		unit:    unit{constants: map[string]reflect.Value{}},
		tenants: map[tenant]bool{},
		slots:   map[value]host.Slot{},
		owners:  map[ssa.Value]ssa.Value{},
		shared:  map[ssa.Value]bool{},
		last:    map[ssa.Value]ssa.Instruction{},
		free:    map[*abi.Type][]host.Slot{},
	}
	al.fresh(abi.For[bool]()) // host.FailedSlot
	al.fresh(abi.For[bool]()) // host.ResumeSlot
	for _, b := range fn.Blocks {
		for _, instr := range al.order[b.Index] {
			_, isPhi := instr.(*ssa.Phi)
			if v, ok := instr.(ssa.Value); ok {
				al.last[v] = instr
				al.shared[v] = al.shared[v] || isPhi
			}
			for v := range al.operands(instr) {
				al.last[v] = instr
				if def, ok := v.(ssa.Instruction); !ok || isPhi || def.Block() != b {
					al.shared[v] = true
				}
			}
		}
	}
	return al
}

func (al *allocator) operands(instr ssa.Instruction) func(func(ssa.Value) bool) {
	return func(yield func(ssa.Value) bool) {
		for _, operand := range instr.Operands(nil) {
			if *operand != nil && !yield(al.resolve(*operand).Value) {
				return
			}
		}
	}
}

// resolve looks through the instructions that change no bits.
func (al *allocator) resolve(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Extract:
		return value{v.Tuple, v.Index}
	case *ssa.ChangeType:
		if !types.IsInterface(v.Type()) {
			return al.resolve(v.X)
		}
	case *ssa.Convert:
		if al.Shape(v.Type()) == al.Shape(v.X.Type()) {
			return al.resolve(v.X)
		}
	}
	return value{Value: v}
}

// fresh returns a slot that nothing else has used.
func (al *allocator) fresh(shape *abi.Type) host.Slot {
	if !host.IsScalar(shape.Kind()) {
		return al.field(shape)
	}
	s := al.add(home{storage: inYaegi, index: len(al.unit.variables), shape: shape})
	al.unit.variables = append(al.unit.variables, al.name(s)+" "+shape.Reflect().String())
	return s
}

func (al *allocator) field(shape *abi.Type) host.Slot {
	al.fields = append(al.fields, shape)
	return al.add(home{storage: inFrame, index: len(al.fields) - 1, shape: shape})
}

func (al *allocator) add(h home) host.Slot {
	al.homes = append(al.homes, h)
	return host.Slot(len(al.homes) - 1)
}

// temporary returns a slot for use within the current block.
func (al *allocator) temporary(shape *abi.Type) host.Slot {
	free := al.free[shape]
	if len(free) == 0 {
		return al.fresh(shape)
	}
	al.free[shape] = free[:len(free)-1]
	return free[len(free)-1]
}

func (al *allocator) giveBack(s host.Slot) {
	shape := al.homes[s].shape
	al.free[shape] = append(al.free[shape], s)
}

// slot returns the slot of v.
func (al *allocator) slot(v ssa.Value) host.Slot { return al.slotOf(al.resolve(v)) }

func (al *allocator) operandAt(s host.Slot) host.Operand {
	return host.Operand{Slot: s, Shape: al.homes[s].shape}
}

// Operand implements host.Slots.
func (al *allocator) Operand(v ssa.Value) host.Operand { return al.operandAt(al.slot(v)) }

// Result implements host.Slots.
func (al *allocator) Result(v ssa.Value, index int) host.Slot { return al.slotOf(value{v, index}) }

// Static implements host.Slots.
func (al *allocator) Static(s host.Slot) unsafe.Pointer { return al.homes[s].address }

func (al *allocator) slotOf(v value) host.Slot {
	if owner := al.owner(v.Value); owner != v.Value {
		s := al.slotOf(value{owner, v.index})
		al.rent(s, v)
		return s
	}
	s, ok := al.slots[v]
	if ok {
		return s
	}
	shape := al.Shape(v.typ())
	_, isInstruction := v.Value.(ssa.Instruction)
	if address := al.Constant(v.Value, shape); address != nil {
		s = al.add(home{storage: static, address: address, shape: shape})
	} else if isInstruction && !al.shared[v.Value] {
		s = al.temporary(shape)
	} else {
		s = al.fresh(shape)
	}
	al.slots[v] = s
	al.rent(s, v)
	return s
}

// rent notes that v lies in s.
func (al *allocator) rent(s host.Slot, v value) {
	if h := al.homes[s]; h.storage == inFrame && h.shape.HasPointers() {
		al.tenants[tenant{h.index, v}] = true
	}
}

// inherit gives v the slot of x, if v is the last to use that.
func (al *allocator) inherit(v *ssa.BinOp, x ssa.Value) {
	old := al.resolve(x)
	endsHere := !al.shared[old.Value] && al.last[old.Value] == v
	if s, ok := al.slots[old]; ok && endsHere && !al.shared[v] && al.homes[s].shape == al.Shape(v.Type()) {
		delete(al.slots, old)
		al.slots[value{Value: v}] = s
	}
}

// retire frees the slots that instr has used last.
func (al *allocator) retire(instr ssa.Instruction) {
	retire := func(v ssa.Value) bool {
		if al.shared[v] || al.last[v] != instr {
			return true
		}
		for i := range host.Arity(v) {
			if s, ok := al.slots[value{v, i}]; ok {
				delete(al.slots, value{v, i})
				al.giveBack(s)
			}
		}
		return true
	}
	al.operands(instr)(retire)
	if v, ok := instr.(ssa.Value); ok {
		retire(v)
	}
}

// name returns how the body refers to a scalar slot.
func (al *allocator) name(s host.Slot) string {
	h := al.homes[s]
	switch {
	case s == host.FailedSlot:
		return "failed"
	case s == host.ResumeSlot:
		return "resume"
	case h.storage == inYaegi:
		return fmt.Sprint("v", s)
	}
	name := fmt.Sprint("K", s)
	al.unit.constants[name] = reflect.ValueOf(h.shape.At(h.address).Interface())
	return name
}

// locator returns a host.Body's Locate. It keeps no more of the allocator than it needs.
func (al *allocator) locator() func(ssa.Value) host.Slot {
	kept := &allocator{Linker: al.Linker, slots: al.slots, owners: al.owners}
	return func(v ssa.Value) host.Slot {
		source := kept.resolve(v)
		s, ok := kept.slots[value{kept.owner(source.Value), source.index}]
		if !ok {
			panic(bug.New("the interpreter", fmt.Errorf("%s has no slot in %s", v.Name(), v.Parent())))
		}
		return s
	}
}

func statics(homes []home) func(host.Slot) bool {
	return func(s host.Slot) bool { return homes[s].storage == static }
}
