package sim

import (
	"cmp"
	"io"
	"sync"
)

// The simulated device has the limits of an H100.
const (
	Architecture                = 90
	Multiprocessors             = 132
	MaxThreadsPerMultiprocessor = 2048
	MaxBlocksPerMultiprocessor  = 32
	MaxThreadsPerBlock          = 1024
	MaxSharedBytes              = 227 << 10
	MaxLocalBytes               = 512 << 10 // for each thread

	maxStaticSharedBytes = 48 << 10
	maxConstBytes        = 64 << 10
	maxParamBytes        = 32764
)

// MaxAlloc is the default of Options.Memory.
const MaxAlloc = 8 << 30

// Options configure a Machine.
type Options struct {
	// NoCheck turns off the search for data races, uninitialized reads and threads
	// at different barriers. What would crash or hang a GPU is still an error.
	NoCheck bool
	// Memory is how many bytes Alloc gives out in all.
	Memory int
	// Stdout receives the text of vprintf, and Stderr that of failed assertions.
	Stdout, Stderr io.Writer
}

// A Machine is one address space, with the streams whose work shares it. Its
// methods may be called from any goroutine.
type Machine struct {
	options Options
	memory  memory
	order   order
	// working is held by a launch or a copy, which own the contents of all regions.
	working   sync.Mutex
	launches  int
	heapBytes uint64 // given out by malloc in kernels
}

// New returns a machine with no memory allocated.
func New(options Options) *Machine {
	options.Memory = cmp.Or(options.Memory, MaxAlloc)
	options.Stdout = cmp.Or(options.Stdout, io.Discard)
	options.Stderr = cmp.Or(options.Stderr, io.Discard)
	return &Machine{options: options}
}
