// Package ansi finds out whether the terminal obeys escape sequences, which on Windows it must be asked to.
package ansi

import "sync"

var enabled = sync.OnceValue(enable)

// Enable makes the terminal of standard output obey escape sequences, and reports whether it does.
func Enable() bool { return enabled() }
