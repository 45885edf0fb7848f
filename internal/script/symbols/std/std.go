// Package std holds the generated symbol tables of the standard library, for package symbols.
package std

// A Table lists a package's compiled symbols. It is static data, so linking it costs no start-up time.
// A Value is a function, the address of a variable, or a nil pointer to a type.
type Table = []struct {
	Name  string
	Value any
}
