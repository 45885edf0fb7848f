package gpurt

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
	"github.com/gpurepl/gpurepl/internal/gpurt/printout"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
)

// An outbox holds what finished work has to tell the program, until one of its goroutines waits.
type outbox struct {
	mu       sync.Mutex
	faults   []ownedFault
	messages []func(*Runtime)
	reported map[string]bool // the keys of the checkers' reports
	strict   bool            // a report that nothing listens for is a fault, as it must be in a test

	writing sync.Mutex // keeps messages in order
}

type ownedFault struct {
	try *try
	err *gpu.Error
}

func (o *outbox) addFault(owner *try, err *gpu.Error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.faults = append(o.faults, ownedFault{owner, err})
}

// takeFaults returns the faults that may surface inside this Try, which may be nil.
func (o *outbox) takeFaults(inside *try) []*gpu.Error {
	o.mu.Lock()
	defer o.mu.Unlock()
	var taken []*gpu.Error
	o.faults = slices.DeleteFunc(o.faults, func(f ownedFault) bool {
		if !f.try.admits(inside) {
			return false
		}
		taken = append(taken, f.err)
		return true
	})
	return taken
}

func (o *outbox) addMessage(write func(*Runtime)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.messages = append(o.messages, write)
}

// deliver writes the messages. That may run the program's String methods, so no context is locked.
func (rt *Runtime) deliver() {
	o := &rt.outbox
	o.mu.Lock()
	if len(o.messages) == 0 {
		o.mu.Unlock()
		return
	}
	o.mu.Unlock()
	o.writing.Lock()
	defer o.writing.Unlock()
	o.mu.Lock()
	messages := o.messages
	o.messages = nil
	o.mu.Unlock()
	for _, write := range messages {
		write(rt)
	}
}

// say writes a line on stderr, which is the last place to report a failure to write.
func (rt *Runtime) say(format string, args ...any) {
	_, _ = fmt.Fprintf(rt.stderr(), format+"\n", args...)
}

// An output is the output buffer of one launch.
type output struct {
	printout.Format
	launch  string
	data    []byte
	dropped int
}

func (p output) print(rt *Runtime) {
	p.Write(rt.stdout(), p.data)
	if p.dropped > 0 {
		rt.say("gpu: %s dropped past the limit of %s of output (see --print-limit) in %s",
			words.Count(p.dropped, "print call was", "print calls were"), words.Bytes(rt.opts.PrintLimit), p.launch)
	}
}
