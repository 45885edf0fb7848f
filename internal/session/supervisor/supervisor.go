// Package supervisor keeps a session alive for a front end:
//
//	front end <-> (this package) <-> interpreter (a child process) <-> worker (the GPU's driver)
//
// It runs none of the user's code, so nothing that is typed can end it. It keeps the text of every
// entry, and replaces an interpreter that dies or ignores an interrupt. The interpreter in turn
// replaces a worker whose GPU context is lost.
package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
	"github.com/gpurepl/gpurepl/internal/system/child"
)

// patience is how long an interpreter may take to obey Ctrl-C. Killing it costs the variables.
const patience = child.Patience

// restartPatience takes its place once the worker is being replaced. The driver takes seconds to start
// on a machine with several GPUs, with busy ones, or without persistence mode.
const restartPatience = time.Minute

// Config says how a Supervisor reaches the user.
type Config struct {
	GPU            gpurt.Options // only plain values reach the interpreter
	Stdout, Stderr io.Writer
	Shared         bool // both lead to one place, so their order matters
	Mode           protocol.Mode
	Watcher        Watcher
	Notebook       Notebook // in that mode only
	// DebugCommand reads a line for the debugger, in the other modes. It reports false at the end of input.
	DebugCommand func() (line string, ok bool)
}

// A Watcher is the front end, as far as it shows what the supervisor is doing.
type Watcher interface {
	// Waiting is called for each request that the user waits for, and done when that has ended.
	Waiting(stopping func() bool) (done func())
	// Interrupted is called for each interrupt during a request.
	Interrupted()
	// Lost gets what to tell the user when the interpreter has died between requests.
	Lost(error)
}

// A Notebook is what a front end has besides its streams. Neither method may wait for the user.
type Notebook interface {
	Display(*protocol.Display)
	// Ask gets a line of input, and then calls answer once. Without a line the input ends.
	Ask(answer func(line string, ok bool))
}

// A Supervisor keeps an interpreter alive, and has what the next one needs to take its place.
type Supervisor struct {
	// Interrupts cancel the request in progress. SIGQUIT kills the interpreter.
	Interrupts chan os.Signal
	config     Config
	latest     atomic.Pointer[process] // for Kill, which cannot wait for mu
	killed     atomic.Bool

	mu     sync.Mutex         // held for each request
	child  *process           // nil if the last one could not be replaced
	past   [][]session.Record // the entries of each earlier interpreter
	lastID int
}

// New returns a Supervisor that has started nothing.
func New(config Config) *Supervisor {
	return &Supervisor{config: config, Interrupts: make(chan os.Signal, 1)}
}

// Open starts the first interpreter. For a banner, or where a GPU was asked for by name, it finds the device.
func (s *Supervisor) Open() (device string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	named := strings.HasPrefix(cmp.Or(s.config.GPU.Device, os.Getenv("GPUREPL_DEVICE")), "cuda")
	a, err := s.start(s.config.Mode == protocol.Terminal || named)
	return a.Text, err
}

func (s *Supervisor) start(open bool) (protocol.Answer, error) {
	if s.killed.Load() {
		return protocol.Answer{}, errors.New("the session has ended")
	}
	c, err := spawn(&s.config)
	if err != nil {
		return protocol.Answer{}, fmt.Errorf("cannot start the interpreter: %w", err)
	}
	s.latest.Store(c)
	a, err := s.exchange(c, protocol.Request{Op: protocol.Start, Start: &protocol.Setup{
		Options: s.config.GPU, Open: open, Mode: s.config.Mode, Shared: s.config.Shared, Past: s.past,
	}})
	if err != nil {
		c.Stop()
		return a, err
	}
	s.child = c
	go s.watch(c)
	return a, nil
}

// watch replaces an interpreter that dies between requests.
func (s *Supervisor) watch(c *process) {
	<-c.Ended()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.child == c {
		s.config.Watcher.Lost(s.replace(c.death()))
	}
}

// A loss is the error of a request that its interpreter did not survive.
type loss string

func (l loss) Error() string { return string(l) }

// Call sends a request and waits for its answer.
func (s *Supervisor) Call(r protocol.Request) (protocol.Answer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.child == nil {
		if _, err := s.start(false); err != nil {
			return protocol.Answer{}, fmt.Errorf("%w; :reset starts afresh", err)
		}
	}
	a, err := s.exchange(s.child, r)
	if lost, ok := errors.AsType[loss](err); ok {
		err = s.replace(lost)
	}
	return a, err
}

// ForgetInterrupts drops those that have come while nothing ran. At a terminal each request does so.
func (s *Supervisor) ForgetInterrupts() {
	select {
	case <-s.Interrupts:
	default:
	}
}

