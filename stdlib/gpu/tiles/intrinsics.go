package tiles

import (
	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// The compiler knows these functions by name. Where it says "constant", the value is known while the
// source is translated, and a branch that it rules out is never compiled. The operators && and ||
// keep it so only in the condition of an if.

func onHost() error {
	return gpurt.Misuse("", "package tiles works only in a kernel: run the function with gpu.Launch")
}

// A form is a way to multiply and to copy. The numbers are those of kernel.TileForm.
type form int

const (
	scalarForm form = iota // FMA and ordinary loads
	warpForm               // mma.sync and cp.async
	groupForm              // wgmma and bulk tensor copies
)

// A format is the type of a tile's elements.
type format int

const (
	unfit format = iota
	f16
	bf16
	tf32
	f32
)

// hardware is the constant form that the kernel is compiled for.
func hardware() form { panic(onHost()) }

// threads is the constant size of the block.
func threads() int { panic(onHost()) }

// rowsOf and colsOf are the constant sizes of a shape such as [128][64]float32.
func rowsOf[S any]() int { panic(onHost()) }
func colsOf[S any]() int { panic(onHost()) }

// formatOf is the constant format of a type.
func formatOf[T any]() format { panic(onHost()) }

// elementsOf is that of a shape's elements.
func elementsOf[S any]() format { panic(onHost()) }

// refuse ends the compilation, so only constant conditions may lead to it. The message is formatted
// with the constants, and S is written for the word SHAPE.
func refuse[S any](message string, constants ...int) { panic(onHost()) }

// repeat compiles a function literal once for each constant from 0 to n-1. Arrays that only such
// constants index stay in registers.
func repeat(n int, body func(i int)) { panic(onHost()) }

// choose is an if that never becomes a branch.
func choose[T int | uint32 | float32](cond bool, yes, no T) T { panic(onHost()) }

// advance returns the address n elements after p.
func advance[T any](p *T, n int) *T { panic(onHost()) }

// scratch returns a variable of the thread's own that is not cleared.
func scratch[T any]() *T { panic(onHost()) }

// wholeWarp is warp, in a form that the driver knows to be the same in all lanes. The descriptors of
// wgmma and of bulk copies live in registers that a warp has once, and are slow to fill otherwise.
func wholeWarp() int { panic(onHost()) }

// uniform refuses the kernel if only some threads of the block can reach it, or if they may differ in a value.
func uniform(value int) { panic(onHost()) }

// together is uniform without a value, and also ends the block if one of its threads has faulted. What follows would
// wait for that thread for ever.
func together() { panic(onHost()) }

// reserve sets shared memory aside for this place in the compiled kernel: as many stages of a size as
// fit, from 1 up to most. Their number is constant. The counters belong to the thread, and start at zero.
func reserve(bytes, most int) (at uint32, stages int, barriers uint32, counters [3]*uint32) {
	panic(onHost())
}

// unpack returns where the elements of a tensor with two axes lie.
func unpack[T any](t gpu.Tensor[T]) (first *T, rowStride, colStride int) { panic(onHost()) }

// tensorMap returns the description that bulk copies need, for boxes of some rows by 128 bytes.
// The launch supplies it, so there is none for a view that the kernel made, for a rank that is no
// constant, nor for strides that the hardware refuses.
func tensorMap[T any](t gpu.Tensor[T], rank, boxRows int) (description *byte, ok bool) {
	panic(onHost())
}

// groupProduct is one chain of wgmma with its fence and its wait: for each strip of 64 rows, the steps
// of 16 along the inner axis. A is in descriptors, or else in fragments, by step and then by strip.
// All descriptors have the same upper half.
func groupProduct(sums *float32, strips, cols, steps int, isBFloat, transposed, inRegisters bool,
	fragments *uint32, a, b *uint32, upperHalf uint32,
) {
	panic(onHost())
}
