package supervisor

import (
	"io"
	"os"
	"sync"

	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
	"github.com/gpurepl/gpurepl/internal/system/child"
)

// A process is the supervisor's handle on one interpreter.
type process struct {
	*child.Process[protocol.Request]
	answers  chan protocol.Answer
	asks     chan struct{} // for a command of the debugger
	restarts chan struct{} // of its worker
	stderr   *lastWords

	mu      sync.Mutex
	records []session.Record // of the entries that compiled
	running *session.Record
	device  string
	noisy   bool // it has printed since its last answer
}

func spawn(config *Config) (c *process, err error) {
	c = &process{
		answers: make(chan protocol.Answer, 1), asks: make(chan struct{}, 1), restarts: make(chan struct{}, 1),
		stderr: &lastWords{to: config.Stderr},
	}
	var stdout io.Writer = os.Stdout // a terminal's size sets that of plots
	if config.Mode == protocol.Notebook {
		stdout = config.Stdout
	}
	c.Process, err = child.Start[protocol.Request](protocol.Role, stdout, c.stderr, func(e protocol.Event) {
		c.show(e, config)
		c.note(e)
	})
	return c, err
}

// death waits for the process to end, and says why it has.
func (c *process) death() loss {
	return loss("the interpreter died: " + c.stderr.reason(c.Wait().String()))
}

func (c *process) show(e protocol.Event, out *Config) {
	if len(e.Stdout) > 0 {
		_, _ = out.Stdout.Write(e.Stdout) // the entry's write has returned, so there is nobody to tell
	}
	if len(e.Stderr) > 0 {
		_, _ = out.Stderr.Write(e.Stderr)
	}
	if e.Display != nil {
		out.Notebook.Display(e.Display)
	}
	if e.NeedsInput || e.NeedsCommand && out.Notebook != nil {
		out.Notebook.Ask(func(line string, ok bool) { go c.input(line, ok) })
	}
	if e.NeedsCommand {
		raise(c.asks)
	}
	if e.RestartsGPU {
		raise(c.restarts)
	}
}

func raise(flag chan<- struct{}) {
	select {
	case flag <- struct{}{}:
	default:
	}
}

func (c *process) input(line string, ok bool) {
	r := protocol.Request{Op: protocol.Input, Text: line}
	if !ok {
		r.Op = protocol.EndInput
	}
	c.Send(r)
}

func (c *process) note(e protocol.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.noisy = len(e.Stdout)+len(e.Stderr) > 0 || e.Display != nil
	switch {
	case e.Running != nil:
		c.running = e.Running
	case e.Ran != nil:
		if c.running = nil; e.Ran.Compiled {
			c.records = append(c.records, e.Ran.Record)
		}
	case e.Device != "":
		c.device = e.Device
	case e.Answer != nil:
		select {
		case <-c.answers: // one that nobody waited for
		default:
		}
		c.answers <- *e.Answer
	}
}

func (c *process) isNoisy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.noisy
}
