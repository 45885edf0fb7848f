package host

import (
	"runtime"
	"strings"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
)

// A script's panic does not travel as a Go panic: yaegi catches and repeats each one in every
// frame, at a cost that grows with the square of the depth. A failed call sets its caller's failed
// variable instead, and the caller's body returns.

// panicking is a panic in progress.
type panicking struct {
	value     any
	trace     trace
	recovered bool
	earlier   *panicking // the panic that this one has cut short
}

// A deferred is a call that is ready to run.
type deferred struct {
	call    Op
	slots   []unsafe.Pointer
	earlier *deferred
}

// raise starts a panic in a.
func (a *Activation) raise(value any) {
	if value == nil {
		value = new(runtime.PanicNilError)
	}
	a.thread.panic = &panicking{value: value, trace: a.trace()}
	*a.failed = true
}

// guard runs f and turns a Go panic into a failure of a.
func (a *Activation) guard(f func()) {
	returned := false
	defer func() {
		if !returned {
			a.caught(recover())
		}
	}()
	f()
	returned = true
}

// run runs the body, in the interpreter at first.
func (a *Activation) run() {
	if native := a.interpret(); native != nil {
		a.resumeNative(native)
	}
}

// interpret is guard for the body, written out because every call comes through here.
// It returns the code that is to take over, if there is any.
func (a *Activation) interpret() (native *frame.Code) {
	returned := false
	defer func() {
		if returned {
			return
		}
		value := recover()
		if next, ok := value.(takeOver); ok {
			native = next.code
		} else {
			a.caught(value)
		}
	}()
	a.body(nil)
	returned = true
	return nil
}

func (a *Activation) caught(value any) {
	t := a.thread
	crossing := t.crossing
	t.top, t.crossing, *a.failed = a, nil, true
	switch {
	case t.job.stopped.Load():
	case value == nil: // runtime.Goexit
		if t.panic = nil; a.segment != nil {
			a.segment.unwind()
		}
		if a.runDefers(nil) != nil {
			t.die()
		}
	case crossing != nil && abi.Unpack(crossing.value) == abi.Unpack(value):
		t.panic = crossing
	default:
		a.raise(value)
	}
}

// runDefers runs the deferred calls of a, during the panic p if that is not nil. It returns the
// panic that is left, which is then the thread's.
func (a *Activation) runDefers(p *panicking) *panicking {
	t, slots := a.thread, a.slots
	for a.defers != nil && !t.job.stopped.Load() {
		d := a.defers
		a.defers, a.slots, a.panic, t.panic, *a.failed = d.earlier, d.slots, p, nil, false
		a.guard(func() { d.call(a) })
		if next := t.panic; next != nil {
			first := next
			for first.earlier != nil {
				first = first.earlier
			}
			first.earlier, p = p, next
		} else if p != nil && p.recovered {
			p = nil
		}
	}
	a.slots, a.panic, t.panic = slots, nil, p
	*a.failed = p != nil || t.job.stopped.Load()
	return p
}

// unwind runs the deferred calls of a failed body, and resumes it if one of them recovers.
func (a *Activation) unwind() {
	if a.runDefers(a.thread.panic); !*a.failed {
		*a.resume, a.lost = true, 0
		a.run()
		*a.resume = false
	}
}

// recoverPanic is recover, called in a.
func (a *Activation) recoverPanic() any {
	deferrer := a.caller
	for deferrer != nil && deferrer.code != nil && deferrer.code.wrapper {
		deferrer = deferrer.caller
	}
	// a.panic is set only for "defer recover()", which does nothing while a itself is panicking.
	if a.panic != nil || deferrer == nil || deferrer.panic == nil || deferrer.panic.recovered {
		return nil
	}
	deferrer.panic.recovered = true
	return deferrer.panic.value
}

// die stops the job for the thread's panic, which nothing has recovered.
func (t *thread) die() {
	if p := t.panic; !t.job.stopped.Load() {
		t.job.stop(&Panic{Value: p.value, Message: t.describe(p), Stack: t.stack(p.trace, "running")})
	}
}

// describe words p and the panics before it. That may call a script's Error and String methods.
func (t *thread) describe(p *panicking) string {
	var lines []string
	for last := p; p != nil && len(lines) < maxFrames; last, p = p, p.earlier {
		if p != last && p.recovered && abi.Unpack(p.value) == abi.Unpack(last.value) {
			lines[0] = strings.TrimSuffix(lines[0], repanicked) + repanicked
			continue
		}
		text := "panic while printing panic value"
		t.enter(nil).guard(func() { text = panicText(p.value) })
		if p.recovered {
			text += " [recovered]"
		}
		lines = append([]string{"panic: " + strings.ReplaceAll(text, "\n", "\n\t")}, lines...)
	}
	return strings.Join(lines, "\n\t")
}

const repanicked = " [recovered, repanicked]"

// The run-time errors below come from the real operation, so their types and words are Go's own.

var (
	nowhere *byte
	zero    int
)

// NilDereference panics.
func NilDereference() { *nowhere = 0 }

// DivideByZero panics.
func DivideByZero() { zero /= zero }

// NegativeShift panics.
func NegativeShift() { zero <<= zero - 1 }

// IndexOutOfRange panics.
func IndexOutOfRange[Index int | uint](i Index, length int) { _ = make([]struct{}, length)[i] }

// lengthOutOfRange panics as make does for a length that is negative or over the capacity.
func lengthOutOfRange(length, capacity int) { zero *= len(make([]struct{}, length, capacity)) }

const rangeFunction = "runtime error: range function "

// IterationContinued panics for a call of the body of a loop over a function,
// given the state that go/ssa keeps of that.
func IterationContinued(state int) {
	after := "function for loop body returned false"
	switch state {
	case -1:
		after = "loop body panic"
	case -2:
		after = "whole loop exit"
	}
	panic(runtimeError(rangeFunction + "continued iteration after " + after))
}

// runtimeError is a run-time error that Go's runtime cannot be made to raise.
type runtimeError string

func (e runtimeError) Error() string { return string(e) }
func (runtimeError) RuntimeError()   {}

func nilReceiver(typ, method string) error {
	name, _, _ := strings.Cut(typ, "[")
	name = typ[strings.LastIndex(name, ".")+1:]
	return runtimeError("value method " + typ + "." + method + " called using nil *" + name + " pointer")
}
