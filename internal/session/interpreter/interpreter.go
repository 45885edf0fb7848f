// Package interpreter is the process in which a supervised session runs the user's code:
//
//	supervisor <-> (this package) -> session
package interpreter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
	"github.com/gpurepl/gpurepl/internal/system/child"
)

// An interpreter runs entries and most commands, in a process of its own.
type interpreter struct {
	*session.Session
	stdout, stderr io.Writer
	events         *child.Parent[protocol.Request, protocol.Event]
	keyboard       *os.File // nil without a terminal
	entry          string   // the name for the Go that the current request holds

	mu         sync.Mutex
	cancelled  int // the last request that was interrupted
	current    int
	cancel     context.CancelCauseFunc
	lastKernel *kernel.Code
}

// Serve runs the interpreter and exits, if a supervisor started this process. Otherwise it returns at once.
func Serve() {
	parent := child.Join[protocol.Request, protocol.Event](protocol.Role)
	if parent == nil {
		return
	}
	// The terminal signals both processes, and the supervisor decides.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGQUIT)

	in := &interpreter{events: parent, cancel: func(error) {}}
	queue := make(chan protocol.Request, 64)
	go func() {
		parent.Receive(func(r protocol.Request) {
			if r.Op == protocol.Interrupt {
				in.interrupt(r.ID)
			} else {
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
	os.Exit(0)
}

// interrupt may come before its request has begun.
func (in *interpreter) interrupt(id int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.cancelled = id; id == in.current {
		in.cancel(protocol.ErrInterrupted)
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
				err = fmt.Errorf("internal error: %v", v)
			}
		}
		a.ID, a.Interrupted, a.Error = r.ID, errors.Is(err, protocol.ErrInterrupted), describe(err)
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
	}
	return a
}

// A stream sends what is written to it to the supervisor.
type stream struct {
	events  *child.Parent[protocol.Request, protocol.Event]
	isError bool
}

func (s stream) Write(p []byte) (int, error) {
	if s.isError {
		s.events.Send(protocol.Event{Stderr: p})
	} else {
		s.events.Send(protocol.Event{Stdout: p})
	}
	return len(p), nil
}

func (in *interpreter) start(s *protocol.Setup) (device string, lost []string, err error) {
	in.stdout, in.stderr = stream{in.events, false}, stream{in.events, !s.Shared}
	config := session.Config{Stdin: os.Stdin, Stdout: in.stdout, Stderr: in.stderr, GPU: s.Options}
	if s.Terminal {
		if in.keyboard, err = os.Open(keyboardDevice); err == nil {
			config.Stdin = in.keyboard
		}
	}
	config.GPU.OnVariant = func(v gpurt.Variant) {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.lastKernel = v.Code
	}
	if in.Session, err = session.New(config); err != nil {
		return "", nil, err
	}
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

// evaluate runs an entry, and tells the supervisor enough to bring it back after a crash.
func (in *interpreter) evaluate(ctx context.Context, file, text string) (err error) {
	if in.keyboard != nil {
		// A read that outlasts its entry would take the next one's keys. Not every system has deadlines.
		_ = in.keyboard.SetReadDeadline(time.Time{})
		defer func() { _ = in.keyboard.SetReadDeadline(time.Now()) }()
	}
	in.GPU.ForgetReports()
	var result session.Result
	in.events.Send(protocol.Event{Running: &session.Record{File: file, Text: text}})
	defer func() {
		end := &protocol.Ran{Compiled: result.Record != nil}
		if end.Compiled {
			end.Record = *result.Record
		}
		in.events.Send(protocol.Event{Ran: end})
	}()
	result, err = in.Eval(ctx, session.Entry{File: file, Text: text, Show: true})
	if err == nil && in.keyboard != nil && declaresMain().MatchString(text) {
		in.Warn("note: main is defined, and main() runs it")
	}
	return err
}

var declaresMain = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^func main\(\)`) })

// entryFrame matches the stack of a failure in an entry's own statements.
var entryFrame = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\n\ngoroutine \d+ \[[^\]]*\]:\nmain\._entry\(\)\n\t(\S+)$`)
})

// describe words an error for the prompt. Of an interruption it gives only what else there is to say.
func describe(err error) string {
	text := session.Describe(err)
	if exit, ok := errors.AsType[*host.Exit](err); ok {
		return strings.TrimSpace(fmt.Sprintf("%s\nthe entry exited with status %d; :quit ends the session", text, exit.Code))
	}
	if errors.Is(err, protocol.ErrInterrupted) {
		lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line == protocol.ErrInterrupted.Error() })
		text = strings.TrimPrefix(strings.Join(lines, "\n"), "panic: ")
	}
	if text == "" {
		return ""
	}
	return strings.ReplaceAll(entryFrame().ReplaceAllString(text, "\n\tat $1"), "\nmain._entry()\n", "\nthe entry\n")
}

// print writes a command's output, and ends its last line.
func (in *interpreter) print(format string, args ...any) {
	_, _ = fmt.Fprintln(in.stdout, strings.TrimRight(fmt.Sprintf(format, args...), "\n")) // a stream does not fail
}
