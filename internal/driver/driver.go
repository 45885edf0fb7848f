// Package driver is the one interface through which all device work goes:
//
//	gpu, gpu/cu -> Driver -+-> libcuda    NVIDIA's driver, through purego
//	                       +-> simdriver  the PTX simulator
//	                       +-> worker     either of them, in a child process
//
// Package platform chooses among them. The interface and the constants come from package table.
package driver

//go:generate go run ./gen

import (
	"errors"
	"fmt"
	"strings"
)

// The oldest driver and the oldest GPU that work.
const (
	MinVersion = 12000 // as DriverGetVersion returns it
	MinSM      = 70
)

// The streams that cuda.h names CU_STREAM_LEGACY, which is the default stream, and CU_STREAM_PER_THREAD.
const (
	LegacyStream    = 1
	PerThreadStream = 2
)

// ErrPerThreadStream is why PerThreadStream is refused: work and the wait for it could go to different streams.
var ErrPerThreadStream = errors.New("stream 2 is CU_STREAM_PER_THREAD, " +
	"and a goroutine moves between threads: give each goroutine a stream from StreamCreate")

// FatbinMagic starts a fatbin.
const FatbinMagic = "\x50\xed\x55\xba"

// AllHostAllocFlags has every flag of MemHostAlloc.
const AllHostAllocFlags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED

// Release formats what DriverGetVersion returns, such as "13.0".
func Release(version int) string { return fmt.Sprintf("%d.%d", version/1000, version%1000/10) }

// JITOptions holds the numeric settings of a load or a link. The logs are always collected.
type JITOptions map[JITOption]int

// A JITLog is what the PTX compiler and the linker said.
type JITLog struct {
	Info, Error  string
	Milliseconds float32
}

// A Restarter is a Driver that lives in another process.
type Restarter interface {
	Driver
	// Kill ends the process. Calls in progress and later calls fail with ErrLost.
	Kill()
	// Restart kills the process if it lives and starts another, with the driver started.
	// No handle or device address survives. Pinned memory stays readable until MemFreeHost,
	// but is no longer pinned.
	Restart() error
}

func enumName[T ~int32](v T, kind string, names map[T]string) string {
	if name, ok := names[v]; ok {
		return name
	}
	return fmt.Sprintf("%s(%d)", kind, int32(v))
}

func flagNames[T ~uint32](v T, kind string, names map[T]string) string {
	if name, ok := names[v]; ok {
		return name
	}
	var parts []string
	for bit := T(1); bit != 0; bit <<= 1 {
		if name, ok := names[bit]; ok && v&bit != 0 {
			parts = append(parts, name)
			v &^= bit
		}
	}
	if v != 0 || parts == nil {
		parts = append(parts, fmt.Sprintf("%s(%#x)", kind, uint32(v)))
	}
	return strings.Join(parts, "|")
}
