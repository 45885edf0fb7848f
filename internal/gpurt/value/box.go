package value

import (
	"go/types"
	"reflect"
	"unsafe"
)

var basics = map[types.BasicKind]any{
	types.Bool: false, types.String: "",
	types.Int: 0, types.Int8: int8(0), types.Int16: int16(0), types.Int32: int32(0), types.Int64: int64(0),
	types.Uint: uint(0), types.Uint8: uint8(0), types.Uint16: uint16(0),
	types.Uint32: uint32(0), types.Uint64: uint64(0),
	types.Uintptr: uintptr(0), types.Float32: float32(0), types.Float64: 0.0,
	types.Complex64: complex64(0), types.Complex128: 0i,
}

// Box copies a value that a kernel can format, and whose type exists only as source. The copy has the structure
// of the type, but not its name or its methods.
func Box(t types.Type, p unsafe.Pointer) any { return reflect.NewAt(unnamed(t), p).Elem().Interface() }

func unnamed(t types.Type) reflect.Type {
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		return reflect.TypeFor[unsafe.Pointer]()
	case *types.Interface:
		if u.Empty() {
			return reflect.TypeFor[any]()
		}
		return reflect.TypeFor[error]()
	case *types.Array:
		return reflect.ArrayOf(int(u.Len()), unnamed(u.Elem()))
	case *types.Struct:
		var fields []reflect.StructField
		for f := range u.Fields() {
			field := reflect.StructField{Name: f.Name(), Type: unnamed(f.Type())}
			if !f.Exported() {
				field.PkgPath = "main"
			}
			fields = append(fields, field)
		}
		return reflect.StructOf(fields)
	}
	return reflect.TypeOf(basics[Kind(t)])
}
