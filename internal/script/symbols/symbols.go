// Package symbols links the packages that scripts import into the program, and hands their
// functions, variables and types to the interpreter:
//
//	generated tables -> Set (one a session, with its own streams and arguments) -> internal/host
package symbols

import (
	"reflect"
	"sync"

	"github.com/gpurepl/gpurepl/internal/script/symbols/std"
)

type table = std.Table

// own holds the tables of this module's packages.
var own = map[string]table{}

// A Set is one session's view of the compiled packages. It is safe for concurrent use.
type Set struct {
	mu        sync.Mutex
	overrides map[string]func() map[string]any
}

// Override replaces or adds symbols of a package. The function runs when the package is first used,
// and its values follow the convention of the tables. A name "T.M" replaces a method.
func (s *Set) Override(path string, symbols func() map[string]any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.overrides == nil {
		s.overrides = map[string]func() map[string]any{}
	}
	s.overrides[path] = symbols
}

// Lookup returns a package's functions, its addressable variables and nil pointers to its types,
// or nil if it is not a compiled package.
func (s *Set) Lookup(path string) map[string]reflect.Value {
	rows, found := std.Tables[path]
	if !found {
		rows, found = own[path]
	}
	s.mu.Lock()
	override := s.overrides[path]
	s.mu.Unlock()
	if !found && override == nil {
		return nil
	}
	values := make(map[string]reflect.Value, len(rows))
	add := func(name string, symbol any) {
		v := reflect.ValueOf(symbol)
		if v.Kind() == reflect.Pointer && !v.IsNil() {
			v = v.Elem()
		}
		values[name] = v
	}
	for _, row := range rows {
		add(row.Name, row.Value)
	}
	if override != nil {
		for name, symbol := range override() {
			add(name, symbol)
		}
	}
	return values
}
