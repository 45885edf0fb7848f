// Package session joins the parts that run Go into one unit with its own state, streams and device:
//
//	scripts -> internal/script/load  -+-> internal/host (host code) -> internal/gpurt (kernels)
//	entries -> internal/session/entry -+
//
// Package interp is its public face. The command, the terminal and the labs use it directly.
package session

import (
	"context"
	"errors"
	"fmt"
	"go/types"
	"io"
	"reflect"
	"strings"
	"sync"

	"golang.org/x/tools/go/ssa"

	"cmp"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/lower"
	"github.com/gpurepl/gpurepl/internal/host/native"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/script/symbols"
	"github.com/gpurepl/gpurepl/internal/session/entry"
	"github.com/gpurepl/gpurepl/stdlib"
)

// Config holds a session's settings. Nil streams are empty or discard.
type Config struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Args           []string // os.Args
	// Imports, if not nil, lists the only built-in packages that may be imported.
	Imports []string
	// NoNative leaves all host code to the interpreter.
	NoNative bool
	// GPU sets up the device. The session fills in its Host, Stdout and Stderr.
	GPU gpurt.Options
	// FieldNames makes the values that are shown have them.
	FieldNames bool
	// Show, if not nil, gets the values of expressions instead of Stdout. Last marks an entry's last.
	Show func(values []any, of []types.Type, last bool)
	// Println, if not nil, is offered each value that fmt.Println is given alone, and reports whether it took it.
	Println func(value any) bool
}

// A Session runs scripts and entries. Its methods must not be called concurrently.
type Session struct {
	Program *load.Program
	Machine *host.Machine
	GPU     *gpurt.Runtime
	Scope   *entry.Scope // what entries have defined

	config  Config
	process *symbols.Process
	symbols *symbols.Set
	closing sync.Once
	exposed map[reflect.Type]types.Type // the program's types that Expose has described
	entries int                         // how many have been given, to name the next
}

// New returns a session. It touches no device.
func New(config Config) (*Session, error) {
	allow, err := allowList(config.Imports)
	if err = cmp.Or(err, abi.Check()); err != nil {
		return nil, err
	}
	s := &Session{Program: load.NewProgram(load.Config{Allow: allow}), config: config, process: newProcess(config)}
	s.Scope = entry.NewScope(s.Program, s.Program.Importer("."))
	s.symbols = symbols.New(s.process)
	machine := host.Config{
		Program: s.Program.SSA,
		Symbols: s.symbols.Lookup,
		Lower:   lower.Function,
		Stderr:  s.process.Stderr,
		Report:  func(err error) { s.Warn(Describe(err)) },
	}
	if !config.NoNative {
		if err := native.Configure(&machine); err != nil {
			return nil, err
		}
	}
	s.Machine = host.New(machine)
	s.process.Exit, s.process.Caller = s.Machine.Exit, s.Machine.RuntimeCaller

	options := config.GPU
	options.Host, options.Stdout, options.Stderr = s.Machine, s.process.Stdout, s.process.Stderr
	options.BeforeCollecting = s.Machine.DropDeadValues
	if s.GPU, err = gpurt.New(options); err != nil {
		return nil, err
	}
	s.process.RefuseLibraries = s.GPU.Unreachable
	s.symbols.Override(stdlib.GPU, func() map[string]any { return symbols.GPUFunctions(s.GPU) })
	s.symbols.Override(stdlib.GPU+"/cu", func() map[string]any { return symbols.CUFunctions(s.GPU.Platform()) })
	s.symbols.Override(stdlib.Module+"/internal/gpurt", func() map[string]any {
		return map[string]any{"Default": func() *gpurt.Runtime { return s.GPU }}
	})
	return s, nil
}

func allowList(imports []string) (func(string) bool, error) {
	if imports == nil {
		return nil, nil
	}
	allowed := map[string]bool{}
	for _, path := range imports {
		canonical, ok := stdlib.Resolve(path)
		if !ok {
			return nil, fmt.Errorf("cannot allow %q: there is no such built-in package", path)
		}
		allowed[canonical] = true
	}
	return func(path string) bool { return allowed[path] }, nil
}

func newProcess(config Config) *symbols.Process {
	stream := func(w io.Writer) *symbols.Stream {
		if w == nil {
			w = io.Discard
		}
		return symbols.NewStream(w)
	}
	p := &symbols.Process{
		Args: config.Args, Stdin: config.Stdin, Stdout: stream(config.Stdout), Stderr: stream(config.Stderr),
	}
	p.Println = config.Println
	if config.Stdout != nil && reflect.ValueOf(config.Stdout).Comparable() && config.Stdout == config.Stderr {
		p.Stderr = p.Stdout
	}
	if p.Stdin == nil {
		p.Stdin = strings.NewReader("")
	}
	if len(p.Args) == 0 {
		p.Args = []string{"gpurepl"}
	}
	return p
}

// Warn writes text, if there is any, as a line to the session's standard error.
func (s *Session) Warn(text string) {
	if text != "" {
		_, _ = fmt.Fprintln(s.process.Stderr, text) // there is nowhere else to say it
		s.process.Stderr.Flush()
	}
}

// Flush returns when all that scripts have written has reached the session's writers.
func (s *Session) Flush() { s.process.Flush() }

// Close stops the session's goroutines and frees its devices.
func (s *Session) Close() (err error) {
	s.closing.Do(func() {
		s.Machine.Close()
		err = s.GPU.Close()
		s.process.Close()
	})
	return err
}

// Run runs the package that Program.Path or Program.File has loaded: its initializers, then main.
// Its names are then visible to entries.
func (s *Session) Run(ctx context.Context, pkg *ssa.Package) error {
	switch {
	case pkg.Pkg.Name() != "main":
		return fmt.Errorf("%s is package %s; a script must be package main", s.process.Args[0], pkg.Pkg.Name())
	case pkg.Func("main") == nil:
		return fmt.Errorf("%s: function main is undeclared in the main package", s.process.Args[0])
	}
	s.Scope.Adopt(pkg.Pkg)
	return s.perform(ctx, func() error { return s.Machine.Run(ctx, pkg) })
}

// Call calls a function of a loaded package, and waits for the device.
// A package's function "init" must be called before any other.
func (s *Session) Call(
	ctx context.Context, fn *ssa.Function, args ...reflect.Value,
) (results []reflect.Value, err error) {
	err = s.perform(ctx, func() error {
		results, err = s.Machine.Call(ctx, fn, args...)
		return err
	})
	return results, err
}

// perform runs host code, then waits for the device and the output. Cancelling ctx stops kernels too;
// the error then holds its cause, joined with what the device has to say about that.
func (s *Session) perform(ctx context.Context, run func() error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	defer s.process.Flush()
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(interrupted)
		s.GPU.Interrupt()
	})
	err := run()
	fault := s.GPU.Finish()
	if !stop() {
		<-interrupted // or it could hit the next entry
		if cause := context.Cause(ctx); (err != nil || fault != nil) && !errors.Is(err, cause) {
			err = join(cause, err)
		}
	}
	if fault == nil {
		return err
	}
	return join(&Fault{fault}, err)
}
