// Each function whose name starts with "no" must be refused, at the line that has a comment,
// with the comment's words.
package main

import (
	"errors"
	"fmt"
	"gpu"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"
)

var (
	lookup  map[int]int
	queue   chan int
	title   string
	grid    [][]int
	counter int
	cells   [4]int
	holder  struct{ items []int }
)

func noMap(out []int) {
	out[0] = lookup[1] // cannot use maps
}

func noMapRange(out []int) {
	for k := range lookup { // cannot use maps
		out[0] = k
	}
}

func noSend() {
	queue <- 1 // cannot use channels
}

func noGo(out []int) {
	go noMap(out) // cannot start goroutines
}

func noDefer(out []int) {
	defer func() { out[0] = 1 }() // cannot use defer
}

func noAssertion(out []int) {
	var x any = out[0]
	out[1] = x.(int) // cannot use interfaces
}

func noMethodOfInterface(out []int) {
	var s fmt.Stringer
	out[0] = len(s.String()) // cannot use interfaces
}

func noAppend(out []int) {
	_ = append(out, 1) // cannot use append
}

func noConcatenation(out []int) {
	s := "a"
	out[0] = len(s + s) // cannot build or convert strings
}

func noSprintf(out []int) {
	panic(fmt.Sprintf("%d", out[0])) // cannot call fmt.Sprintf
}

func noPanicWithNumber(out []int) {
	panic(out[0]) // only with a constant string
}

func noErrors() {
	_ = errors.New("x") // cannot call errors.New
}

func noLibrary(out []int) {
	out[0] = strings.Count("a", "b") // cannot call strings.Count
}

func noRandom(out []int) {
	out[0] = rand.Int() // use gpu.NewRand
}

func noSyncAtomic(out []int64) {
	atomic.AddInt64(&out[0], 1) // use gpu.AtomicAdd
}

func noUnsafe(out []int32) {
	out[0] = *(*int32)(unsafe.Pointer(&out[1])) // package unsafe
}

func noHostCall() {
	gpu.Sync() // gpu.Sync works on the host only
}

func noToHost(a *gpu.Array[int]) {
	a.ToHost() // works on the host only
}

func noMake(out []int) {
	out[0] = len(make([]int, out[1])) // needs a constant size
}

func noHostString(out []int) {
	out[0] = len(title) // title is a string from the host
}

var named [3]struct {
	name  string
	value int
	run   func()
}

func noCopiedHostString(out []int) {
	copied := named
	out[0] = copied[out[1]].value
	out[1] = len(copied[out[2]].name) // named[0].name is a string from the host
}

func measure(s string, n int) int {
	if n > 0 {
		return measure(s, n-1)
	}
	return len(s) + 1 // title is a string from the host
}

func noPassedHostString(out []int) { out[0] = measure(title, out[1]) }

func noUnknownFunction(out []int) {
	named[out[0]].run() // named[0].run is known only at a launch
}

func noSorting(out []int) {
	slices.Sort(out) // cannot call slices.Sort
}

func noNestedVariable(out []int) {
	out[0] = grid[1][2] // use one flat slice
}

func noNestedParameter(rows [][]float32) {} // rows is a [][]float32

func noResult() int { return 1 } // has results

func noAssignment() {
	counter++ // cannot assign to the outer variable counter
}

func noAssignmentThroughSlice(i int) {
	s := cells[:]
	s[i] = 1 // cannot assign to the outer variable cells
}

func noReslicing() {
	holder.items = holder.items[1:] // cannot change holder.items
}

func noKeptPointer(out []int) {
	var last *int
	for i := range out {
		x := i // x is still referred to
		if last != nil {
			out[i] = *last
		}
		last = &x
	}
}

func noKeptPointers(out []int) {
	var all [4]*int
	for i := range out {
		all[i] = new(int) // still referred to
	}
	*all[out[0]] = 1
}

func chain(n int) *int {
	x := n // x is still referred to
	if n > 0 {
		x += *chain(n - 1)
	}
	return &x
}

func noChosenPointers(out []int, all [2]*struct{ items []int }) {
	if all[out[0]] == all[out[1]] { // compare indices instead
		out[2] = 1
	}
}

func noHugeLocal(out []int) {
	var scratch [1 << 20]int // too large for a thread's own memory
	out[0] = scratch[out[1]]
}

func noHugeShared(out []int) {
	out[0] = gpu.Shared[[1 << 13]int]()[0] // use gpu.DynamicShared
}

func noSharedPointers() {
	gpu.Shared[[]int]() // but no []int
}

func noPrintedSlice(out []int) {
	fmt.Println(out) // but no []int
}

func noAsmType(out []uint32, x float32) {
	out[0] = gpu.Asm[uint32]("add.u32 %0, %1, 1;", x) // %1 is a float32
}

func noAsmOperand() {
	gpu.AsmDo("add.u32 %0, %1, 1;", int32(1)) // there is no %1
}

func noAsmInstruction() {
	gpu.AsmDo("frobnicate;") // frobnicate
}

func noDeadPointer(out []int) { out[0] = *chain(out[1]) }

func inner(out []int) { noMap(out) }

func outer(out []int) { inner(out) }

func main() {}
