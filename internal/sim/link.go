package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpurepl/gpurepl/internal/kernel/status"
	"github.com/gpurepl/gpurepl/ptx"
)

// A Source is the text of one PTX file.
type Source struct{ Name, Text string }

// An UnresolvedError lists the functions and variables that are used and not defined.
type UnresolvedError struct{ Names []string }

func (e *UnresolvedError) Error() string {
	return "unresolved symbol " + strings.Join(e.Names, ", ") + ": it is declared and used, but no linked PTX defines it"
}

// A unit is one parsed file of a module.
type unit struct {
	name  string
	tree  *ptx.Module
	scope *scope
	files map[int]string
	// fromGo says that the kernel compiler wrote it. Its line 0 is run-time support,
	// and its threads must meet at the very same barriers and warp operations.
	fromGo bool
}

// fail ends the load with an error at pos.
func (u *unit) fail(pos ptx.Pos, format string, args ...any) {
	panic(&ptx.Error{File: u.name, Pos: pos, Msg: fmt.Sprintf(format, args...)})
}

// A linker builds a module.
type linker struct {
	*Module
	units      []*unit
	exported   map[string]*symbol
	unresolved []string
	forms      map[string]ptx.Form
	constBytes uint64
}

// Load parses, links and decodes PTX. Its error is a *ptx.Error or an
// *UnresolvedError, or wraps ErrVersion or ErrOutOfMemory.
func (m *Machine) Load(sources ...Source) (*Module, error) {
	l := &linker{
		Module: &Module{
			machine: m, kernels: map[string]*Kernel{}, globals: map[string]*variable{},
			shared: make([]*variable, dynamicSlot+1),
		},
		exported: map[string]*symbol{},
		forms:    map[string]ptx.Form{},
	}
	if err := l.link(sources); err != nil {
		l.Unload()
		return nil, err
	}
	return l.Module, nil
}

// Check reports what is wrong with one file of a link, other than unresolved symbols.
func Check(source Source) error {
	_, err := New(Options{NoCheck: true}).Load(source)
	if _, unresolved := err.(*UnresolvedError); unresolved {
		return nil
	}
	return err
}

// errInternal stands for a bug of the simulator, which must not take the user's session with it.
var errInternal = errors.New("internal error of the simulator")

// outOfMemory carries a failed allocation out of a load.
type outOfMemory struct{ error }

func (l *linker) link(sources []Source) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *ptx.Error:
			err = r
		case outOfMemory:
			err = r.error
		default:
			err = fmt.Errorf("%w while loading PTX: %v", errInternal, r)
		}
	}()
	for _, s := range sources {
		tree, err := ptx.Parse(s.Name, s.Text)
		if err == nil {
			err = cmp.Or(checkTarget(tree), ptx.Check(tree))
		}
		if problem, ok := errors.AsType[*ptx.Error](err); ok {
			problem.File = s.Name
		}
		if err != nil {
			return err
		}
		l.units = append(l.units, &unit{name: s.Name, tree: tree, scope: new(scope), files: map[int]string{}})
	}
	l.constants = l.allocate(uint64(maxConstBytes * len(sources)))
	l.constants.space = ptx.Const
	for _, u := range l.units {
		l.define(u)
	}
	for _, u := range l.units {
		l.resolve(u)
	}
	for _, u := range l.units {
		for _, decl := range u.tree.Decls {
			if v, ok := decl.(*ptx.Var); ok && v.Init != nil {
				if own := u.scope.names[v.Name].variable; own != nil && own.decl == v {
					l.initialize(u, u.scope, own)
				}
			}
		}
	}
	for _, fn := range l.functions {
		if fn.builtin == nil {
			l.decode(fn)
		}
	}
	l.constants.size, l.constants.data = l.constBytes, slices.Clone(l.constants.data[:l.constBytes])
	if len(l.unresolved) > 0 {
		slices.Sort(l.unresolved)
		return &UnresolvedError{slices.Compact(l.unresolved)}
	}
	for _, fn := range l.functions {
		l.checkCalls(fn)
		if fn.builtin == nil && fn.decl.Entry && fn.unit.scope.names[fn.decl.Name].function == fn {
			l.kernels[fn.decl.Name] = l.newKernel(fn)
		}
	}
	return nil
}

// newestVersion is the last ISA that the simulated driver knows.
var newestVersion = ptx.Version{Major: 9, Minor: 0}

// ErrVersion is wrapped by the error for PTX that is newer than the simulator.
var ErrVersion = errors.New("unsupported .version")

