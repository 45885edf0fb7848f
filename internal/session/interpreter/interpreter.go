// Package interpreter is the process in which a supervised session runs the user's code:
//
//	supervisor <-> (this package) -> session
package interpreter

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
	"github.com/gpurepl/gpurepl/internal/system/bug"
	"github.com/gpurepl/gpurepl/internal/system/child"
)

// An interpreter runs entries and most commands, in a process of its own.
type interpreter struct {
	*session.Session
	stdout, stderr io.Writer
	events         *child.Parent[protocol.Request, protocol.Event]
	mode           protocol.Mode
	input          input
	entry          string // the name for the Go that the current request holds

	mu         sync.Mutex
	cancelled  int // the last request that was interrupted
	current    int
	cancel     context.CancelCauseFunc
	lastKernel *kernel.Code
	asked      *askedInput       // nil outside a notebook
	debugging  *debugging        // during :debug
	sources    map[string]string // the entries' texts, by name
}

// Serve runs the interpreter and exits, if a supervisor started this process. Otherwise it returns at once.
func Serve() {
	parent := child.Join[protocol.Request, protocol.Event](protocol.Role)
	if parent == nil {
		return
	}
	// The terminal signals both processes, and the supervisor decides.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGQUIT)

	in := &interpreter{events: parent, cancel: func(error) {}, sources: map[string]string{}}
	queue := make(chan protocol.Request, 64)
	go func() {
		parent.Receive(func(r protocol.Request) {
			switch r.Op {
			case protocol.Interrupt:
				in.interrupt(r.ID)
			case protocol.Input, protocol.EndInput:
				in.takeInput(r)
			default:
				queue <- r
			}
		})
		close(queue)
		time.Sleep(time.Second)
		os.Exit(0) // the supervisor has gone, so nobody waits for the request in progress
	}()
	for r := range queue {
		a := in.answer(r)
		in.events.Send(protocol.Event{Answer: &a})
	}
	if in.Session != nil {
		in.GPU.Platform().Close() // waits for the worker to end
	}
	_ = os.RemoveAll(ownModule()) // it is in a cache
	os.Exit(0)
}

// interrupt may come before its request has begun.
func (in *interpreter) interrupt(id int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if id == in.current && in.debugging != nil && in.debugging.pause(in.mode) {
		return
	}
	if in.cancelled = id; id == in.current {
		in.cancel(protocol.ErrInterrupted)
	}
}

func (in *interpreter) takeInput(r protocol.Request) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.debugging == nil || !in.debugging.take(r) {
		in.asked.answer(r.Text, r.Op == protocol.EndInput)
	}
}

func (in *interpreter) begin(id int) (context.Context, context.CancelCauseFunc) {
	in.mu.Lock()
	defer in.mu.Unlock()
	ctx, cancel := context.WithCancelCause(context.Background())
	if in.current, in.cancel = id, cancel; id == in.cancelled {
		cancel(protocol.ErrInterrupted)
	}
	return ctx, cancel
}

func (in *interpreter) answer(r protocol.Request) (a protocol.Answer) {
	ctx, cancel := in.begin(r.ID)
	defer cancel(nil)
	var err error
	defer func() {
		if v := recover(); v != nil {
			if failed, ok := v.(*gpu.Error); ok {
				err = failed
			} else {
				err = bug.New("the session", v)
			}
		}
		a.ID, a.Failure = r.ID, failureOf(err)
	}()
	in.entry = r.File
	switch r.Op {
	case protocol.Start:
		a.Text, a.Words, err = in.start(r.Start)
	case protocol.Silence:
		in.Machine.StopGoroutines()
		err = protocol.ErrInterrupted
	case protocol.Evaluate:
		err = in.evaluate(ctx, in.entry, r.Text)
	case protocol.Command:
		err = commands[r.Command](ctx, in, r.Text)
	case protocol.Complete:
		a.Text, a.Words = in.Scope.Complete(r.Text)
	case protocol.Files:
		a.Text, a.Words = completeFile(r.Text)
	case protocol.Source:
		a.Text, err = in.Scope.Doc(r.Text)
	case protocol.Value:
		a.Text, err = in.spell(ctx, r.Text)
	}
	return a
}

