// Package layercore is the compiled part of the generic layers of stdlib: instances of the standard
// library's generic code, at types that serve any script.
package layercore

import (
	"crypto/hkdf"
	"crypto/pbkdf2"
	"database/sql"
	"fmt"
	"hash"
	"hash/maphash"
	"iter"
	"runtime"
	"slices"
	"time"
	"unique"
	"unsafe"
	"weak"
)

// Sort sorts x if it is a slice of a predeclared type, and reports whether it was.
func Sort(x any) bool {
	return sortAs[int](x) || sortAs[float32](x) || sortAs[float64](x) || sortAs[string](x) ||
		sortAs[int32](x) || sortAs[int64](x) || sortAs[uint8](x) || sortAs[uint32](x) || sortAs[uint64](x)
}

func sortAs[E int | int32 | int64 | uint8 | uint32 | uint64 | float32 | float64 | string](x any) bool {
	s, ok := x.([]E)
	slices.Sort(s)
	return ok
}

// Pull is iter.Pull for a sequence that passes its values by other means.
func Pull(seq func(pause func() bool)) (resume func() bool, stop func()) {
	next, stop := iter.Pull(func(yield func(struct{}) bool) {
		seq(func() bool { return yield(struct{}{}) })
	})
	return func() bool { _, ok := next(); return ok }, stop
}

// A Handle is a unique.Handle[any]. The field hides that type, which the layer of unique replaces.
type Handle struct{ word *byte }

// Intern returns the handle of v.
func Intern(v any) Handle {
	h := unique.Make(v)
	return *(*Handle)(unsafe.Pointer(&h))
}

// Value returns the value that h stands for.
func (h Handle) Value() any { return (*unique.Handle[any])(unsafe.Pointer(&h)).Value() }

// Weak is a weak pointer to anything.
type Weak struct{ pointer any }

// MakeWeak returns a weak pointer to where p points.
func MakeWeak(p unsafe.Pointer) Weak {
	if p == nil {
		return Weak{}
	}
	return Weak{weak.Make((*byte)(p))}
}

// Value returns the pointer, or nil.
func (w Weak) Value() unsafe.Pointer {
	p, _ := w.pointer.(weak.Pointer[byte])
	return unsafe.Pointer(p.Value())
}

// AddCleanup calls f some time after the object at p becomes unreachable.
func AddCleanup(p unsafe.Pointer, f func()) runtime.Cleanup {
	return runtime.AddCleanup((*byte)(p), func(f func()) { f() }, f)
}

// WriteHash is maphash.WriteComparable.
func WriteHash(h *maphash.Hash, v any) { maphash.WriteComparable(h, v) }

// HKDFExtract is hkdf.Extract.
func HKDFExtract(h func() hash.Hash, secret, salt []byte) ([]byte, error) {
	return hkdf.Extract(h, secret, salt)
}

// HKDFExpand is hkdf.Expand.
func HKDFExpand(h func() hash.Hash, key []byte, info string, length int) ([]byte, error) {
	return hkdf.Expand(h, key, info, length)
}

// PBKDF2 is pbkdf2.Key.
func PBKDF2(h func() hash.Hash, password string, salt []byte, iter, length int) ([]byte, error) {
	return pbkdf2.Key(h, password, salt, iter, length)
}

// Scan converts a database's value and stores it in *dest.
func Scan(dest, value any) error {
	for _, scan := range []func(dest, value any) (bool, error){
		scanAs[string], scanAs[[]byte], scanAs[bool], scanAs[time.Time], scanAs[any], scanAs[float32], scanAs[float64],
		scanAs[int], scanAs[int8], scanAs[int16], scanAs[int32], scanAs[int64],
		scanAs[uint], scanAs[uint8], scanAs[uint16], scanAs[uint32], scanAs[uint64],
	} {
		if ok, err := scan(dest, value); ok {
			return err
		}
	}
	return fmt.Errorf("in a script, sql.Null cannot scan into %T: give the type a Scan method", dest)
}

func scanAs[T any](dest, value any) (bool, error) {
	p, ok := dest.(*T)
	if !ok {
		return false, nil
	}
	var n sql.Null[T]
	err := n.Scan(value)
	*p = n.V
	return true, err
}
