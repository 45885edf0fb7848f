package debug

import (
	"encoding/binary"
	"errors"
	"fmt"
	"go/types"
	"strings"
	"unsafe"

	gpuvalue "github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// maxElements is how many elements of arrays and slices one value shows.
const maxElements = 1024

// A printer spells a value as fmt would.
type printer struct {
	*thread
	budget int64
}

func (t *thread) format(v value) string {
	p := &printer{t, maxElements}
	if types.IsInterface(v.typ) {
		return p.spellInterface(v, t.format)
	}
	if pointer, ok := asSlice(v).typ.Underlying().(*types.Pointer); ok && v.read(t, pointerPiece) != 0 {
		switch pointer.Elem().Underlying().(type) {
		case *types.Array, *types.Struct, *types.Slice:
			return "&" + p.spell(v.pointee())
		}
	}
	return p.spell(v)
}

// attempt puts a failure in the place of a value.
func (t *thread) attempt(spell func() string) (text string) {
	switch err := try(func() { text = spell() }); {
	case errors.Is(err, errAbsent):
		return "(not on the device)"
	case err != nil:
		return "(" + err.Error() + ")"
	}
	return text
}

func (p *printer) spell(v value) string {
	v = asSlice(v)
	if gpuType(v.typ, "Tensor") != nil {
		return p.spellTensor(v)
	}
	if size := sizes.Sizeof(v.typ); gpuvalue.CheckElement(v.typ) == nil && size <= 8*max(p.budget, 2) {
		// The host's own fmt prints it, with any String method.
		memory := make([]uint64, size/8+1)
		p.copyOut(unsafe.Slice((*byte)(unsafe.Pointer(&memory[0])), size), v)
		return fmt.Sprint(p.d.session.Machine.Box(v.typ, unsafe.Pointer(&memory[0])))
	}
	switch u := v.typ.Underlying().(type) {
	case *types.Array, *types.Slice:
		return p.spellSequence(sequenceOf(v))
	case *types.Struct:
		fields := make([]string, u.NumFields())
		for i := range fields {
			fields[i] = p.attempt(func() string { return p.spell(v.field(i)) })
		}
		return "{" + strings.Join(fields, " ") + "}"
	case *types.Interface:
		return p.spellInterface(v, p.spell)
	case *types.Pointer:
		return p.spellPointer(v.read(p.thread, pointerPiece))
	case *types.Basic:
		if u.Kind() == types.UntypedNil {
			return "<nil>"
		}
		return v.text(p.thread)
	}
	return fmt.Sprintf("(a %s)", gpuvalue.Name(v.typ))
}

// spellInterface names only the type where the value is one of compiled code, such as the result of errors.New.
func (p *printer) spellInterface(v value, spell func(value) string) string {
	if v.address != nil && v.address(p.thread)&onHost != 0 {
		return fmt.Sprint(kernel.InterfaceAt(v.typ, hostPointer(v.address(p.thread))))
	}
	switch held := v.concrete(p.thread); {
	case held.typ == nil:
		return "<nil>"
	case kernel.Compiled(held.typ) != nil:
		return fmt.Sprintf("(a %s)", kernel.RuntimeName(held.typ))
	default:
		return spell(held)
	}
}

func (p *printer) spellPointer(addr uint64) string {
	switch {
	case addr == 0:
		return "<nil>"
	case addr&inRegisters != 0:
		return "(a pointer: print what it points to with *)"
	}
	return fmt.Sprintf("%#x", addr&^onHost)
}

func (p *printer) spellSequence(s sequence) string {
	return p.spellList(s.length(p.thread), func(i int64) string {
		return p.spell(s.element(func(*thread) int64 { return i }))
	})
}

func (p *printer) spellList(n int64, element func(i int64) string) string {
	var parts []string
	for i := range n {
		if p.budget--; p.budget < 0 {
			parts = append(parts, fmt.Sprintf("... %d more", n-i))
			break
		}
		parts = append(parts, element(i))
	}
	return "[" + strings.Join(parts, " ") + "]"
}

// copyOut fills b with a value that is made of numbers and booleans alone.
func (p *printer) copyOut(b []byte, v value) {
	var fill func(typ types.Type, offset int64)
	fill = func(typ types.Type, offset int64) {
		size := sizes.Sizeof(typ)
		switch u := typ.Underlying().(type) {
		case *types.Struct:
			for i, at := range offsets(u) {
				fill(u.Field(i).Type(), offset+at)
			}
		case *types.Array:
			for i := int64(0); i < u.Len() && size > 0; i++ {
				fill(u.Elem(), offset+i*size/u.Len())
			}
		default:
			step := size
			if is(typ, types.IsComplex) {
				step /= 2
			}
			for at := offset; at < offset+size; at += step {
				copy(b[at:at+step], binary.LittleEndian.AppendUint64(nil, v.read(p.thread, piece{offset: at, size: step})))
			}
		}
	}
	fill(v.typ, 0)
}
