package interpreter

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// An input is the entries' standard input.
type input interface {
	file() *os.File
	// during is called when an entry starts, and end when it ends. A read must not outlast its
	// entry, or it would take what is meant for the next.
	during() (end func())
}

// pipedInput is the interpreter's own, which is empty.
type pipedInput struct{}

func (pipedInput) file() *os.File       { return os.Stdin }
func (pipedInput) during() (end func()) { return func() {} }

// A keyboard is the terminal.
type keyboard struct{ *os.File }

func (k keyboard) file() *os.File { return k.File }

func (k keyboard) during() (end func()) {
	return allowReads(k.File)
}

// An askedInput is a pipe that a notebook fills, a line each time that a read waits.
type askedInput struct {
	ask    func()
	reader *os.File // scripts hold this pointer, so a new pipe is copied into it

	mu       sync.Mutex
	original *os.File // of that copy, which the collector must not close
	writer   *os.File // nil once the input has ended
	asked    bool     // since the pipe was made
	open     bool     // a question has no answer yet
}

func newAskedInput(ask func()) (*askedInput, error) {
	r, w, err := os.Pipe()
	return &askedInput{ask: ask, reader: r, writer: w}, err
}

func (a *askedInput) file() *os.File { return a.reader }

// answer passes on a line, or ends the input for the rest of the entry.
func (a *askedInput) answer(line string, ended bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.open || a.writer == nil {
		return
	}
	if a.open = false; ended {
		a.closeWriter()
		return
	}
	go func(w io.Writer) { _, _ = io.WriteString(w, line+"\n") }(a.writer) // it may be more than is ever read
}

func (a *askedInput) closeWriter() {
	if a.writer != nil {
		_ = a.writer.Close() // a pipe has nothing to flush
		a.writer, a.open = nil, false
	}
}

// probePeriod is how often an entry is checked for a read that waits.
const probePeriod = 25 * time.Millisecond

func (a *askedInput) during() (end func()) {
	a.renew()
	var over atomic.Bool
	reader := *a.reader
	timer := time.AfterFunc(probePeriod, func() { a.watch(&reader, &over) })
	return func() {
		timer.Stop()
		a.mu.Lock()
		defer a.mu.Unlock()
		if over.Store(true); a.asked {
			a.closeWriter()
		}
	}
}

func (a *askedInput) renew() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.writer != nil {
		return
	}
	if r, w, err := os.Pipe(); err == nil { // or else the input stays at its end
		_ = a.reader.Close() // a script may have done so
		*a.reader, a.original, a.writer, a.asked = *r, r, w, false
	}
}

// watch asks for a line whenever a read waits. Nothing tells of a read on a file, but each holds
// the file's lock for reading, so one is waiting if that cannot be had for some time.
func (a *askedInput) watch(reader *os.File, over *atomic.Bool) {
	raw, err := reader.SyscallConn()
	for ; err == nil && !over.Load(); time.Sleep(probePeriod) {
		started, locked := make(chan struct{}), make(chan error, 1)
		go func() {
			close(started)
			locked <- raw.Read(func(uintptr) bool { return true })
		}()
		<-started
		for waits := 0; len(locked) == 0 && !over.Load(); time.Sleep(probePeriod) {
			if waits++; a.question(waits > 3, over) {
				waits = 0
			}
		}
	}
}

// question asks if that is due and has not been done, and reports whether an answer is awaited.
func (a *askedInput) question(due bool, over *atomic.Bool) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if due && !a.open && a.writer != nil && !over.Load() {
		a.open, a.asked = true, true
		a.ask()
	}
	return a.open
}
