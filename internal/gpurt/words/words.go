// Package words puts counts and sizes into the runtime's messages.
package words

import "fmt"

// Count returns n with the noun that suits it.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Bytes words a size for people.
func Bytes(n int) string {
	if n < 1<<10 {
		return Count(n, "byte", "bytes")
	}
	size, unit := float64(n)/(1<<10), 0
	for ; size >= 1<<10; unit++ {
		size /= 1 << 10
	}
	return fmt.Sprintf("%.4g %ciB", size, "KMGTPE"[unit])
}
