package host

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// Panic is a panic that nothing recovered.
type Panic struct {
	Value   any
	Message string // "panic: ...", a line for each panic in progress
	Stack   Stack
}

func (p *Panic) Error() string { return JoinStacks(p.Message, p.Stack) }

// Unwrap returns the value of the panic if that is an error.
func (p *Panic) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}

// Fatal is a failure that a program cannot recover from: runaway recursion or a deadlock.
type Fatal struct {
	Reason string
	Stacks []Stack
}

func (f *Fatal) Error() string { return JoinStacks("fatal error: "+f.Reason, f.Stacks...) }

// Exit is a call of os.Exit.
type Exit struct{ Code int }

func (e *Exit) Error() string { return fmt.Sprintf("exit status %d", e.Code) }

// A Stack holds the calls of one goroutine in the script's own code, innermost first.
type Stack struct {
	Goroutine int64
	State     string // such as "running" or "chan receive"
	Frames    []Frame
	Omitted   int   // the number of further frames
	CreatedBy Frame // the go statement, if there is one
}

// A Frame is one call.
type Frame struct {
	Function string
	Pos      token.Position
	Label    string // if not empty, it is written in the place of the call
}

// JoinStacks writes stacks below a heading, as Go does.
func JoinStacks(heading string, stacks ...Stack) string {
	var b strings.Builder
	b.WriteString(heading)
	for _, s := range stacks {
		if len(s.Frames) == 0 && s.CreatedBy.Function == "" {
			continue
		}
		fmt.Fprintf(&b, "\n\ngoroutine %d [%s]:", s.Goroutine, s.State)
		for i := 0; i < len(s.Frames); {
			f, same := s.Frames[i], 1
			for i+same < len(s.Frames) && s.Frames[i+same] == f {
				same++
			}
			fmt.Fprintf(&b, "\n%s\n\t%s", cmp.Or(f.Label, f.Function+"()"), f.Pos)
			if same <= 3 {
				same = 1
			} else {
				fmt.Fprintf(&b, "\n...the same call %d more times...", same-1)
			}
			i += same
		}
		if s.Omitted > 0 {
			fmt.Fprintf(&b, "\n...%d more calls...", s.Omitted)
		}
		if f := s.CreatedBy; f.Function != "" {
			fmt.Fprintf(&b, "\ncreated by %s\n\t%s", f.Function, f.Pos)
		}
	}
	return b.String()
}

func (m *Machine) frame(s site) Frame {
	return Frame{Function: funcName(s.function), Pos: m.config.Program.Fset.Position(s.pos)}
}

// funcName returns the name that Go's tracebacks give to fn.
func funcName(fn *ssa.Function) string {
	if parent := fn.Parent(); parent != nil {
		number := fn.Name()[strings.LastIndex(fn.Name(), "$")+1:]
		switch {
		case fn.Synthetic != "":
			return funcName(parent) + "-range" + number
		case parent.Parent() == nil:
			return funcName(parent) + ".func" + number
		}
		return funcName(parent) + "." + number
	}
	name, _, generic := strings.Cut(fn.Name(), "[")
	name, _, _ = strings.Cut(name, "#")
	if recv := fn.Signature.Recv(); recv != nil {
		owner, _, generic := strings.Cut(types.TypeString(recv.Type(), func(*types.Package) string { return "" }), "[")
		if generic {
			owner += "[...]"
		}
		if strings.HasPrefix(owner, "*") {
			owner = "(" + owner + ")"
		}
		name = owner + "." + name
	} else if generic {
		name += "[...]"
	}
	if pkg := packageOf(fn); pkg != nil {
		return pkg.Pkg.Path() + "." + name
	}
	return name
}

// panicText words the value of a panic as Go's runtime does.
func panicText(value any) string {
	switch v := value.(type) {
	case error:
		return v.Error()
	case fmt.Stringer:
		return v.String()
	}
	v := reflect.ValueOf(value)
	switch {
	case !IsScalar(v.Kind()):
		return fmt.Sprintf("(%s) %p", v.Type(), abi.Unpack(value).Data)
	case v.Type().PkgPath() == "":
		return printText(v)
	case v.Kind() == reflect.String:
		return fmt.Sprintf(`%s("%s")`, v.Type(), v.String())
	case v.CanComplex():
		return v.Type().String() + printText(v)
	}
	return fmt.Sprintf("%s(%s)", v.Type(), printText(v))
}
