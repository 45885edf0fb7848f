//go:build !linux

package hostalloc

// hostMemory returns a bound on the size of the host's memory.
func hostMemory() int { return 1 << 40 }

func preferHugePages([]byte) {}
