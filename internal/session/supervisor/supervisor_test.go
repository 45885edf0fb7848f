package supervisor

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
	"github.com/gpurepl/gpurepl/internal/system/child"
)

func TestMain(m *testing.M) {
	if parent := child.Join[protocol.Request, protocol.Event](protocol.Role); parent != nil {
		parent.Receive((&puppet{Parent: parent}).obey)
		return
	}
	m.Run()
}

// A puppet stands in for the interpreter, and does what an entry's text says.
type puppet struct {
	*child.Parent[protocol.Request, protocol.Event]
	setup *protocol.Setup
	deaf  bool
	slow  bool // an interrupt costs a restart of the GPU that outlasts the usual patience
}

func (p *puppet) obey(r protocol.Request) {
	a := protocol.Answer{ID: r.ID}
	switch r.Op {
	case protocol.Start:
		p.setup = r.Start
		if a.Words = p.past(); strings.Contains(fmt.Sprint(a.Words), "poison") {
			os.Exit(1)
		}
	case protocol.Interrupt:
		if a.Failure = (&protocol.Failure{Interrupted: true}); p.deaf {
			return
		}
		if p.slow {
			p.Send(protocol.Event{RestartsGPU: true})
			time.Sleep(patience + time.Second/2)
		}
	case protocol.Evaluate:
		if !p.evaluate(r, &a) {
			return
		}
	}
	p.Send(protocol.Event{Answer: &a})
}

func (p *puppet) past() (texts []string) {
	for _, records := range p.setup.Past {
		for _, r := range records {
			texts = append(texts, r.Text)
		}
	}
	return texts
}

func (p *puppet) evaluate(r protocol.Request, a *protocol.Answer) (answered bool) {
	record := session.Record{Text: r.Text}
	p.Send(protocol.Event{Running: &record})
	switch r.Text {
	case "crash", "poison":
		fmt.Fprint(os.Stderr, "last output\nruntime: noise\nfatal error: out of memory\n\ngoroutine 1 [running]:\nour.stack()\n")
		os.Exit(2)
	case "wait", "wait deaf", "wait on the GPU":
		p.deaf, p.slow = r.Text == "wait deaf", r.Text == "wait on the GPU"
		p.Send(protocol.Event{Stdout: []byte("waiting")})
		return false
	case "move":
		p.Send(protocol.Event{Device: "cuda:1"})
	case "report":
		a.Text = fmt.Sprint(p.setup.Options.Device, p.past())
	}
	p.Send(protocol.Event{Ran: &protocol.Ran{Compiled: r.Text != "report", Record: record}})
	return true
}

// A frontEnd passes on what it is told.
type frontEnd struct {
	*Supervisor
	stderr   strings.Builder
	lost     chan error
	onOutput func()
}

func (f *frontEnd) Waiting(func() bool) func() { return func() {} }
func (f *frontEnd) Interrupted()               {}
func (f *frontEnd) Lost(err error)             { f.lost <- err }

func (f *frontEnd) Write(p []byte) (int, error) {
	f.onOutput()
	return len(p), nil
}

func open(t *testing.T, mode protocol.Mode) *frontEnd {
	f := &frontEnd{lost: make(chan error, 1)}
	f.Supervisor = New(Config{Stdout: f, Stderr: &f.stderr, Mode: mode, Watcher: f})
	if _, err := f.Open(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

func (f *frontEnd) expect(t *testing.T, text, want string) error {
	t.Helper()
	a, err := f.Call(protocol.Request{Op: protocol.Evaluate, Text: text})
	if err != nil {
		a.Text = err.Error()
	}
	if a.Text != want {
		t.Errorf("%s gave %q, want %q", text, a.Text, want)
	}
	return err
}

const replaced = "\nA new one has your imports, types and functions. Lost variables: "

func TestSuccessorKnowsThePast(t *testing.T) {
	f := open(t, protocol.Terminal)
	_ = f.expect(t, "move", "")
	_ = f.expect(t, "crash", "the interpreter died: out of memory"+replaced+"move, crash")
	if got := f.stderr.String(); got != "last output\n" {
		t.Errorf("the user sees %q", got)
	}
	// An entry that would kill each successor is left out.
	_ = f.expect(t, "poison", "the interpreter died: out of memory"+replaced+"move, crash")
	_ = f.expect(t, "report", "cuda:1[move crash]")
	if err := f.Reset(); err != nil {
		t.Fatal(err)
	}
	_ = f.expect(t, "report", "cuda:1[]")
}

func TestDeathBetweenRequests(t *testing.T) {
	f := open(t, protocol.Terminal)
	_ = f.expect(t, "first", "")
	f.latest.Load().Kill()
	if err := <-f.lost; !strings.HasSuffix(err.Error(), replaced+"first") {
		t.Error(err)
	}
	_ = f.expect(t, "report", "[first]")
}

func TestInterrupts(t *testing.T) {
	f := open(t, protocol.Terminal)
	f.Interrupts <- os.Interrupt // while nothing runs
	_ = f.expect(t, "first", "")
	f.onOutput = func() { f.Interrupts <- os.Interrupt }
	if err := f.expect(t, "wait", "interrupted"); !errors.Is(err, protocol.ErrInterrupted) {
		t.Errorf("%#v is no interruption", err)
	}
	f.onOutput = func() { f.Interrupts <- syscall.SIGQUIT }
	_ = f.expect(t, "wait deaf", "the interpreter did not stop when it was interrupted, and was killed"+replaced+"first, wait deaf")
}

func TestSlowRestartOfTheGPUCostsNoVariables(t *testing.T) {
	f := open(t, protocol.Terminal)
	f.onOutput = func() { f.Interrupts <- os.Interrupt }
	_ = f.expect(t, "wait on the GPU", "interrupted")
}

func TestKillEndsARequest(t *testing.T) {
	f := open(t, protocol.Notebook)
	f.onOutput = f.Kill
	_, err := f.Call(protocol.Request{Op: protocol.Evaluate, Text: "wait deaf"})
	if !strings.HasSuffix(fmt.Sprint(err), "the session has ended") {
		t.Error(err)
	}
}