// A stream sends what is written to it to the supervisor.
type stream struct {
	events  *child.Parent[protocol.Request, protocol.Event]
	isError bool
}

func (s stream) Write(p []byte) (int, error) {
	for part := range slices.Chunk(p, 64<<10) { // the supervisor holds a whole event
		if s.isError {
			s.events.Send(protocol.Event{Stderr: part})
		} else {
			s.events.Send(protocol.Event{Stdout: part})
		}
	}
	return len(p), nil
}

func (in *interpreter) openInput() (input, error) {
	switch in.mode {
	case protocol.Terminal:
		if file, err := openKeyboard(); err == nil {
			return keyboard{file}, nil
		}
	case protocol.Notebook:
		asked, err := newAskedInput(func() {
			in.Flush()
			in.events.Send(protocol.Event{NeedsInput: true})
		})
		in.mu.Lock()
		defer in.mu.Unlock()
		in.asked = asked
		return asked, err
	}
	return pipedInput{}, nil
}

func (in *interpreter) start(s *protocol.Setup) (device string, lost []string, err error) {
	in.mode, in.stdout, in.stderr = s.Mode, stream{in.events, false}, stream{in.events, !s.Shared}
	if in.input, err = in.openInput(); err != nil {
		return "", nil, err
	}
	config := session.Config{
		Stdin: in.input.file(), Stdout: in.stdout, Stderr: in.stderr,
		GPU: s.Options, FieldNames: s.Mode != protocol.Piped,
	}
	if s.Mode == protocol.Notebook {
		config.Show, config.Println = in.showInNotebook, in.printInNotebook
	}
	config.GPU.OnVariant = func(v gpurt.Variant) {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.lastKernel = v.Code
	}
	config.GPU.OnRestart = func() { in.events.Send(protocol.Event{RestartsGPU: true}) }
	if in.Session, err = session.New(config); err != nil {
		return "", nil, err
	}
	in.useOwnModule()
	if s.Open {
		if err := in.GPU.Open(); err != nil {
			return "", nil, err
		}
		device = deviceName(in.GPU.Current())
	}
	for _, records := range s.Past {
		lost = in.Restore(records)
	}
	return device, lost, nil
}

func (in *interpreter) evaluate(ctx context.Context, file, text string) error {
	return in.supervised(file, text, func(e session.Entry) (session.Result, error) {
		result, err := in.Eval(ctx, e)
		if err == nil && result.DefinesMain && in.mode != protocol.Piped {
			in.Warn("note: main is defined, and main() runs it")
		}
		return result, err
	})
}

// supervised runs an entry, and tells the supervisor enough to bring it back after a crash.
func (in *interpreter) supervised(file, text string, run func(session.Entry) (session.Result, error)) (err error) {
	defer in.input.during()()
	in.GPU.ForgetReports()
	in.sources[file] = text
	var result session.Result
	in.events.Send(protocol.Event{Running: &session.Record{File: file, Text: text}})
	defer func() {
		end := &protocol.Ran{Compiled: result.Record != nil}
		if end.Compiled {
			end.Record = *result.Record
		}
		in.events.Send(protocol.Event{Ran: end})
	}()
	result, err = run(session.Entry{File: file, Text: text, Show: true})
	return err
}

func (in *interpreter) spell(ctx context.Context, expression string) (string, error) {
	value, err := in.Value(ctx, expression)
	if err != nil {
		return "", err
	}
	text := make(chan string, 1)
	if err := in.Machine.Do(ctx, func() { text <- session.Format(value, nil, true) }); err != nil {
		return "", err
	}
	return <-text, nil
}

// print writes a command's output, and ends its last line.
func (in *interpreter) print(format string, args ...any) {
	_, _ = fmt.Fprintln(in.stdout, strings.TrimRight(fmt.Sprintf(format, args...), "\n")) // a stream does not fail
}
