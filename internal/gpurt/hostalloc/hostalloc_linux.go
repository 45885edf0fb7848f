package hostalloc

import (
	"math"
	"syscall"
)

// hostMemory returns the size of the host's memory. Asking Go for more would end the process.
func hostMemory() int {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return math.MaxInt
	}
	return int(info.Totalram) * int(info.Unit)
}

// preferHugePages saves most of the page faults of fresh memory. It is only advice, and may be refused.
func preferHugePages(mem []byte) { _ = syscall.Madvise(mem, syscall.MADV_HUGEPAGE) }
