// Package interp embeds gpurepl's Go interpreter, with its GPU packages, in a Go program.
//
// A [Session] evaluates entries as the prompt does and runs scripts as "gpurepl run" does:
//
//	source -> go/types -> go/ssa -+-> yaegi                   host code
//	                              +-> PTX -> GPU or simulator kernels
//
// Sessions share no script state, current device or output. They do share the process:
// its environment, working directory and memory. A session is not a sandbox.
package interp

import (
	"context"
	"errors"
	"io"
	"maps"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/session"
)

// Options holds the settings of a Session. The zero value is ready to use.
type Options struct {
	// The standard streams of scripts and kernels. A nil Stdin is empty; a nil writer discards.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Args is os.Args for scripts, starting with a name for the program.
	Args []string

	// Device is "auto", "sim", "cuda" or "cuda:N". The default is $GPUREPL_DEVICE, or else "auto".
	// No device is touched until a script uses it.
	Device string
	// NoCheck turns the simulator's checkers off.
	NoCheck bool
	// NoBounds leaves index checks out of kernels.
	NoBounds bool
	// NoNative leaves all host code to the interpreter, so that no executable memory is made for it.
	NoNative bool

	// Imports, if not nil, lists the only built-in packages that scripts may import, such as "fmt" and "gpu".
	Imports []string
	// Packages holds the program's own packages, by import path. Scripts may always import them.
	Packages map[string]Package
}

// A Package offers some of the program's declarations to scripts, by exported name.
// Scripts are type-checked against them.
//
//	"Area":  area,          // a function
//	"Count": &count,        // a variable
//	"Point": (*Point)(nil), // a type, with its methods
//	"Limit": 10,            // a typed constant: a boolean, a number or a string
type Package map[string]any

// A Session holds the definitions, goroutines and device of one interpreter.
// It is safe for concurrent use: calls take turns, so a function in [Options.Packages] must not
// call the session that is running it.
type Session struct {
	turn  chan struct{} // holds a token while a call runs
	inner *session.Session
	// open is cancelled by Close.
	open   context.Context
	cancel context.CancelCauseFunc
}

// ErrClosed is the error of a call that Close has ended or that came after it.
var ErrClosed = errors.New("the session is closed")

// New returns a session. Close it to free its goroutines and its device.
func New(options Options) (*Session, error) {
	inner, err := session.New(session.Config{
		Stdin:    options.Stdin,
		Stdout:   options.Stdout,
		Stderr:   options.Stderr,
		Args:     slices.Clone(options.Args),
		Imports:  options.Imports,
		NoNative: options.NoNative,
		GPU:      gpurt.Options{Device: options.Device, NoCheck: options.NoCheck, NoBounds: options.NoBounds},
	})
	if err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(options.Packages)) {
		if err := inner.Expose(path, options.Packages[path]); err != nil {
			return nil, errors.Join(err, inner.Close())
		}
	}
	s := &Session{turn: make(chan struct{}, 1), inner: inner}
	s.open, s.cancel = context.WithCancelCause(context.Background())
	return s, nil
}

// Eval runs declarations, statements and expressions, and waits for the device. If src ends in an
// expression, it returns that expression's values; a script's function comes back as a Go function.
//
// Imports are automatic, unused variables are allowed and any name can be redefined. An entry that
// does not compile changes nothing. Cancelling ctx stops the entry, its goroutines and its kernels,
// and leaves the session usable.
//
// The error is a [*CompileError], a [*PanicError], an [*ExitError], the cause of ctx or [ErrClosed].
func (s *Session) Eval(ctx context.Context, src string) ([]any, error) {
	var result session.Result
	err := s.do(ctx, func(ctx context.Context) (err error) {
		result, err = s.inner.Eval(ctx, session.Entry{Text: src})
		for _, v := range result.Values {
			s.inner.Machine.Disclose(reflect.ValueOf(v))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return result.Values, nil
}

// Run runs the script in a Go file or a directory. Later entries can use its package-level names.
// Cancellation and errors are as for Eval.
func (s *Session) Run(ctx context.Context, path string) error {
	return s.run(ctx, func() (*ssa.Package, error) { return s.inner.Program.Path(path) })
}

// RunSource is Run for the text of one file. The name is used in messages only.
func (s *Session) RunSource(ctx context.Context, filename, src string) error {
	return s.run(ctx, func() (*ssa.Package, error) { return s.inner.Program.File(filename, src) })
}

func (s *Session) run(ctx context.Context, load func() (*ssa.Package, error)) error {
	return s.do(ctx, func(ctx context.Context) error {
		pkg, err := load()
		if err != nil {
			return err
		}
		return s.inner.Run(ctx, pkg)
	})
}

// Reported reports whether the simulator's checkers have written a report, such as of a data race, to Stderr.
func (s *Session) Reported() bool { return s.inner.GPU.Reported() }

// Close ends any running call, stops the scripts' goroutines and frees the device.
func (s *Session) Close() error {
	s.cancel(ErrClosed)
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	return s.inner.Close()
}

// do waits for its turn and calls f with a context that Close cancels too.
func (s *Session) do(ctx context.Context, f func(context.Context) error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if s.open.Err() != nil {
		return ErrClosed
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.open, func() { cancel(ErrClosed) })()
	err := f(ctx)
	if cause := context.Cause(ctx); cause != nil && errors.Is(err, cause) {
		return cause
	}
	return publicError(err)
}
