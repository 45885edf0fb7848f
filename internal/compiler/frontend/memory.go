package frontend

import (
	"go/types"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// An emitter builds IR in terms of Go's types.
type emitter struct {
	*ir.Builder
	*program
}

func (p *program) emitter(b *ir.Builder) emitter { return emitter{b, p} }

// local returns the address of a new variable of the thread's own.
func (e emitter) local(name string, size, align int64) *ir.Value {
	if size < 0 || size > maxLocalBytes {
		refuse(e.Pos, "%s is too large for a thread's own memory, which is %d KiB: pass a slice instead",
			name, maxLocalBytes>>10)
	}
	return e.Address(&ir.Var{Name: name, Space: ir.Local, Size: size, Align: align})
}

// place is local for a value with some layout.
func (e emitter) place(name string, l *layout) *ir.Value {
	if l.size > maxLocalBytes {
		return e.local(name, l.size, l.align)
	}
	return e.local(name, l.size+e.planeBytes(l), l.align)
}

// variable is place for what the program can point to. A new instance of it begins here.
func (e emitter) variable(name string, l *layout) *ir.Value {
	p := e.place(name, l)
	e.Emit(ir.Renew, ir.Void, p)
	return p
}

// temporary is place for a value of the compiler's own.
func (e emitter) temporary(t types.Type) *ir.Value {
	l := e.layouts.of(t)
	p := e.place("a copy of a "+typeName(t), l)
	if !l.plain {
		e.EmitAux(ir.Renew, ir.Void, 0, isCopy, p)
	}
	return p
}

// fieldAddr marks the way into a struct that may be on the host and cannot travel whole.
func (e emitter) fieldAddr(p *ir.Value, of *layout, f field) *ir.Value {
	if of.plain || f.size == 0 {
		return e.Offset(p, f.offset)
	}
	if sub := e.project(p, f.offset, f.typ); sub != nil {
		return sub
	}
	return e.EmitAux(ir.Project, ir.Ptr, f.offset, f.typ, p)
}

func (e emitter) loadScalar(p *ir.Value, s scalar) *ir.Value {
	if v := e.loadOuter(p, s); v != nil {
		return v
	}
	return e.EmitAux(ir.Load, s.typ, int64(s.width), s.of, e.Offset(p, s.offset))
}

// view is load for memory that stays as it is while the value is in use.
func (e emitter) view(p *ir.Value, t types.Type) value {
	l := e.layouts.of(t)
	if l.large {
		return value{p}
	}
	v := make(value, len(l.scalars))
	for i, s := range l.scalars {
		if s.slot == 0 {
			v[i] = e.loadScalar(p, s)
		}
	}
	e.loadSlots(v, p, l)
	return v
}

// load copies a large value, unless it is the host's and the kernel leaves it alone.
func (e emitter) load(p *ir.Value, t types.Type) value {
	if !e.layouts.of(t).large {
		return e.view(p, t)
	}
	if o, ok := p.Root().Aux.(*object); ok && !e.changing[o.String()] && !e.request.ByAddress {
		e.viewed[o.place] = true
		return e.view(p, t)
	}
	snapshot := e.temporary(t)
	e.store(snapshot, t, value{p})
	return value{snapshot}
}

// store never touches padding, which the simulator would count as read or written.
func (e emitter) store(p *ir.Value, t types.Type, v value) {
	l := e.layouts.of(t)
	if l.large {
		site{emitter: e}.partByPart("copy", t, value{p, v[0]}, func(s site, t types.Type, at value) {
			s.store(at[0], t, s.view(at[1], t))
		})
		return
	}
	for i, s := range l.scalars {
		e.EmitAux(ir.Store, ir.Void, int64(s.width), s.of, e.Offset(p, s.offset), v[i])
	}
}

func (e emitter) storeZero(p *ir.Value, t types.Type) {
	if e.layouts.of(t).large {
		site{emitter: e}.partByPart("clear", t, value{p}, func(s site, t types.Type, at value) {
			s.storeZero(at[0], t)
		})
		return
	}
	e.store(p, t, e.zero(t))
}

func (e emitter) zero(t types.Type) value {
	l := e.layouts.of(t)
	if l.large {
		p := e.temporary(t)
		e.storeZero(p, t)
		return value{p}
	}
	return e.zeros(l.scalars)
}

func (e emitter) zeros(scalars []scalar) value {
	v := make(value, len(scalars))
	for i, s := range scalars {
		v[i] = e.Const(s.typ, 0)
	}
	return v
}

// maxInlineParts is the most parts of a struct that are visited in line. Structs in structs can double
// their number at each level.
const maxInlineParts = 256

// partByPart is eachPart for the first one or two arguments, and passes any others along.
// For a struct of very many parts it calls a function, one for each job.
func (s site) partByPart(job string, t types.Type, args value, visit func(s site, t types.Type, at value)) {
	body := func(s site, args value) value {
		n := min(len(args), 2)
		s.eachPart(t, args[:n], func(t types.Type, at value) { visit(s, t, append(at, args[n:]...)) })
		return nil
	}
	if l := s.layouts.of(t); l.fields != nil && l.parts > maxInlineParts {
		s.helper(job, t, args, body)
	} else {
		body(s, args)
	}
}

// eachPart visits the elements or the named fields of some arrays or structs of one type, in step.
func (e emitter) eachPart(t types.Type, bases []*ir.Value, visit func(t types.Type, at []*ir.Value)) {
	at := func(part func(*ir.Value) *ir.Value) []*ir.Value {
		parts := make([]*ir.Value, len(bases))
		for i, base := range bases {
			parts[i] = part(base)
		}
		return parts
	}
	if array, ok := t.Underlying().(*types.Array); ok {
		e.Repeat(e.Int64(array.Len()), func(i *ir.Value) {
			visit(array.Elem(), at(func(p *ir.Value) *ir.Value { return e.element(p, i, array.Elem()) }))
		})
		return
	}
	l := e.layouts.of(t)
	for _, f := range l.fields {
		if f.name != "_" {
			visit(f.typ, at(func(p *ir.Value) *ir.Value { return e.fieldAddr(p, l, f) }))
		}
	}
}

func (e emitter) element(p, i *ir.Value, elem types.Type) *ir.Value {
	return e.Index(p, i, e.layouts.of(elem).size)
}

// move copies n elements between runs that may overlap.
func (e emitter) move(dst, src, n *ir.Value, elem types.Type) {
	run := func(index func(i *ir.Value) *ir.Value) func() value {
		return func() value {
			e.Repeat(n, func(i *ir.Value) {
				i = index(i)
				e.store(e.element(dst, i, elem), elem, e.view(e.element(src, i, elem), elem))
			})
			return nil
		}
	}
	e.If(e.Binary(ir.LtU, dst, src),
		run(func(i *ir.Value) *ir.Value { return i }),
		run(func(i *ir.Value) *ir.Value { return e.Binary(ir.Sub, e.Imm(ir.Add, n, -1), i) }))
}

// text returns a constant string.
func (e emitter) text(s string) value {
	offset, ok := e.stringOffsets[s]
	if !ok {
		offset = len(e.strings.Data)
		e.stringOffsets[s] = offset
		e.strings.Data = append(e.strings.Data, s...)
		e.strings.Size = int64(len(e.strings.Data))
	}
	return value{e.Int64(int64(offset)), e.Int64(int64(len(s)))}
}

func (e emitter) bytesOf(s value) *ir.Value { return e.Index(e.Address(e.strings), s[0], 1) }
