package gpurt

import (
	"errors"
	"fmt"
	"go/types"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/gpurt/geometry"
	"github.com/gpurepl/gpurepl/internal/gpurt/hostcopy"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/ptx"
)

// An entry describes a kernel that was not written in Go.
type entry struct {
	name   string
	params []entryParam
	bytes  int
	block  geometry.Dims // that the kernel requires, if any
	// opaque says that the parameters are not known, so arguments are packed as C would pack them.
	opaque bool
	// overAligned says that a parameter is aligned beyond 16 bytes, so that its offset depends on the device.
	overAligned bool
}

type entryParam struct {
	name         string
	typ          ptx.Type // empty for a struct, and where only the size is known
	offset, size int
	last         atomic.Pointer[entryPassing]
}

// An entryPassing is how arguments of one type reach a .param.
type entryPassing struct {
	value.Boxing
	from   types.Type
	way    entryWay
	size   int            // of the argument, or of what it points to
	memory *kernel.Memory // likewise
}

type entryWay uint8

const (
	entryBytes entryWay = iota
	entryInt
	entryFloat
	entryArray
	entrySlice
	entryPointer
	entryNil
)

func newEntry(f *ptx.Func) *entry {
	e := &entry{name: f.Name, params: make([]entryParam, len(f.Params))}
	for i, v := range f.Params {
		p := &e.params[i]
		p.name, p.typ, p.size = v.Name, v.Type, v.Type.Size()*max(v.Vector, 1)
		p.offset = alignUp(e.bytes, max(v.Align, p.size, 1))
		e.overAligned = e.overAligned || v.Align > 16
		for _, n := range v.Dims {
			p.size *= int(n)
		}
		if p.size != v.Type.Size() {
			p.typ = ""
		}
		e.bytes = p.offset + p.size
	}
	for _, d := range f.Directives {
		if d.Name == "reqntid" {
			e.block = geometry.NewDims(d.Args)
		}
	}
	return e
}

// placedAs returns e with the offsets that the driver has told, if it could.
func (e *entry) placedAs(told *entry) *entry {
	if told.opaque || len(told.params) != len(e.params) {
		return e
	}
	for i := range told.params {
		told.params[i].name, told.params[i].typ = e.params[i].name, e.params[i].typ
	}
	told.block = e.block
	return told
}

func alignUp(n, align int) int { return (n + align - 1) / align * align }

func (p *entryParam) String() string {
	if p.typ == "" {
		return words.Count(p.size, "byte", "bytes")
	}
	return "." + string(p.typ)
}

func (p *entryParam) integer() bool {
	return strings.HasPrefix(string(p.typ), "u") || p.typ.Signed()
}

// classify says what an argument is, whatever its parameter.
func classify(from types.Type) (how entryPassing, err error) {
	how.from = from
	if from == nil {
		how.way = entryNil
		return how, nil
	}
	data := from
	switch u := from.Underlying().(type) {
	case *types.Slice:
		how.way, data = entrySlice, u.Elem()
	case *types.Pointer:
		if value.IsArray(from) {
			how.way = entryArray
			return how, nil
		}
		how.way, data = entryPointer, u.Elem()
	}
	if err := value.CheckElement(data); err != nil {
		return how, err
	}
	how.size = value.Size(data)
	how.memory = hostcopy.Plain(data, how.size)
	return how, nil
}

func (p *entryParam) passing(from types.Type) (*entryPassing, error) {
	how, err := classify(from)
	if err != nil {
		return nil, err
	}
	if how.way != entryBytes {
		if p.size != 8 || p.typ.Float() {
			return nil, fmt.Errorf("got %s, whose address needs a 64-bit parameter", value.Name(from))
		}
		return &how, nil
	}
	info := types.Typ[value.Kind(from)].Info()
	float := p.typ == ptx.F32 || p.typ == ptx.F64
	switch {
	case from == types.Typ[types.Int] &&
		(float || !p.typ.Float() && p.size < len(intKinds) && intKinds[p.size][0] != types.Invalid):
		how.way = entryInt
	case info&types.IsFloat != 0 && p.integer(), info&types.IsInteger != 0 && float:
		return nil, fmt.Errorf("got %s", value.Name(from))
	case from == types.Typ[types.Float64] && p.size == 4:
		how.way = entryFloat
	case how.size != p.size:
		return nil, fmt.Errorf("got %s, which has %s", value.Name(from), words.Count(how.size, "byte", "bytes"))
	}
	return &how, nil
}

