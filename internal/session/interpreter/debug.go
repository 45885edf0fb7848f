package interpreter

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/session/debug"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
)

// debugging is a debugger that gets its commands from the supervisor.
type debugging struct {
	*debug.Debugger
	asked   atomic.Bool
	answers chan protocol.Request
}

// take reports whether a line of input was meant for the debugger.
func (d *debugging) take(r protocol.Request) bool {
	asked := d.asked.Swap(false)
	if asked {
		d.answers <- r
	}
	return asked
}

// pause reports whether the debugger deals with an interrupt, so that the entry goes on.
// Only a notebook sends one while a command is asked for. That ends the question, and with it the cell.
func (d *debugging) pause(mode protocol.Mode) bool {
	if mode == protocol.Notebook && d.take(protocol.Request{Op: protocol.EndInput}) {
		return false
	}
	return d.Pause()
}

func debugEntry(ctx context.Context, in *interpreter, text string) error {
	if !in.GPU.Current().Simulated() {
		return errors.New("the debugger runs kernels on the simulator: change to it with :device sim, " +
			"and make the arrays again there, as with x = gpu.ToDevice(x.ToHost())")
	}
	d := &debugging{answers: make(chan protocol.Request, 1)}
	d.Debugger = debug.New(in.Session, debug.Config{
		Output: in.stdout,
		Source: func(file string) string { return cmp.Or(in.sources[file], debug.ReadSource(file)) },
		Command: func() (string, bool) {
			d.asked.Store(true)
			in.events.Send(protocol.Event{NeedsCommand: true})
			r := <-d.answers
			return r.Text, r.Op == protocol.Input
		},
	})
	in.setDebugging(d)
	defer in.setDebugging(nil)
	if in.mode != protocol.Piped {
		in.print("%s", debug.Welcome)
	}
	err := d.Run(ctx, func(ctx context.Context) error { return in.evaluate(ctx, in.entry, text) })
	if errors.Is(err, debug.ErrQuit) {
		return context.Cause(ctx)
	}
	return err
}

func (in *interpreter) setDebugging(d *debugging) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.debugging = d
}
