// Package hostalloc gets host memory for what comes back from a device.
package hostalloc

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/gpurt/staging"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
)

// Fits refuses a size that would end the process if Go were asked for it.
func Fits(bytes int) error {
	if limit := hostMemory(); bytes > limit {
		return fmt.Errorf("out of memory: asked for %s, but the host has %s", words.Bytes(bytes), words.Bytes(limit))
	}
	return nil
}

// Buffer returns aligned memory that is about to be overwritten.
func Buffer(bytes int) ([]byte, error) {
	if bytes < staging.Threshold {
		return value.Make(bytes, 1).Bytes(1), nil
	}
	if err := Fits(bytes); err != nil {
		return nil, err
	}
	// Clearing it, on one core, would take longer than the copy. A Builder's memory is not cleared.
	var b strings.Builder
	b.Grow(bytes)
	b.WriteByte(0)
	mem := unsafe.Slice(unsafe.StringData(b.String()), bytes)
	preferHugePages(mem)
	return mem, nil
}