// checkTarget refuses PTX that is for a later driver or a later GPU.
func checkTarget(m *ptx.Module) error {
	if v := m.Version; v.Major > newestVersion.Major ||
		v.Major == newestVersion.Major && v.Minor > newestVersion.Minor {
		return fmt.Errorf("%w %s: the simulator knows PTX up to %s", ErrVersion, v, newestVersion)
	}
	for _, target := range m.Target {
		_, number, _ := strings.Cut(strings.TrimRight(target, "af"), "_")
		if sm, err := strconv.Atoi(number); err == nil && sm > Architecture {
			why := fmt.Sprintf(".target %s is a later GPU than the simulator, which is an sm_%d", target, Architecture)
			return &ptx.Error{Pos: m.Pos, Msg: why}
		}
	}
	return nil
}

func (l *linker) allocate(size uint64) *region {
	r, err := l.machine.alloc(int(size), Host, true)
	if err != nil {
		panic(outOfMemory{err})
	}
	l.regions = append(l.regions, r)
	return r
}

// define enters the functions and variables that u defines.
func (l *linker) define(u *unit) {
	if u.tree.AddressSize == 32 {
		u.fail(ptx.Pos{}, "32-bit addresses are not supported: use .address_size 64")
	}
	for _, decl := range u.tree.Decls {
		switch d := decl.(type) {
		case *ptx.File:
			u.files[d.Index] = d.Name
			u.fromGo = u.fromGo || strings.HasSuffix(d.Name, ".go")
		case *ptx.Func:
			u.fromGo = u.fromGo || slices.ContainsFunc(d.Params, isStatus)
			if d.Body != nil {
				l.packed = l.packed || needsPacking(d.Body)
				l.export(u, d.Pos, d.Name, d.Linkage, &symbol{function: l.newFunction(u, d)})
			}
		case *ptx.Var:
			u.fromGo = u.fromGo || isStatus(d)
			if d.Linkage != ptx.Extern || isDynamicShared(d) {
				l.export(u, d.Pos, d.Name, d.Linkage, &symbol{variable: l.newStatic(u, d)})
			}
		}
	}
}

func isStatus(v *ptx.Var) bool { return strings.HasPrefix(v.Name, status.Symbol) }

func (l *linker) newFunction(u *unit, decl *ptx.Func) *function {
	fn := &function{unit: u, decl: decl, id: len(l.functions)}
	l.functions = append(l.functions, fn)
	return fn
}

func (l *linker) export(u *unit, pos ptx.Pos, name string, linkage ptx.Linkage, s *symbol) {
	if u.scope.names[name] != nil && linkage != ptx.Extern {
		u.fail(pos, "%s is defined twice", name)
	}
	s.linkage = linkage
	u.scope.add(name, s)
	if linkage == "" || linkage == ptx.Extern {
		return
	}
	switch other := l.exported[name]; {
	case other == nil, other.linkage != ptx.Visible && linkage == ptx.Visible:
		l.exported[name] = s
	case linkage == ptx.Visible:
		u.fail(pos, "%s is defined in more than one of the linked files", name)
	case linkage == ptx.Common && other.linkage == ptx.Common && s.variable != nil && other.variable != nil &&
		s.variable.size > other.variable.size:
		l.exported[name] = s
	}
}

// resolve points each name of u at the definition that the link chose.
func (l *linker) resolve(u *unit) {
	bind := func(name string, otherwise func() *symbol) *symbol {
		s := u.scope.names[name]
		if s == nil || s.linkage == ptx.Weak || s.linkage == ptx.Common {
			s = l.exported[name]
		}
		if s == nil {
			s = otherwise()
		}
		u.scope.add(name, s)
		return s
	}
	for _, decl := range u.tree.Decls {
		switch d := decl.(type) {
		case *ptx.Func:
			bind(d.Name, func() *symbol {
				if b := builtinNamed(d.Name); b != nil {
					fn := l.newFunction(u, d)
					fn.builtin, fn.traits = b, communicates|warpOrderShows
					return &symbol{function: fn}
				}
				return &symbol{undefined: true}
			})
		case *ptx.Var:
			v := bind(d.Name, func() *symbol { return &symbol{undefined: true} }).variable
			if v != nil && (v.space == ptx.Global || v.space == ptx.Const) {
				l.globals[d.Name] = cmp.Or(l.globals[d.Name], v)
			}
		}
	}
	for _, decl := range u.tree.Decls {
		if a, ok := decl.(*ptx.Alias); ok {
			target := u.scope.names[a.Target]
			if target == nil || target.function == nil {
				u.fail(a.Pos, "the alias %s names %s, which is not a defined function", a.Name, a.Target)
			}
			u.scope.add(a.Name, target)
		}
	}
}

// checkCalls compares fn's direct calls with the functions that they reach.
func (l *linker) checkCalls(fn *function) {
	for i := range fn.code {
		if in := &fn.code[i]; in.call != nil && in.call.callee != nil {
			if problem := in.call.mismatch(in.call.callee); problem != "" {
				fn.unit.fail(in.site.pos, "%s", problem)
			}
		}
	}
}
