package session

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/session/entry"
)

const (
	shownWhole = 256  // the longest slice or array that is shown whole
	shownParts = 4096 // the most elements and fields, at all levels, of a value that is shown whole
	shownEnds  = 8    // the elements at each end of a long slice; half as many at each level below
)

// Format spells a value of type t as fmt.Print does, except that a function shows its type, and a
// value that is large or contains itself is shortened. With fieldNames it follows the verb %+v.
func Format(value any, t types.Type, fieldNames bool) string {
	switch v := reflect.ValueOf(value); {
	case !v.IsValid() || printsItself(v):
		return fmt.Sprint(value)
	case v.Kind() == reflect.Func && !v.IsNil() && t != nil:
		return entry.TypeString(t)
	default:
		return shorten(v, shownEnds, fieldNames)
	}
}

func printsItself(v reflect.Value) bool {
	return v.CanInterface() && slices.ContainsFunc(printers, v.Type().Implements)
}

var printers = []reflect.Type{
	reflect.TypeFor[fmt.Formatter](), reflect.TypeFor[fmt.Stringer](), reflect.TypeFor[error](),
}

func shorten(v reflect.Value, ends int, fieldNames bool) string {
	if v.Kind() == reflect.Interface && !v.IsNil() {
		v = v.Elem()
	}
	inner, prefix := v, ""
	if v.Kind() == reflect.Pointer && !v.IsNil() && !printsItself(v) && v.Elem().Kind() != reflect.Interface {
		inner, prefix = v.Elem(), "&" // fmt follows only the outermost pointer
	}
	if whole := spend(inner, shownParts) >= 0; whole && fieldNames {
		return fmt.Sprintf("%+v", v)
	} else if whole {
		return fmt.Sprint(v)
	}
	var parts []string
	switch {
	case ends == 0:
		return "..."
	case inner.Kind() == reflect.Map:
		return fmt.Sprintf("%smap[...] (len %d)", prefix, inner.Len())
	case inner.Kind() == reflect.Struct:
		for field, value := range inner.Fields() {
			text := shorten(value, ends/2, fieldNames)
			if fieldNames {
				text = field.Name + ":" + text
			}
			parts = append(parts, text)
		}
		return prefix + "{" + strings.Join(parts, " ") + "}"
	}
	n, suffix := inner.Len(), ""
	for i := 0; i < n; i++ {
		if i == ends && n > 2*ends {
			parts, i, suffix = append(parts, "..."), n-ends, fmt.Sprintf(" (len %d)", n)
		}
		parts = append(parts, shorten(inner.Index(i), ends/2, fieldNames))
	}
	return prefix + "[" + strings.Join(parts, " ") + "]" + suffix
}

// spend takes the parts that fmt would print of v from a budget, and stops when that is negative.
func spend(v reflect.Value, budget int) int {
	if budget < 0 || !v.IsValid() || printsItself(v) {
		return budget - 1
	}
	budget--
	switch v.Kind() {
	case reflect.Interface:
		return spend(v.Elem(), budget)
	case reflect.Struct:
		for i := range v.NumField() {
			budget = spend(v.Field(i), budget)
		}
	case reflect.Map:
		for pair := v.MapRange(); budget >= 0 && pair.Next(); {
			budget = spend(pair.Value(), spend(pair.Key(), budget))
		}
	case reflect.Slice, reflect.Array:
		if v.Len() > shownWhole {
			return -1
		}
		for i := 0; i < v.Len() && budget >= 0; i++ {
			budget = spend(v.Index(i), budget)
		}
	}
	return budget
}
