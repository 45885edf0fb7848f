package host

import (
	"go/types"
	"math/rand/v2"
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
	dir     reflect.SelectDir
	channel Slot
	value   Slot // that is sent or received
}

func (c communication) in(a *Activation) abi.Case {
	return abi.Case{Dir: c.dir, Channel: word(a.slots[c.channel]), Value: a.slots[c.value]}
}

func (b *OpBuilder) send(instr *ssa.Send) Op {
	c := communication{reflect.SelectSend, b.slot(instr.Chan), b.slot(instr.X)}
	return func(a *Activation) { a.communicate(c.in(a)) }
}

func (b *OpBuilder) receive(instr *ssa.UnOp) Op {
	results := b.results(instr)
	c := communication{reflect.SelectRecv, b.slot(instr.X), results[0]}
	return func(a *Activation) {
		if open := a.communicate(c.in(a)); len(results) > 1 {
			*at[bool](a, results[1]) = open
		}
	}
}

// Communicate is the op of a send or a receive, for native code. goOn says whether the call in c can.
func Communicate(c *abi.Context, dir reflect.SelectDir, channel, value unsafe.Pointer) (open, goOn bool) {
	a := segmentOf(c).activation
	open = a.communicate(abi.Case{Dir: dir, Channel: channel, Value: value})
	return open, !*a.failed
}

func (a *Activation) communicate(c abi.Case) (open bool) {
	done, open := c.Try()
	if done {
		return open
	}
	state := "chan receive"
	if c.Dir == reflect.SelectSend {
		state = "chan send"
	}
	_, open = a.await(state, append(make([]abi.Case, 0, 2), c))
	return open
}

// await waits for one of the cases. It returns -1 and fails if the job stops first.
func (a *Activation) await(state string, cases []abi.Case) (chosen int, open bool) {
	t := a.thread
	cases = append(cases, abi.Case{Dir: reflect.SelectRecv, Channel: abi.Unpack(t.job.done).Data})
	t.block(state, func() { chosen, open = abi.Select(cases) })
	if chosen == len(cases)-1 {
		*a.failed = true
		return -1, false
	}
	return chosen, open
}

func (b *OpBuilder) selectCase(instr *ssa.Select) Op {
	results := b.results(instr)
	index, open, values := results[0], results[1], results[2:]
	var all []communication
	for _, state := range instr.States {
		if state.Dir == types.SendOnly {
			all = append(all, communication{reflect.SelectSend, b.slot(state.Chan), b.slot(state.Send)})
		} else {
			all, values = append(all, communication{reflect.SelectRecv, b.slot(state.Chan), values[0]}), values[1:]
		}
	}
	blocking := instr.Blocking
	return func(a *Activation) {
		cases := make([]abi.Case, 0, fewCases)
		for _, c := range all {
			cases = append(cases, c.in(a))
		}
		*at[int](a, index), *at[bool](a, open) = a.choose(cases, blocking)
	}
}

// fewCases is how many a select can have without allocating.
const fewCases = 4

// choose is a select statement. It returns -1 for the default.
func (a *Activation) choose(cases []abi.Case, blocking bool) (chosen int, open bool) {
	if !blocking && len(cases) > 1 { // only the runtime can tell that none is ready at one moment
		if chosen, open = abi.Select(append(cases, abi.Case{Dir: reflect.SelectDefault})); chosen == len(cases) {
			return -1, false
		}
		return chosen, open
	}
	if chosen, open = tryAtRandom(cases); chosen >= 0 || !blocking {
		return chosen, open
	}
	return a.await("select", cases)
}

// tryAtRandom does one of the cases that are ready, each as likely as another, or returns -1.
func tryAtRandom(cases []abi.Case) (chosen int, open bool) {
	untried := make([]int, 0, fewCases)
	for i := range cases {
		untried = append(untried, i)
	}
	for last := len(cases) - 1; last >= 0; last-- {
		pick := 0
		if last > 0 {
			pick = rand.IntN(last + 1)
		}
		if done, open := cases[untried[pick]].Try(); done {
			return untried[pick], open
		}
		untried[pick] = untried[last]
	}
	return -1, false
}
