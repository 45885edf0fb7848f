package abi

import (
	"cmp"
	"encoding/binary"
	"go/token"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"unsafe"
)

// A Declaration describes a new type as far as is possible without naming other types.
type Declaration struct {
	// Shape has the kind, the layout and the equality of the new type.
	Shape   *Type
	String  string // as %T prints it
	PkgPath string
	Named   bool
	Methods int // the size of its method set; 0 for an interface
	Params  int // for a function type, its parameters and results together
}

// Declare returns a new type that can at once be a part of other types, which is how types come
// to be recursive. Before it has values, one of SetUnderlying, SetFields and SetInterface must
// complete it, and SetMethods if it has any. Types are never freed: the runtime's own caches
// point to them.
func Declare(d Declaration) *Type {
	size := descriptorSize(d.Shape.Kind())
	start := unsafe.Sizeof(methodTable{}) + uintptr(d.Params)*wordSize
	// The collector does not look into this memory. All that it points to is kept alive by register.
	memory := make([]uintptr, (size+start+uintptr(d.Methods)*unsafe.Sizeof(methodEntry{}))/wordSize+1)
	t := (*Type)(unsafe.Pointer(&memory[0]))
	copy(bytesOf(t, size), bytesOf(d.Shape, size))
	t.name = register(encodeName(d.String, "", 0))
	t.hash = rand.Uint32()
	t.pointer = 0
	t.flags = t.flags&^(hasExtraStar|hasName) | hasMethodTable
	if d.Named {
		t.flags |= hasName
	}
	*t.methodTable() = methodTable{pkgPath: register(encodeName(d.PkgPath, "", 0)), start: uint32(start)}
	register(t)
	return t
}

// DeclarePointer declares *t with room for methods. It must precede any other use of *t.
func (t *Type) DeclarePointer(pkgPath string, methods int) *Type {
	name := "*" + t.Reflect().String()
	p := Declare(Declaration{Shape: For[*byte](), String: name, PkgPath: pkgPath, Methods: methods})
	as[elemType](p).elem = t
	t.pointer = register(p)
	return p
}

// SetUnderlying completes a declared type that is no struct or interface.
func (t *Type) SetUnderlying(u *Type) {
	const header = unsafe.Sizeof(Type{})
	size := descriptorSize(t.Kind())
	copy(bytesOf(t, size)[header:], bytesOf(u, size)[header:])
	if t.Kind() == reflect.Func {
		f := u.Reflect()
		afterTable := unsafe.Add(unsafe.Pointer(t.methodTable()), unsafe.Sizeof(methodTable{}))
		params := unsafe.Slice((**Type)(afterTable), f.NumIn()+f.NumOut())
		for i, p := range slices.AppendSeq(slices.Collect(f.Ins()), f.Outs()) {
			params[i] = Of(p)
		}
	}
}

// A Field is a field of a declared struct.
type Field struct {
	Name, Tag string
	Embedded  bool
	Type      *Type
}

// SetFields completes a declared struct. The unexported fields belong to pkgPath.
func (t *Type) SetFields(pkgPath string, fields []Field) {
	s := as[structType](t)
	own := slices.Clone(s.fields)
	for i, f := range fields {
		flags := exportedFlag(f.Name)
		if f.Embedded {
			flags |= nameEmbedded
		}
		own[i].name, own[i].typ = encodeName(f.Name, f.Tag, flags), f.Type
	}
	s.pkgPath, s.fields = encodeName(pkgPath, "", 0), own
	register(s.pkgPath)
	register(unsafe.SliceData(own))
}

// A Method is a method of a declared type or interface.
type Method struct {
	Name, PkgPath string
	Type          *Type // without the receiver
	// ByWord is the code that takes the data word of an interface as its receiver, ByValue the
	// code that takes the value. The methods of an interface have neither.
	ByWord, ByValue unsafe.Pointer
}

