package gpurt

import (
	"fmt"

	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/gpurt/geometry"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
)

// A Task is one call of a library such as gpu/algo: some launches on one device, with the memory
// that they share. Its errors name that call. It is for one goroutine.
type Task struct {
	op      string
	ctx     *context
	scratch []*Array
	mailbox *Pinned
	answer  *Array // in the mailbox
}

// Begin starts a task on the device of its arrays, which must be usable, or else on the current device.
func (rt *Runtime) Begin(op string, arrays []*Array) *Task {
	t := &Task{op: op}
	for _, a := range arrays {
		if a == nil {
			rt.failf(op, "an array is nil: make one with Alloc or ToDevice")
		}
		if c := a.open(op); t.ctx == nil {
			t.ctx = c
		} else if c != t.ctx {
			rt.failf(op, "the arrays are on two devices, %v and %v: copy one with gpu.Copy", t.ctx.dev, c.dev)
		}
	}
	if t.ctx == nil {
		t.ctx = rt.open(op)
	}
	return t
}

// End gives the scratch memory back. Work that is queued is not affected.
func (t *Task) End() {
	for _, a := range t.scratch {
		a.discard()
	}
	if t.mailbox != nil && t.ctx.lost.Load() == nil {
		// Read has not returned, so a kernel may yet write to it. Any failure meets the next wait.
		_ = t.mailbox.mapped.mem.release()
	}
}

// Failf panics with a *gpu.Error.
func (t *Task) Failf(format string, args ...any) { t.ctx.rt.fail(t.op, fmt.Errorf(format, args...)) }

// NeedCount fails if the argument of that name is negative.
func (t *Task) NeedCount(name string, n int) {
	if n < 0 {
		t.Failf("%s is %d, and must not be negative", name, n)
	}
}

// NeedFunc fails if the function of that name is nil.
func (t *Task) NeedFunc(name string, isNil bool) {
	if isNil {
		t.Failf("the function %s is nil", name)
	}
}

// NeedLength fails unless two named lengths are equal.
func (t *Task) NeedLength(name string, n int, otherName string, other int) {
	if n != other {
		t.Failf("length mismatch: %s has %s and %s has %d",
			name, words.Count(n, "element", "elements"), otherName, other)
	}
}

// NeedApart fails if two named arrays overlap.
func (t *Task) NeedApart(name string, a *Array, otherName string, other *Array) {
	if a.overlaps(other) {
		t.Failf("%s and %s share memory: clone one of them", name, otherName)
	}
}

// Apart returns src, or a scratch copy if it overlaps dst other than element for element.
func (t *Task) Apart(src, dst *Array) *Array {
	if src.ptr == dst.ptr || !src.overlaps(dst) {
		return src
	}
	clone := t.newScratch(src.elem, src.n)
	t.Copy(clone, src)
	return clone
}

// Result returns n elements that are not cleared, of the type that the slice like has.
func (t *Task) Result(like any, n int) *Array {
	elem, _ := t.ctx.rt.mustSlice(t.op, like)
	return t.ctx.newArray(t.op, elem, n)
}

// Scratch is Result for an array that lasts until End.
func (t *Task) Scratch(like any, n int) *Array {
	elem, _ := t.ctx.rt.mustSlice(t.op, like)
	return t.newScratch(elem, n)
}

func (t *Task) newScratch(elem *element, n int) *Array {
	a := t.ctx.newArray(t.op, elem, n)
	t.scratch = append(t.scratch, a)
	// After a fault, the checkers would blame the next kernel for reading what is missing.
	// With a pattern and not zeros, a kernel that does so by its own mistake still goes wrong.
	if c := t.ctx; c.dev.Simulated() && c.rt.scope().capture == nil {
		transfer{op: t.op, dst: a, word: 0xa5, wordSize: 1}.submit(nil)
	}
	return a
}

// Clear queues the zeroing of an array.
func (t *Task) Clear(a *Array) { a.clear(t.op) }

// Copy queues a copy.
func (t *Task) Copy(dst, src *Array) { dst.Copy(t.op, src, nil) }

// Launch queues a function of the program's, in blocks of the usual size.
func (t *Task) Launch(kernel any, blocks int, args ...any) {
	t.LaunchShared(kernel, blocks, 0, args...)
}

// LaunchShared is Launch with that many bytes of dynamic shared memory.
func (t *Task) LaunchShared(kernel any, blocks, shared int, args ...any) {
	request := geometry.Linear(blocks)
	request.Cover, request.Shared = false, shared
	t.launch(kernel, request, args)
}

// LaunchBlocks is Launch for blocks of another size.
func (t *Task) LaunchBlocks(kernel any, blocks, threads int, args ...any) {
	request := geometry.Request{Grid: geometry.NewDims([]int{blocks}), Block: geometry.NewDims([]int{threads})}
	t.launch(kernel, request, args)
}

func (t *Task) launch(kernel any, request geometry.Request, args []any) {
	rt := t.ctx.rt
	j := rt.newJob(t.op, 0)
	defer j.release()
	p, addr, err := rt.program(kernel)
	j.must(err)
	j.must(j.bind(p, args))
	j.launchGo(p, addr, frontend.Launch, &Config{Request: request}, nil)
}
