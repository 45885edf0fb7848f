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

func noDeferInLoop(out []int) {
	for i := range out {
		defer func() { out[i] = 1 }() // cannot use defer in a loop
	}
}

func noDeferInRangeOverFunc(out []int) {
	for v := range slices.Values(out) {
		defer func() { out[0] = v }() // cannot use defer in a loop
	}
}

func noRecover(out []int) {
	defer func() { recover() }() // gpu.Try catches a fault
}

var failure error

func noUnknownType(out []int) {
	if _, ok := failure.(fmt.Stringer); ok { // known only at a launch
		out[0] = 1
	}
}

func noConcatenation(out []int) {
	s := "a"
	out[0] = len(s + s) // cannot build or convert strings
}

func noSprintf(out []int) {
	out[0] = len(fmt.Sprintf("%d", out[0])) // except in panic(fmt.Sprintf(...))
}

func noPanicWithSlice(out []int) {
	panic(out) // but no []int
}

type shortRow struct{ row []int }

func (*shortRow) Error() string { return "short" }

func noErrorWithSlice(out []int) {
	panic(&shortRow{out}) // format the fields that matter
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
	out[0] = len(make([]int, out[1])) // needs a size that follows from
}

var starts []int

func noMakeOfDifference(out []int, i int) {
	out[0] = len(make([]int, starts[i+1]-starts[i])) // needs a size that follows from
}

func noMakeByThread(out []int, w int) {
	i := gpu.GlobalIdx().X
	out[0] = len(make([]int, len(out[i:(i+1)*w]))) // needs a size that follows from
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
	out[1] = len(copied[out[2]].name) // a string from the host
}

func measure(s string, n int) int {
	if n > 0 {
		return measure(s, n-1)
	}
	return len(s) + 1 // title is a string from the host
}

func noPassedHostString(out []int) { out[0] = measure(title, out[1]) }

func noUnknownFunction(out []int) {
	named[out[0]].run() // is known only at a launch
}

func noCloning(out []int) {
	slices.Sort(slices.Clone(out)) // slices.Clone, whose result needs a heap
}

func noChangedRow(out []int) {
	grid[out[0]] = out // cannot change a []int in grid
}

type link struct {
	next  *link
	names map[int]string
	held  any
}

func noRelinking(n *link) {
	for ; n.next != nil; n = n.next {
	}
	n.next = n // cannot change a pointer
}

func noChangedMap(all []link) {
	all[0].names = all[1].names // cannot change a map[int]string
}

func noChangedInterface(all []link) {
	all[0].held = 1 // cannot change a value of an interface type
}

func noSortedRows(rows [][]int) {
	slices.Reverse(rows) // cannot change a []int in rows
}

func noResult() int { return 1 } // has results

func noAssignment() {
	counter++ // cannot assign to the outer variable counter
}

func noAssignmentThroughSlice(i int) {
	s := cells[:]
	s[i] = 1 // cannot assign to the outer variable cells
}

func noReslicing() {
	holder.items = holder.items[1:] // cannot change a []int in holder.items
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

func noKeptAcrossGoto(out []int) {
	var all [4]*int
	i := 0
	if out[0] == 1 {
		goto count
	}
keep:
	all[i] = new(i) // still referred to
count:
	if i++; i < 3 {
		goto keep
	}
	out[0] = *all[out[1]]
}

func noKeptInPhiAcrossGoto(out []int) {
	var last, before *int
	i := 0
	if out[0] == 1 {
		goto count
	}
keep:
	before, last = last, new(i) // still referred to
count:
	if i++; i < 3 {
		goto keep
	}
	out[0] = *before + *last
}

func leave(n int, into **int) int {
	x := n // x is still referred to
	var deeper *int
	if *into = &x; n > 0 {
		leave(n-1, &deeper)
		return *deeper
	}
	return 0
}

func noStoredThroughCaller(out []int) {
	var p *int
	out[0] = leave(out[1], &p)
}

func set(n int, into **int, p *int) {
	if *into = p; n > 0 {
		set(n-1, into, p)
	}
}

func lend(n int, into **int) {
	x := n // x is still referred to
	if set(n, into, &x); n > 0 {
		var own *int
		lend(n-1, &own)
		x += *own
	}
}

func noStoredByAnother(out []int) { lend(out[0], new(*int)) }

func noKeptInLoopVariable(out []int) {
	for i, kept := 0, [2]*int{}; i < len(out); i++ {
		x := i // x is still referred to
		if kept[i&1] = &x; i > 0 {
			out[i] = *kept[1-i&1]
		}
	}
}

func with(all [100]*int, i int, p *int) [100]*int { all[i] = p; return all }

func first(all [100]*int) int { return *all[0] }

func noKeptInLargeValue(out []int) {
	var all [100]*int
	for i := range out {
		all = with(all, i, new(i)) // still referred to
	}
	out[0] = first(all)
}

func noLargeValueInInterface(out []int) {
	var all [4]any
	for i := range out {
		all[i] = [100]int{i} // too large to outlive its iteration
	}
	out[0] = all[out[1]].([100]int)[0]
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
