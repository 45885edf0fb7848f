package load

import (
	"fmt"
	"regexp"
	"sync"
)

// usedAsSlice matches go/types' words, which are all that it gives, for a device array where a slice must be.
var usedAsSlice = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(cannot index|cannot range over|cannot slice|invalid argument:) (.+) ` +
		`\([a-z ]+ of (?:[a-z]+ )?type \*gpu\.Array\[.*\]\)( for built-in len)?$`)
})

// arrayHint returns what to add to an error of the type checker, which is mostly nothing.
func arrayHint(message string) string {
	match := usedAsSlice().FindStringSubmatch(message)
	if match == nil {
		return ""
	}
	hint := map[string]string{
		"cannot index":      "use %[1]s.At(i) and %[1]s.Set(i, v), or in a kernel %[1]s.Data()[i]",
		"cannot range over": "range over %[1]s.Data() in a kernel, and over %[1]s.ToHost() on the host",
		"cannot slice":      "use %[1]s.Slice(low, high)",
		" for built-in len": "use %[1]s.Len()",
	}
	if text := hint[match[1]] + hint[match[3]]; text != "" {
		return "\n\ta device array is no slice: " + fmt.Sprintf(text, match[2])
	}
	return ""
}