// SetInterface completes a declared interface.
func (t *Type) SetInterface(methods []Method) {
	sortMethods(methods)
	entries := make([]interfaceMethod, len(methods))
	for i, m := range methods {
		entries[i] = interfaceMethod{m.encodeName(), register(m.Type)}
	}
	register(unsafe.SliceData(entries))
	iface := as[interfaceType](t)
	iface.pkgPath, iface.methods = nil, entries
}

// SetMethods gives a declared type its method set.
func (t *Type) SetMethods(methods []Method) {
	if len(methods) == 0 {
		return // the entries would start past the end of the descriptor
	}
	sortMethods(methods)
	table := t.methodTable()
	entries := unsafe.Slice((*methodEntry)(unsafe.Add(unsafe.Pointer(table), table.start)), len(methods))
	for i, m := range methods {
		byWord, byValue := offset(addReflectOff(m.ByWord)), offset(addReflectOff(m.ByValue))
		entries[i] = methodEntry{m.encodeName(), register(m.Type), byWord, byValue}
		if token.IsExported(m.Name) {
			table.exported++
		}
	}
	table.count = uint16(len(methods))
}

// sortMethods puts methods in the order in which the runtime matches them with an interface's.
func sortMethods(methods []Method) {
	slices.SortFunc(methods, func(a, b Method) int {
		exportedFirst := cmp.Compare(exportedFlag(b.Name), exportedFlag(a.Name))
		return cmp.Or(exportedFirst, cmp.Compare(a.Name, b.Name), cmp.Compare(a.PkgPath, b.PkgPath))
	})
}

// Record returns a struct type with fields of the given types. Those for which blank reports
// true take no part in comparisons; blank may be nil.
func Record(fields []*Type, blank func(i int) bool) *Type {
	list := make([]reflect.StructField, len(fields))
	var compared []int
	for i, f := range fields {
		list[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: f.Reflect()}
		if blank != nil && blank(i) {
			list[i].Name, list[i].PkgPath = "_", "main"
		} else {
			compared = append(compared, i)
		}
	}
	t := Of(reflect.StructOf(list))
	if len(compared) == len(fields) || t.equal == nil {
		return t
	}
	// Package reflect would compare the blank fields too.
	layout := as[structType](t).fields
	equal := func(p, q unsafe.Pointer) bool {
		for _, i := range compared {
			if f := layout[i]; !f.typ.equal(unsafe.Add(p, f.offset), unsafe.Add(q, f.offset)) {
				return false
			}
		}
		return true
	}
	register(&equal)
	t = Declare(Declaration{Shape: t, String: t.Reflect().String()})
	t.equal = equal
	return t
}

// Offset returns where field i of a struct starts.
func (t *Type) Offset(i int) uintptr { return as[structType](t).fields[i].offset }

// The bits of the first byte of an encoded name.
const (
	nameExported = 1 << iota
	nameHasTag
	nameHasPkgPath
	nameEmbedded
)

func exportedFlag(name string) byte {
	if token.IsExported(name) {
		return nameExported
	}
	return 0
}

func encodeName(name, tag string, flags byte, suffix ...byte) *byte {
	b := append(binary.AppendUvarint([]byte{flags}, uint64(len(name))), name...)
	if tag != "" {
		b[0] |= nameHasTag
		b = append(binary.AppendUvarint(b, uint64(len(tag))), tag...)
	}
	// The runtime takes the address of the text even when that is empty.
	return &append(append(b, suffix...), 0)[0]
}

func (m Method) encodeName() offset {
	if token.IsExported(m.Name) {
		return register(encodeName(m.Name, "", nameExported))
	}
	pkgPath := register(encodeName(m.PkgPath, "", 0))
	return register(encodeName(m.Name, "", nameHasPkgPath, binary.NativeEndian.AppendUint32(nil, uint32(pkgPath))...))
}

// register keeps *p alive for ever and returns the offset that stands for it.
func register[T any](p *T) offset { return offset(addReflectOff(unsafe.Pointer(p))) }

func bytesOf(t *Type, n uintptr) []byte { return unsafe.Slice(as[byte](t), n) }
