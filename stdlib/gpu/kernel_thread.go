package gpu

import "github.com/gpurepl/gpurepl/internal/gpurt"

// The compiler knows the functions of the kernel_ files by name. A body that only panics is what
// runs on the host; any other body is compiled like the user's own code.

// onHost is the error of an intrinsic that was called outside a kernel.
func onHost(name string) error {
	return gpurt.Misuse("", "gpu."+name+" works only in a kernel: run the function with gpu.Launch or gpu.For")
}

// Dim3 is a size or a position on the three axes of a launch.
type Dim3 struct{ X, Y, Z int }

// WarpSize is the number of threads in a full warp.
const WarpSize = 32

// ThreadIdx returns the position of the calling thread in its block.
func ThreadIdx() Dim3 { panic(onHost("ThreadIdx")) }

// BlockIdx returns the position of the calling thread's block in the grid.
func BlockIdx() Dim3 { panic(onHost("BlockIdx")) }

// BlockDim returns the size of a block, in threads.
func BlockDim() Dim3 { panic(onHost("BlockDim")) }

// GridDim returns the size of the grid, in blocks.
func GridDim() Dim3 { panic(onHost("GridDim")) }

// GlobalIdx returns the position of the calling thread in the whole launch:
// BlockIdx*BlockDim + ThreadIdx on each axis.
func GlobalIdx() Dim3 { panic(onHost("GlobalIdx")) }

// GlobalDim returns the size of the whole launch in threads: GridDim*BlockDim on each axis.
func GlobalDim() Dim3 { panic(onHost("GlobalDim")) }

// LaneID returns the calling thread's number in its warp, from 0 to 31.
func LaneID() int { panic(onHost("LaneID")) }

// Shared returns a variable that the threads of a block share. Each call in the source, and each
// generic instance of it, has its own. Its value is undefined until a thread writes it.
func Shared[T any]() *T { panic(onHost("Shared")) }

// DynamicShared returns the block's shared memory of the size given to Config.Shared,
// as many elements as fit. All calls return the same memory.
func DynamicShared[T any]() []T { panic(onHost("DynamicShared")) }

// DynamicSharedAt returns n elements of the memory that DynamicShared gives, starting offset bytes into it.
// Elements that are misaligned or do not fit are a fault.
func DynamicSharedAt[T any](offset, n int) []T { panic(onHost("DynamicSharedAt")) }

// SyncThreads waits until every thread of the block has reached this call or has ended.
// What they wrote before it is visible to all of them after it.
func SyncThreads() { panic(onHost("SyncThreads")) }

// SyncThreadsOr is SyncThreads, and reports whether b is true in some thread of the block.
func SyncThreadsOr(b bool) bool { panic(onHost("SyncThreadsOr")) }

// SyncThreadsAnd is SyncThreads, and reports whether b is true in every thread that has not ended.
func SyncThreadsAnd(b bool) bool { panic(onHost("SyncThreadsAnd")) }

// SyncThreadsCount is SyncThreads, and returns in how many threads of the block b is true.
func SyncThreadsCount(b bool) int { panic(onHost("SyncThreadsCount")) }

// SyncGrid is SyncThreads for all threads of the launch. They must all be on the device at once,
// so a launch with too many blocks is an error, which says how many fit.
func SyncGrid() { panic(onHost("SyncGrid")) }

// ThreadFence orders the calling thread's memory accesses for the whole device: a thread that
// sees an atomic made after the fence, and then fences, also sees the writes made before it.
func ThreadFence() { panic(onHost("ThreadFence")) }
