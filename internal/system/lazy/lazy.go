// Package lazy puts off work that would otherwise delay the start of every script.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is regexp.MustCompile at the first use. It pays for Unicode classes and long patterns.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
