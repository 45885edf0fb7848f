package debug

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/system/lazy"
	"github.com/gpurepl/gpurepl/stdlib"
)

const maxExpressionBytes = 4096

// A register's name is no identifier of Go's, so letters stand for its signs.
var (
	registerName = lazy.Regexp(`(^|[^\w)\]\s])\s*%[A-Za-z_]`)
	fromLetters  = strings.NewReplacer("ǂ", "%", "ǁ", "$")
)

func parse(text string) (ast.Expr, error) {
	if len(text) > maxExpressionBytes {
		return nil, fmt.Errorf("an expression may have %d bytes", maxExpressionBytes)
	}
	spelled := registerName().ReplaceAllStringFunc(text, func(match string) string {
		i := strings.LastIndexByte(match, '%')
		return match[:i] + "ǂ" + match[i+1:]
	})
	e, err := parser.ParseExprFrom(token.NewFileSet(), "", strings.ReplaceAll(spelled, "$", "ǁ"),
		parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, fmt.Errorf("%s is not an expression: %s", text, fromLetters.Replace(list[0].Msg))
	}
	return e, err
}

// locals returns the names of the variables in scope, or of the registers that have values.
func (t *thread) locals() (names []string) {
	s := t.statement()
	n := t.note(s)
	if n == nil && s != nil {
		return t.warp.Registers(t.lane)
	}
	for i := 0; n != nil && i < len(n.Variables); i++ {
		if v := n.Variables[i]; v.Global == nil && !slices.Contains(names, v.Name) {
			names = append(names, v.Name)
		}
	}
	return names
}

var registerTypes = map[string]types.BasicKind{
	"pred": types.Bool, "f16": types.Uint16, "f16x2": types.Uint32, "f32": types.Float32, "f64": types.Float64,
	"s8": types.Int8, "s16": types.Int16, "s32": types.Int32, "s64": types.Int64,
	"u8": types.Uint8, "u16": types.Uint16, "u32": types.Uint32, "u64": types.Uint64,
	"b8": types.Uint8, "b16": types.Uint16, "b32": types.Uint32, "b64": types.Uint64,
}

// variable finds one of the function's own, or a register.
func (t *thread) variable(name string) (value, bool) {
	if n := t.note(t.statement()); n != nil {
		for _, v := range slices.Backward(n.Variables) {
			if v.Name == name && v.Global == nil {
				return noted(&v.Parts), true
			}
		}
	}
	_, typ := t.warp.Register(t.lane, name)
	kind, ok := registerTypes[typ]
	return computed(types.Typ[kind], func(t *thread) uint64 {
		bits, _ := t.warp.Register(t.lane, name)
		return bits
	}), ok
}

// globalOf returns nil for a local variable. One that := declares at the prompt is none, although its scope says so.
func (l *launch) globalOf(v *types.Var) *ssa.Global {
	if pkg := l.d.session.Program.SSA.Package(v.Pkg()); pkg != nil {
		if g := pkg.Var(v.Name()); g != nil && g.Object() == v {
			return g
		}
	}
	return nil
}

// global returns a package-level variable: as the kernel has it, or else from the host.
func (t *thread) global(n *kernel.Note, g *ssa.Global) value {
	if i := slices.IndexFunc(n.Variables, func(v *kernel.Noted) bool { return v.Global == g }); i >= 0 {
		return noted(&n.Variables[i].Parts)
	}
	return inMemory(g.Object().Type(), func(t *thread) uint64 {
		if t.d.session.Machine.Global(g) == nil {
			panic(mistake{errAbsent})
		}
		return onHost | uint64(uintptr(t.d.session.Machine.Global(g)))
	})
}

var threadNumbers = map[string]func(t *thread) uint64{
	"thread": func(t *thread) uint64 { return uint64(t.id().number) },
	"block":  func(t *thread) uint64 { return t.id().block },
	"lane":   func(t *thread) uint64 { return uint64(t.lane) },
}

// A compiler turns one expression into a value, for the statement that a thread is at.
type compiler struct {
	info      types.Info
	pkg       *types.Package
	variables map[types.Object]value
	note      *kernel.Note
	thread    *thread
	// unreachable has the variables of enclosing functions that this one does not capture.
	unreachable []string
}

// compile checks the expression in a package of its own, which has only the names that it uses.
// The variables then have the types of this instance of a generic function.
func (t *thread) compile(text string) value {
	e, err := parse(text)
	if err != nil {
		panic(mistake{err})
	}
	c := &compiler{thread: t, note: t.note(t.statement()), pkg: types.NewPackage("main", "main"),
		variables: map[types.Object]value{}}
	if c.note != nil {
		c.pkg = types.NewPackage(c.note.Package.Path(), c.note.Package.Name())
	}
	c.info = types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok && c.pkg.Scope().Lookup(id.Name) == nil {
			c.declare(id.Name)
		}
	}
	if err := types.CheckExpr(token.NewFileSet(), c.pkg, token.NoPos, e, &c.info); err != nil {
		why := fromLetters.Replace(err.(types.Error).Msg)
		if name, ok := strings.CutPrefix(why, "undefined: "); ok && slices.Contains(c.unreachable, name) {
			why = name + " belongs to an enclosing function, and this closure or loop body does not use it"
		}
		fail("%s", why)
	}
	return c.expression(e)
}

func (t *thread) compileCondition(text string) func(*thread) bool {
	if text == "" {
		return func(*thread) bool { return true }
	}
	v := t.compile(text)
	if !is(v.typ, types.IsBoolean) {
		fail("%s is of type %v, and not a boolean", text, v.typ)
	}
	holds := v.integer()
	return func(t *thread) bool { return holds(t) != 0 }
}

func (c *compiler) declare(name string) {
	scope := c.pkg.Scope()
	define := func(v value) {
		object := types.NewVar(token.NoPos, c.pkg, name, v.typ)
		scope.Insert(object)
		c.variables[object] = v
	}
	if v, ok := c.thread.variable(fromLetters.Replace(name)); ok {
		define(v)
		return
	}
	switch object := c.lookUp(name).(type) {
	case *types.Var:
		if g := c.thread.globalOf(object); g != nil {
			define(c.thread.global(c.note, g))
		} else {
			c.unreachable = append(c.unreachable, name)
		}
	case *types.PkgName:
		scope.Insert(types.NewPkgName(token.NoPos, c.pkg, name, object.Imported()))
	case *types.Const, *types.TypeName, *types.Func:
		scope.Insert(object)
	}
	if scope.Lookup(name) != nil {
		return
	}
	ofSession := c.thread.d.session.Scope.Variables()
	if i := slices.IndexFunc(ofSession, func(g *ssa.Global) bool { return g.Name() == name }); i >= 0 && c.note != nil {
		define(c.thread.global(c.note, ofSession[i]))
	} else if number := threadNumbers[name]; number != nil {
		define(computed(types.Typ[types.Int], number))
	} else if path := map[string]string{"gpu": stdlib.GPU, "math": "math"}[name]; path != "" {
		if imported, err := c.thread.d.session.Program.Builtin(path); err == nil {
			scope.Insert(types.NewPkgName(token.NoPos, c.pkg, name, imported.Pkg))
		}
	}
}

// lookUp finds what the source means by a name at the statement, other than Go's own names.
func (c *compiler) lookUp(name string) types.Object {
	if c.note == nil {
		return nil
	}
	scope := c.note.Package.Scope()
	if inner := scope.Innermost(c.note.Statement); inner != nil {
		scope = inner
	}
	if _, object := scope.LookupParent(name, c.note.Statement); object != nil && object.Pkg() != nil {
		return object
	}
	return nil
}
