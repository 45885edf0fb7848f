package host_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/host/lower"
	"github.com/gpurepl/gpurepl/internal/host/native"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/script/symbols"
)

// scriptVariable makes the test binary run a script, so that a crash is one test's failure.
const scriptVariable = "GPUREPL_TEST_SCRIPT"

var scriptArgs []string

var full = os.Getenv("GPUREPL_FULL") != ""

func TestMain(m *testing.M) {
	if path := os.Getenv(scriptVariable); path != "" {
		scriptArgs = os.Args[1:]
		os.Exit(runFile(path))
	}
	m.Run()
}

func runFile(path string) int {
	s := newSession(os.Stdout, os.Stderr)
	pkg, err := s.program.Path(path)
	if err == nil {
		err = s.Run(context.Background(), pkg)
	}
	s.process.Flush()
	if exit, ok := errors.AsType[*host.Exit](err); ok {
		return exit.Code
	} else if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 2
	}
	return 0
}

// A session is a Machine with a program and the standard library.
type session struct {
	*host.Machine
	program *load.Program
	process *symbols.Process
	symbols *symbols.Set
	reports chan error
}

func newSession(stdout, stderr io.Writer) *session {
	s := &session{program: load.NewProgram(load.Config{}), reports: make(chan error, 16)}
	s.process = &symbols.Process{
		Args:   append([]string{"script"}, scriptArgs...),
		Stdin:  strings.NewReader(""),
		Stdout: symbols.NewStream(stdout),
		Stderr: symbols.NewStream(stderr),
		Exit:   func(code int) { s.Exit(code) },
	}
	s.symbols = symbols.New(s.process)
	config := host.Config{
		Program: s.program.SSA,
		Symbols: s.symbols.Lookup,
		Lower:   lower.Function,
		Stderr:  s.process.Stderr,
		Report:  func(err error) { s.reports <- err },
	}
	if err := native.Configure(&config); err != nil {
		panic(err)
	}
	s.Machine = host.New(config)
	return s
}

// A script is a loaded main.go and what it has printed.
type script struct {
	*session
	pkg *ssa.Package

	mu      sync.Mutex
	printed strings.Builder
}

func loadScript(t testing.TB, src string) *script {
	t.Helper()
	s := &script{}
	s.session = newSession(s, s)
	t.Cleanup(func() {
		s.Close()
		s.process.Close()
	})
	var err error
	if s.pkg, err = s.program.File("main.go", src); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *script) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.printed.Write(p)
}

func (s *script) output() string {
	s.process.Flush()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.printed.String()
}

// run returns the output of a script and the error that ends it.
func run(t testing.TB, src string) (string, error) {
	t.Helper()
	s := loadScript(t, src)
	err := s.Run(t.Context(), s.pkg)
	return s.output(), err
}
