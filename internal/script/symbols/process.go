package symbols

import (
	"fmt"
	"io"
	"os"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/script/symbols/std"
	"github.com/gpurepl/gpurepl/stdlib"
)

// A Process is what a session's scripts take for the process that they run in.
type Process struct {
	Args           []string // os.Args
	Stdin          io.Reader
	Stdout, Stderr *Stream
	Exit           func(code int) // does not return
	// Caller is runtime.Caller in the script's terms.
	Caller func(skip int) (pc uintptr, file string, line int, ok bool)
	// Println, if not nil, is offered each value that fmt.Println is given alone, and reports whether it took it.
	Println func(value any) bool
	// RefuseLibraries, if not nil, may give a reason for purego.Dlopen to fail.
	RefuseLibraries func() error

	openFiles sync.Once
	opened    atomic.Bool
	files     [3]*os.File // the variables os.Stdin, os.Stdout and os.Stderr, which scripts may assign
	inputPipe *os.File
}

// New returns the symbols of the standard library and of this module, with those that reach
// process-wide streams, arguments and loggers bound to p.
func New(p *Process) *Set {
	set := &Set{}
	set.Override("os", p.osSymbols)
	set.Override("fmt", p.fmtSymbols)
	set.Override("flag", p.flagSymbols)
	set.Override(stdlib.Purego, p.puregoSymbols)
	logs := newLoggers(p)
	set.Override("log", logs.logSymbols)
	set.Override("log/slog", logs.slogSymbols)
	return set
}

// Flush returns when all output has reached its writers.
func (p *Process) Flush() {
	p.Stdout.Flush()
	p.Stderr.Flush()
}

// Close flushes the output and frees the pipes.
func (p *Process) Close() {
	p.Stdout.Close()
	p.Stderr.Close()
	if p.opened.Load() && p.inputPipe != nil {
		_ = p.inputPipe.Close() // the script may have closed it
	}
}

func (p *Process) osSymbols() map[string]any {
	p.openFiles.Do(func() {
		p.files = [3]*os.File{p.inputFile(), p.Stdout.file(), p.Stderr.file()}
		p.opened.Store(true)
	})
	return map[string]any{"Args": &p.Args, "Stdin": &p.files[0], "Stdout": &p.files[1], "Stderr": &p.files[2]}
}

func (p *Process) inputFile() *os.File {
	if f, ok := p.Stdin.(*os.File); ok {
		return f
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil
	}
	p.inputPipe = r
	go func() {
		// A failing reader looks to the script like the end of its input.
		_, _ = io.Copy(w, p.Stdin)
		_ = w.Close()
	}()
	return r
}

func (p *Process) stdin() io.Reader {
	if p.opened.Load() {
		return p.files[0]
	}
	return p.Stdin
}

func (p *Process) stdout() io.Writer {
	if p.opened.Load() {
		return p.files[1]
	}
	return p.Stdout
}

func (p *Process) fmtSymbols() map[string]any {
	return map[string]any{
		"Print":   func(a ...any) (int, error) { return fmt.Fprint(p.stdout(), a...) },
		"Println": p.println,
		"Printf":  func(format string, a ...any) (int, error) { return fmt.Fprintf(p.stdout(), format, a...) },
		"Scan":    func(a ...any) (int, error) { return fmt.Fscan(p.stdin(), a...) },
		"Scanln":  func(a ...any) (int, error) { return fmt.Fscanln(p.stdin(), a...) },
		"Scanf":   func(format string, a ...any) (int, error) { return fmt.Fscanf(p.stdin(), format, a...) },
	}
}

func (p *Process) println(a ...any) (int, error) {
	if len(a) == 1 && p.Println != nil && p.Println(a[0]) {
		return 0, nil
	}
	return fmt.Fprintln(p.stdout(), a...)
}

// forwardTo returns those functions of a package that stand for a method of its default object,
// made to call the method on the value of receiver instead.
func forwardTo[T any](path string, receiver func() T) map[string]any {
	functions := map[string]any{}
	for _, row := range std.Tables[path] {
		method, ok := reflect.TypeFor[T]().MethodByName(row.Name)
		t := reflect.TypeOf(row.Value)
		if !ok || t.Kind() != reflect.Func {
			continue
		}
		functions[row.Name] = reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
			bound := reflect.ValueOf(receiver()).Method(method.Index)
			if t.IsVariadic() {
				return bound.CallSlice(args)
			}
			return bound.Call(args)
		}).Interface()
	}
	return functions
}
