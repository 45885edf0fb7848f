package gpu

import (
	"time"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/gpurt/geometry"
	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// A Config says how many threads a launch has and where it runs. It starts as Grid or Cover.
type Config struct {
	// c never changes. As one word, a Config crosses from a script in a register, which is much quicker.
	c *gpurt.Config
}

// changed returns a copy to change.
func (c Config) changed() Config {
	var next gpurt.Config
	if c.c != nil {
		next = *c.c
	}
	return Config{&next}
}

// Grid asks for X, Y and Z blocks, 1 where not given. It needs a Block.
func Grid(dims ...int) Config { return sized(geometry.Request{Grid: geometry.NewDims(dims)}) }

func sized(r geometry.Request) Config { return Config{&gpurt.Config{Request: r}} }

// Cover asks for at least that many threads on each axis, so the kernel must guard its indices.
// Unless Block is set it picks a block of whole warps.
func Cover(dims ...int) Config {
	return sized(geometry.Request{Grid: geometry.NewDims(dims), Cover: true})
}

// Block sets the threads of a block in X, Y and Z, 1 where not given.
func (c Config) Block(dims ...int) Config {
	c = c.changed()
	c.c.Block = geometry.NewDims(dims)
	return c
}

// Shared gives each block that many bytes for DynamicShared, up to the device's limit.
func (c Config) Shared(bytes int) Config {
	c = c.changed()
	c.c.Shared = bytes
	return c
}

// On queues the launch on s. A nil s is the default stream, which is ordered with all the others.
func (c Config) On(s *Stream) Config {
	c = c.changed()
	c.c.Stream = s.core()
	return c
}

// String returns the calls that make c.
func (c Config) String() string { return c.changed().c.String() }

// Launch queues a kernel: a function, closure or generic instance without results, or a *Kernel.
//
// A []T parameter takes an *Array[T] or a host slice. Host slices are copied in, and back if the
// kernel may write them, and a launch that has any waits for the kernel to end.
//
//go:noinline
func Launch(kernel any, c Config, args ...any) {
	c = c.changed()
	c.c.Caller = abi.CallerPC()
	process.launch(kernel, c, args...)
}

func (b bound) launch(kernel any, c Config, args ...any) {
	if c.c == nil {
		c = c.changed()
	}
	if k, ok := kernel.(*Kernel); ok {
		b.rt.LaunchKernel(k.core(), c.c, args)
	} else {
		b.rt.Launch(kernel, c.c, args)
	}
}

// For runs body(0) to body(n-1) in parallel on the device. The body may use no barriers or shared memory.
func For(n int, body func(i int)) { process.rt.For(n, body) }

// For2 is For over the rows and columns of a matrix. Neighbouring threads differ in x.
func For2(rows, cols int, body func(y, x int)) { process.rt.For2(rows, cols, body) }

// For3 is For over planes, rows and columns. Neighbouring threads differ in x.
func For3(planes, rows, cols int, body func(z, y, x int)) { process.rt.For3(planes, rows, cols, body) }

// Sync waits for all streams of the current device.
func Sync() { process.rt.Sync() }

// Time returns the device time from before f to after it, less the time spent compiling.
// On the simulator it predicts nothing.
func Time(f func()) time.Duration { return process.rt.Time(f) }