func (s *Supervisor) exchange(c *process, r protocol.Request) (protocol.Answer, error) {
	piped := s.config.Mode == protocol.Piped
	if s.config.Mode == protocol.Terminal {
		s.ForgetInterrupts()
	} else if piped {
		// While it waits for piped input, Ctrl-C ends the process as it would any other.
		signal.Notify(s.Interrupts, os.Interrupt)
		defer signal.Stop(s.Interrupts)
	}
	s.lastID++
	r.ID = s.lastID
	go c.Send(r) // a stopped process does not empty its pipe

	var stopping atomic.Bool
	var deaf, impatient <-chan time.Time
	allowed := patience
	ended, done := c.Ended(), func() {}
	defer func() { done() }()
	if r.Op == protocol.Complete || r.Op == protocol.Files {
		// The editor has the keyboard, so no Ctrl-C would end the wait. A death is left to watch.
		impatient, ended = time.After(patience), nil
	} else {
		done = s.config.Watcher.Waiting(stopping.Load)
	}
	for {
		select {
		case a := <-c.answers:
			if a.ID == r.ID {
				return a, errorOf(a, piped && stopping.Load())
			}
		case <-c.asks: // so any interrupt has been heard
			deaf = nil
			if stopping.Store(false); s.config.DebugCommand != nil {
				done()
				c.input(s.config.DebugCommand()) // not in the background, where the next interrupt could overtake it
				done = s.config.Watcher.Waiting(stopping.Load)
			}
		case <-c.restarts:
			if allowed = restartPatience; stopping.Load() {
				deaf = time.After(allowed)
			}
		case <-impatient:
			return protocol.Answer{}, nil
		case <-ended:
			return protocol.Answer{}, c.death()
		case sig := <-s.Interrupts:
			s.config.Watcher.Interrupted()
			go c.Send(protocol.Request{Op: protocol.Interrupt, ID: r.ID})
			if first := !stopping.Swap(true); sig == syscall.SIGQUIT {
				deaf = time.After(0)
			} else if first {
				deaf = time.After(allowed)
			}
		case <-deaf:
			c.Kill()
			<-c.Ended()
			if piped {
				s.child = nil
				return protocol.Answer{}, protocol.ErrInterrupted
			}
			return protocol.Answer{}, loss("the interpreter did not stop when it was interrupted, and was killed")
		}
	}
}

// errorOf takes a request for interrupted, if told so, even when it has ended first.
func errorOf(a protocol.Answer, interrupted bool) error {
	switch {
	case a.Failure != nil:
		a.Failure.Interrupted = a.Failure.Interrupted || interrupted
		return a.Failure
	case interrupted:
		return protocol.ErrInterrupted
	}
	return nil
}

// retire ends the interpreter, and takes over what it knew.
func (s *Supervisor) retire() {
	c := s.child
	if c == nil {
		return
	}
	c.Stop()
	records := c.records
	if c.running != nil {
		records = append(records, *c.running)
	}
	s.child, s.past, s.config.GPU.Device = nil, append(s.past, records), cmp.Or(c.device, s.config.GPU.Device)
}

// replace starts a new interpreter, and returns what to tell the user.
func (s *Supervisor) replace(lost loss) error {
	old := s.child
	s.retire()
	a, err := s.start(false)
	if err != nil && old.running != nil { // the compiler may be what died, and would again
		s.past[len(s.past)-1] = old.records
		a, err = s.start(false)
	}
	if err != nil {
		return fmt.Errorf("%w\nA new one could not start: %w", lost, err)
	}
	return fmt.Errorf("%w\nA new one has your imports, types and functions. Lost variables: %s",
		lost, cmp.Or(strings.Join(a.Words, ", "), "none"))
}

// Silence stops the entries' goroutines, if they are printing over the prompt.
func (s *Supervisor) Silence() error {
	s.mu.Lock()
	c := s.child
	s.mu.Unlock()
	if c == nil || !c.isNoisy() {
		return nil
	}
	_, err := s.Call(protocol.Request{Op: protocol.Silence})
	return err
}

// Reset replaces the interpreter with one that knows nothing, on the same device.
func (s *Supervisor) Reset() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retire()
	s.past = nil
	_, err := s.start(false)
	return err
}

// Close ends the interpreter.
func (s *Supervisor) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retire()
}

// Kill ends the interpreter at once, also during a request, and starts no other.
func (s *Supervisor) Kill() {
	s.killed.Store(true)
	if c := s.latest.Load(); c != nil {
		c.Kill()
	}
}
