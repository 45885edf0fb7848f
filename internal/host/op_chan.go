package host

import (
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

func (b *OpBuilder) makeChan(instr *ssa.MakeChan) Op {
	elem := instr.Type().Underlying().(*types.Chan).Elem()
	t := b.machine.types.Of(types.NewChan(types.SendRecv, elem)).Reflect()
	size, dst := b.integer(instr.Size), b.slot(instr)
	return func(a *Activation) {
		n := size.get(a)
		if n < 0 {
			panic(runtimeError("makechan: size out of range"))
		}
		*at[unsafe.Pointer](a, dst) = reflect.MakeChan(t, n).UnsafePointer()
	}
}

// A communication is a send or a receive.
type communication struct {
	dir       reflect.SelectDir
	typ, elem *abi.Type
	channel   Slot
	value     Slot // that is sent or received
}

func (b *OpBuilder) communication(dir reflect.SelectDir, channel ssa.Value, value Slot) communication {
	t := b.machine.types.Of(channel.Type())
	return communication{dir, t, abi.Of(t.Reflect().Elem()), b.slot(channel), value}
}

func (c *communication) selectCase(a *Activation) reflect.SelectCase {
	sc := reflect.SelectCase{Dir: c.dir, Chan: c.typ.At(a.slots[c.channel])}
	if c.dir == reflect.SelectSend {
		sc.Send = c.elem.At(a.slots[c.value])
	}
	return sc
}

// await waits for one of the cases. It returns -1 and fails if the job stops first.
func (a *Activation) await(state string, cases []reflect.SelectCase) (chosen int, received reflect.Value, ok bool) {
	t := a.thread
	cases = append(cases, reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(t.job.done)})
	t.block(state, func() { chosen, received, ok = reflect.Select(cases) })
	if chosen == len(cases)-1 {
		*a.failed = true
		return -1, received, false
	}
	return chosen, received, ok
}

func (b *OpBuilder) send(instr *ssa.Send) Op {
	c := b.communication(reflect.SelectSend, instr.Chan, b.slot(instr.X))
	return func(a *Activation) { a.send(c.typ, word(a.slots[c.channel]), a.slots[c.value]) }
}

func (b *OpBuilder) receive(instr *ssa.UnOp) Op {
	results := b.results(instr)
	c := b.communication(reflect.SelectRecv, instr.X, results[0])
	return func(a *Activation) {
		if ok := a.receive(c.typ, word(a.slots[c.channel]), a.slots[c.value]); len(results) > 1 {
			*at[bool](a, results[1]) = ok
		}
	}
}

// send sends the value at x on a channel of type t.
func (a *Activation) send(t *abi.Type, channel, x unsafe.Pointer) {
	c, value := reflect.ValueOf(abi.Any{Type: t, Data: channel}.Value()), abi.Of(t.Reflect().Elem()).At(x)
	if !c.TrySend(value) {
		a.await("chan send", append(make([]reflect.SelectCase, 0, 2), reflect.SelectCase{Dir: reflect.SelectSend, Chan: c, Send: value}))
	}
}

// receive is the reverse of send. It reports false if the channel is closed.
func (a *Activation) receive(t *abi.Type, channel, x unsafe.Pointer) bool {
	c := reflect.ValueOf(abi.Any{Type: t, Data: channel}.Value())
	received, ok := c.TryRecv()
	if !received.IsValid() {
		cases := append(make([]reflect.SelectCase, 0, 2), reflect.SelectCase{Dir: reflect.SelectRecv, Chan: c})
		if _, received, ok = a.await("chan receive", cases); *a.failed {
			return false
		}
	}
	abi.Of(t.Reflect().Elem()).At(x).Set(received)
	return ok
}

// Send is the op of a send, for native code. It reports whether the call in c can go on.
func Send(c *abi.Context, t *abi.Type, channel, x unsafe.Pointer) bool {
	a := segmentOf(c).activation
	a.send(t, channel, x)
	return !*a.failed
}

// Receive is the op of a receive, likewise.
func Receive(c *abi.Context, t *abi.Type, channel, x unsafe.Pointer) (open, goOn bool) {
	a := segmentOf(c).activation
	open = a.receive(t, channel, x)
	return open, !*a.failed
}

func (b *OpBuilder) selectCase(instr *ssa.Select) Op {
	results := b.results(instr)
	index, open, values := results[0], results[1], results[2:]
	var all []communication
	for _, state := range instr.States {
		if state.Dir == types.SendOnly {
			all = append(all, b.communication(reflect.SelectSend, state.Chan, b.slot(state.Send)))
		} else {
			all, values = append(all, b.communication(reflect.SelectRecv, state.Chan, values[0])), values[1:]
		}
	}
	blocking := instr.Blocking
	return func(a *Activation) {
		cases := make([]reflect.SelectCase, len(all), len(all)+1)
		for i := range all {
			cases[i] = all[i].selectCase(a)
		}
		var chosen int
		var received reflect.Value
		var ok bool
		if blocking {
			chosen, received, ok = a.await("select", cases)
		} else if chosen, received, ok = reflect.Select(append(cases, reflect.SelectCase{Dir: reflect.SelectDefault})); chosen == len(all) {
			chosen = -1
		}
		if chosen >= 0 && all[chosen].dir == reflect.SelectRecv {
			all[chosen].elem.At(a.slots[all[chosen].value]).Set(received)
		}
		*at[int](a, index), *at[bool](a, open) = chosen, ok
	}
}
