package frontend

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
)

// A record in the launch's output has a fixed size. What an interface holds has none, so it goes ahead
// in a record of its own, and the host puts the operand together again. For Wrapped{3, io.EOF}:
//
//	Held: the address of io.EOF's copy | Output: Wrapped{3, _}

// maxWrapped is how deeply the errors in an operand can nest.
const maxWrapped = 8

var errorType = types.Universe.Lookup("error").Type()

// writeRecord writes operands that lie inside depth others.
func (s site) writeRecord(call kernel.PrintSite, depth int, operands ...operand) {
	record := &ir.Layout{Size: status.PrintHeader, Part: call.Kind == kernel.Held || call.Kind == kernel.HeldTarget}
	var args value
	for _, o := range operands {
		if !call.HostPointers && s.isErrorPointer(o.typ) {
			o = operand{errorType, s.makeInterface(o.typ, o.value)}
		}
		if !call.HostPointers && !types.IsInterface(o.typ) && !s.formats(o.typ) {
			refuse(s.Pos, "a kernel can format booleans, numbers, constant strings, errors, "+
				"and arrays and structs of up to %d of them, but no %s", maxScalars, typeName(o.typ))
		}
		s.writeInterfaces(o, depth)
		l := s.layouts.of(o.typ)
		call.Args = append(call.Args, kernel.PrintArg{Type: types.Default(o.typ), Offset: int(record.Size)})
		for i, part := range l.scalars {
			if part.of != anyType && part.slot == 0 {
				record.Offsets = append(record.Offsets, record.Size+part.offset)
				record.Widths, args = append(record.Widths, part.width), append(args, o.value[i])
			}
		}
		record.Size += (l.size + 7) &^ 7
	}
	call.Size = int(record.Size)
	s.EmitAux(ir.Print, ir.Void, int64(len(s.prints)), record, args...)
	s.prints = append(s.prints, call)
}

func (p *program) isErrorPointer(t types.Type) bool {
	_, isPointer := t.Underlying().(*types.Pointer)
	return isPointer && p.missingMethod(t, errorType) == ""
}

// formats reports whether the host can make a value of type t from records.
func (p *program) formats(t types.Type) bool {
	l := p.layouts.of(t)
	if l.large || l.plain || l.size == 0 {
		return !l.large
	}
	switch u := t.Underlying().(type) {
	case *types.Interface:
		return u.Empty() || types.Identical(u, errorType.Underlying())
	case *types.Array:
		return p.formats(u.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(l.fields, func(f field) bool { return !p.formats(f.typ) })
	}
	return is(t, types.IsString)
}

// writeInterfaces writes what each interface in an operand holds, in the order of their addresses.
func (s site) writeInterfaces(o operand, depth int) {
	l := s.layouts.of(o.typ)
	if l.interfaces == 0 {
		return
	}
	switch u := o.typ.Underlying().(type) {
	case *types.Struct:
		for _, f := range l.fields {
			s.use(f)
			s.writeInterfaces(operand{f.typ, f.of(o.value)}, depth)
		}
	case *types.Array:
		for elem := range slices.Chunk(o.value, len(s.layouts.of(u.Elem()).scalars)) {
			s.writeInterfaces(operand{u.Elem(), elem}, depth)
		}
	default:
		if depth == 0 {
			s.writeHeld(o, depth)
			return
		}
		// A function for each depth, since recursion would cost the whole kernel a stack.
		s.helper(fmt.Sprint("format at depth ", depth), o.typ, o.value, func(s site, x value) value {
			s.writeHeld(operand{o.typ, x}, depth)
			return nil
		})
	}
}

// writeHeld writes the value in an interface.
func (s site) writeHeld(x operand, depth int) {
	held := kernel.PrintSite{Kind: kernel.Held}
	s.switchOnType(&typeSwitch{
		applies: s.implementers(x.typ),
		each: func(s site, t types.Type) value {
			switch o := (operand{t, s.unbox(s.args[0], t)}); {
			case depth == maxWrapped:
				s.panicUnless(s.Bool(false), "runtime error: the errors nest too deeply for a kernel to format them")
			case s.isErrorPointer(t):
				s.writePointer(o, depth)
			default:
				s.writeRecord(held, depth+1, o)
			}
			return nil
		},
		other: func(s site) value {
			s.writeRecord(held, depth, operand{typ: types.Typ[types.UntypedNil]})
			return nil
		},
	}, x.value)
}

// writePointer writes what a pointer leads to, unless the host has the original: that may have any fields.
func (s site) writePointer(o operand, depth int) {
	p, elem := o.value[0], elemOf(o.typ)
	byAddress := func() value {
		s.writeRecord(kernel.PrintSite{Kind: kernel.Held, HostPointers: true}, depth, o)
		return nil
	}
	if !s.writesTarget(o.typ) {
		byAddress()
		return
	}
	copied := ir.IsLocal
	if s.layouts.of(elem).plain { // which may also be in shared memory, or in a device array
		copied = ir.NonNil
	}
	s.If(s.Emit(copied, ir.Bool, p), func() value {
		s.writeRecord(kernel.PrintSite{Kind: kernel.HeldTarget}, depth+1, operand{elem, s.view(p, elem)})
		return nil
	}, byAddress)
}

func (p *program) writesTarget(pointer types.Type) bool {
	return kernel.Compiled(pointer) == nil && p.formats(elemOf(pointer))
}

// refuseOwnPointers refuses to write the address of what the host does not have.
func (p *program) refuseOwnPointers(printing *ir.Value, pointers *pointsTo) {
	call := p.prints[printing.Int]
	if !call.HostPointers || p.writesTarget(call.Args[0].Type) {
		return
	}
	if pointer := printing.Args[0]; len(pointers.targets(pointer)) > 0 && !pointers.onlyOnHost(pointer) {
		refuse(printing.Pos, "a kernel can format a %s of its own only if its fields are booleans, numbers, "+
			"constant strings and errors: format the fields that matter", typeName(call.Args[0].Type))
	}
}