// intKinds has the signed and the unsigned kind of each size. Compilers declare C's int as .u32,
// so a constant may fit either.
var intKinds = [][2]types.BasicKind{
	1: {types.Int8, types.Uint8}, 2: {types.Int16, types.Uint16}, 4: {types.Int32, types.Uint32}, 8: {types.Int64, types.Uint64},
}

// fillEntry puts the arguments into the parameter buffer, all but the addresses of host memory.
func (j *job) fillEntry(e *entry, args []any) (err error) {
	if e.opaque {
		if e, err = j.infer(e.name, args); err != nil {
			return err
		}
	}
	if len(args) != len(e.params) {
		return fmt.Errorf("%s takes %s, but got %d",
			e.name, words.Count(len(e.params), "argument", "arguments"), len(args))
	}
	j.name = e.name
	j.startParams(e.bytes)
	j.reserve(1)
	for i, arg := range args {
		p := &e.params[i]
		if err := j.putEntryArg(p, arg); err != nil {
			return fmt.Errorf("argument %d, %s (%v), of %s: %w", i+1, p.name, p, e.name, err)
		}
	}
	return nil
}

func (j *job) putEntryArg(p *entryParam, arg any) (err error) {
	how := p.last.Load()
	if how == nil || !how.Matches(arg) {
		from, _ := j.rt.host.Unbox(arg)
		if how, err = p.passing(from); err != nil {
			return err
		}
		how.Boxing = value.BoxingOf(arg)
		p.last.Store(how)
	}
	addr, number := how.Addr(arg, &j.storage[0].word), unsafe.Pointer(&j.storage[0].number)
	switch {
	case how.way == entryArray && arrayAt(addr) != nil:
		return j.putArray(p.offset, arrayAt(addr), p.name, true)
	case how.way == entryNil, how.way == entryArray:
		return nil
	case how.way == entrySlice, how.way == entryPointer:
		root := hostcopy.Root{
			Name: p.name, Param: p.offset, Memory: how.memory, Start: *(*unsafe.Pointer)(addr), Len: 1,
		}
		if how.way == entrySlice {
			root.Len = (*value.Span)(addr).Len
		}
		j.waits = true
		j.hosts.Add(root)
		return nil
	case how.way == entryFloat, how.way == entryInt && p.typ == ptx.F32:
		addr, err = number, value.Convert(number, types.Float32, addr, how.from)
	case how.way == entryInt && p.typ == ptx.F64:
		addr, err = number, value.Convert(number, types.Float64, addr, how.from)
	case how.way == entryInt:
		kind := intKinds[p.size][0]
		if *(*int)(addr) > 0 && !p.typ.Signed() {
			kind = intKinds[p.size][1]
		}
		addr, err = number, value.Convert(number, kind, addr, how.from)
	}
	copy(j.params[p.offset:], value.Span{Ptr: addr, Len: 1}.Bytes(p.size))
	return err
}

// infer returns the entry that would take these arguments as they are.
func (j *job) infer(name string, args []any) (*entry, error) {
	e := &entry{name: name, params: make([]entryParam, len(args))}
	for i, arg := range args {
		from, _ := j.rt.host.Unbox(arg)
		how, err := classify(from)
		if from == types.Typ[types.Int] || from == types.Typ[types.Float64] {
			err = errors.New("this driver does not tell a binary kernel's parameters, so give the number a sized type such as int32, float32 or a named float64")
		}
		if err != nil {
			return nil, fmt.Errorf("argument %d of %s: %w", i+1, name, err)
		}
		size, align := 8, 8
		if how.way == entryBytes {
			size, align = how.size, value.Align(from)
		}
		p := &e.params[i]
		p.name, p.offset, p.size = fmt.Sprintf("#%d", i+1), alignUp(e.bytes, align), size
		e.bytes = p.offset + size
	}
	return e, nil
}
