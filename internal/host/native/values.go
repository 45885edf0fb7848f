package native

import (
	"go/types"
	"reflect"
	"slices"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
	"github.com/gpurepl/gpurepl/internal/host/native/lir"
)

// A value is the scalars of a Go value. A large one is the address of a copy that never changes.
type value = []*lir.Value

// A shape says how values of one type are held.
type shape struct {
	typ     *abi.Type
	scalars []abi.Scalar // of a large value, the one that is its address
	large   bool
}

// A unit is one piece of native code in the making.
type unit struct {
	*lir.Builder
	host.Linker
	budget     int        // of instructions that may still be inlined
	calleeRoom frame.Size // of the units that it calls directly

	shapes    map[types.Type]*shape
	functions map[*ssa.Function]*analysis
	closures  map[*lir.Value]closure    // the function values whose function is known
	tables    map[*lir.Value]*abi.Table // the method tables that are constants
	cells     map[*lir.Value]value      // what the variables that are set only once hold
	literals  map[*lir.Value]string     // the string constants, by the address of their bytes
}

func newUnit(k host.Linker, budget int) *unit {
	return &unit{
		Builder: lir.NewBuilder(), Linker: k, budget: budget,
		shapes: map[types.Type]*shape{}, functions: map[*ssa.Function]*analysis{},
		closures: map[*lir.Value]closure{}, cells: map[*lir.Value]value{}, tables: map[*lir.Value]*abi.Table{},
		literals: map[*lir.Value]string{},
	}
}

func (u *unit) shapeOf(t types.Type) *shape {
	if u.shapes[t] == nil {
		u.shapes[t] = u.shapeFor(u.Shape(t))
	}
	return u.shapes[t]
}

func (*unit) shapeFor(t *abi.Type) *shape {
	scalars, small := t.Scalars()
	if !small {
		return &shape{t, []abi.Scalar{pointerAt(0)}, true}
	}
	return &shape{t, scalars, false}
}

func pointee(v ssa.Value) types.Type { return v.Type().Underlying().(*types.Pointer).Elem() }

// elemOf returns the type of the elements of an array, a slice, a map or a channel.
func elemOf(t types.Type) types.Type { return t.Underlying().(interface{ Elem() types.Type }).Elem() }

func (u *unit) typeValue(t *abi.Type) *lir.Value { return u.Pointer(unsafe.Pointer(t)) }

// typeWord returns the first word of an interface, which the collector need not see.
func (u *unit) typeWord(p unsafe.Pointer) *lir.Value { return u.Int(int64(uintptr(p))) }

func (u *unit) load(s *shape, address *lir.Value) value {
	if s.large {
		private := value{u.Alloc(s.typ)}
		u.store(s, private[0], value{address})
		return private
	}
	x := make(value, len(s.scalars))
	for i, scalar := range s.scalars {
		x[i] = u.Load(address, scalar)
	}
	return x
}

func (u *unit) store(s *shape, address *lir.Value, x value) {
	if s.large {
		u.copyElements(s.typ, address, x[0], u.Int(1))
		return
	}
	for i, scalar := range s.scalars {
		u.Store(address, scalar, x[i])
	}
}

func (u *unit) zero(s *shape) value {
	if s.large {
		return value{u.Alloc(s.typ)}
	}
	x := make(value, len(s.scalars))
	for i, scalar := range s.scalars {
		t, _ := lir.TypeOf(scalar.Kind)
		x[i] = u.Const(t, 0)
	}
	return x
}

// constantAt returns the value that lies at p.
func (u *unit) constantAt(s *shape, p unsafe.Pointer) value {
	if s.large {
		return value{u.Pointer(p)}
	}
	x := make(value, len(s.scalars))
	for i, scalar := range s.scalars {
		if scalar.IsPointer() {
			x[i] = u.Pointer(*(*unsafe.Pointer)(unsafe.Add(p, scalar.Offset)))
			continue
		}
		t, width := lir.TypeOf(scalar.Kind)
		x[i] = u.Extend(width, u.Const(t, int64(scalar.Bits(p))))
	}
	if s.typ.Kind() == reflect.String {
		u.literals[x[0]] = *(*string)(p)
	}
	return x
}

// inMemory puts values where a helper can read them until the next call of inMemory. The collector
// does not look there, so the caller must Keep them until the helper has returned.
func (u *unit) inMemory(s *shape, values ...value) (addresses []*lir.Value) {
	if s.large {
		return flatten(values)
	}
	size := int64(s.typ.Size())
	scratch := u.Scratch(uintptr(size) * uintptr(len(values)))
	for i, x := range values {
		addresses = append(addresses, u.Offset(scratch, int64(i)*size))
		u.put(s, addresses[i], x)
	}
	return addresses
}

// put is store for memory in which the collector does not look. x must not be large.
func (u *unit) put(s *shape, address *lir.Value, x value) {
	for i, scalar := range s.scalars {
		u.Put(address, scalar, x[i])
	}
}

// part returns the field or the element of x that starts at an offset.
func (u *unit) part(whole *shape, x value, offset uintptr, part *shape) value {
	switch {
	case part.large:
		return value{u.Offset(x[0], int64(offset))}
	case whole.large:
		return u.load(part, u.Offset(x[0], int64(offset)))
	case len(part.scalars) == 0:
		return nil
	}
	first := slices.IndexFunc(whole.scalars, func(s abi.Scalar) bool { return s.Offset >= offset })
	return x[first:][:len(part.scalars)]
}

func flatten(values []value) value { return slices.Concat(values...) }

// take appends to values one of that shape, from the start of scalars.
func (*unit) take(values []value, s *shape, scalars []*lir.Value) ([]value, []*lir.Value) {
	n := len(s.scalars)
	return append(values, scalars[:n:n]), scalars[n:]
}

// split is the reverse of flatten.
func (u *unit) split(tuple *types.Tuple, scalars []*lir.Value) (values []value) {
	for v := range tuple.Variables() {
		values, scalars = u.take(values, u.shapeOf(v.Type()), scalars)
	}
	return values
}

func (u *unit) group(params []*ssa.Parameter, scalars []*lir.Value) (values []value) {
	for _, p := range params {
		values, scalars = u.take(values, u.shapeOf(p.Type()), scalars)
	}
	return values
}

func (u *unit) isZero(x *lir.Value) *lir.Value  { return u.Compare(lir.Eq, x, u.Int(0)) }
func (u *unit) nonZero(x *lir.Value) *lir.Value { return u.Compare(lir.Ne, x, u.Int(0)) }

func (u *unit) checkNotNil(p *lir.Value) { u.Check(u.nonZero(p), host.NilDereference) }
