package compiled

import (
	"cmp"
	"go/ast"
	"go/types"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/system/lazy"
	"golang.org/x/tools/go/ssa"
)

// A candidate is a function of the source, never an instance, that some code may have been compiled from.
type candidate struct {
	source *source
	fn     *ssa.Function
	use    use
}

// isAbstract reports whether the candidate is the method value of a type parameter, which has only its wrapper.
func (c candidate) isAbstract() bool { return c.use == asMethodValue && len(c.fn.FreeVars) > 0 }

// A use is the way in which a function became a value.
type use uint8

const (
	asFunction         use = iota // f, f[T] or a literal
	asMethodValue                 // x.M
	asMethodExpression            // T.M
)

// signature returns the type of the candidate as a value.
func (c candidate) signature() types.Type {
	sig := c.fn.Signature
	params := slices.Collect(sig.Params().Variables())
	if c.use == asMethodExpression {
		params = slices.Insert(params, 0, sig.Recv())
	}
	return types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), sig.Results(), false)
}

// hasProbe reports whether the candidate can be asked.
func (c candidate) hasProbe() bool {
	return c.fn.Parent() != nil && len(c.source.fileNames) > 0 ||
		c.fn.TypeParams().Len() > 0 && slices.Contains(c.source.probed, c.fn.Name())
}

// splitSymbol takes apart the name that stack traces give a function.
func splitSymbol(symbol string) (importPath, name string) {
	slash := strings.LastIndexByte(symbol, '/') + 1
	last, name, _ := strings.Cut(symbol[slash:], ".")
	return unescape(symbol[:slash] + last), name
}

// declaredName matches F, T.M and (*T).M, with [...] after a generic name and -fm after a method value.
var declaredName = lazy.Regexp(`^(\(\*)?([\pL\pN_]+)(?:\[\.\.\.\])?\)?(?:\.([\pL\pN_]+))?(-fm)?$`)

// A symbol is the name of a function or a method, taken apart.
type symbol struct {
	source  *source
	object  types.Object // the function, or the receiver's type
	pointer bool
	method  string
	use     use
}

// lookup returns what the name of some code stands for. It has no object for a literal or a wrapper.
func (h *Host) lookup(name string) symbol {
	importPath, name := splitSymbol(name)
	parts := declaredName().FindStringSubmatch(name)
	s := h.source(importPath)
	if parts == nil || s.pkg == nil {
		return symbol{source: s}
	}
	found := symbol{s, s.pkg.Pkg.Scope().Lookup(parts[2]), parts[1] != "", parts[3], asFunction}
	switch _, isType := found.object.(*types.TypeName); {
	case isType != (found.method != ""):
		return symbol{source: s}
	case parts[4] != "":
		found.use = asMethodValue
	case isType:
		found.use = asMethodExpression
	}
	return found
}

// receiver returns the type whose method the symbol is, and that method, which may be nil.
func (s symbol) receiver() (types.Type, *types.Func) {
	t := s.object.Type()
	if s.pointer {
		t = types.NewPointer(t)
	}
	found, _, _ := types.LookupFieldOrMethod(t, false, s.object.Pkg(), s.method)
	method, _ := found.(*types.Func)
	return t, method
}

// candidatesAt returns what the code at pc may be, if it has no name of its own: a literal that starts
// on its line, or the wrapper by which generic code makes a value of a generic function there.
func (h *Host) candidatesAt(pc uintptr) (found []candidate) {
	frame, _ := runtime.CallersFrames([]uintptr{pc + 1}).Next()
	start, known := abi.StartLine(frame) // a leaf's first instruction may be on any of its lines
	if !known || rangeBody().MatchString(frame.Function) {
		return nil
	}
	for _, s := range h.sourcesIn(path.Dir(frame.File)) {
		at := place{h, path.Base(frame.File), start}
		for _, fn := range at.functions(s) {
			if _, isLiteral := fn.Syntax().(*ast.FuncLit); isLiteral && at.starts(fn.Syntax()) {
				found = append(found, candidate{s, fn, asFunction})
			}
			if outermost(fn).TypeParams().Len() > 0 {
				for _, c := range at.genericValues(fn) {
					if !slices.Contains(found, c) {
						found = append(found, c)
					}
				}
			}
		}
	}
	return found
}

// rangeBody matches the name of the function that the compiler makes of a loop over a function.
var rangeBody = lazy.Regexp(`-range\d+$`)

// A place is a line of a file of some package.
type place struct {
	host *Host
	file string // without its directory
	line int
}

func (p place) starts(n ast.Node) bool { return p.host.program.Fset.Position(n.Pos()).Line == p.line }

// functions returns the package's declared functions and methods, built.
func (s *source) functions() (declared []*ssa.Function) {
	s.pkg.Build()
	for _, member := range s.pkg.Members {
		if fn, ok := member.(*ssa.Function); ok {
			declared = append(declared, fn)
		} else if named, ok := member.Type().(*types.Named); ok && member.Object() == named.Obj() {
			for method := range named.Methods() {
				declared = append(declared, s.pkg.Prog.FuncValue(method))
			}
		}
	}
	return slices.DeleteFunc(declared, func(fn *ssa.Function) bool { return fn == nil })
}

// functions returns those of a package that reach over the line, in the order of their starts.
func (p place) functions(s *source) (found []*ssa.Function) {
	fset := p.host.program.Fset
	for _, top := range s.functions() {
		for fn := range nested(top) {
			if fn.Syntax() == nil {
				continue
			}
			// A probe knows the file that it is in, and a stack trace the one that a line directive names.
			start := fn.Syntax().Pos()
			from, to := fset.Position(start), fset.Position(fn.Syntax().End())
			inFile := filepath.Base(from.Filename) == p.file || path.Base(fset.File(start).Name()) == p.file
			if inFile && from.Line <= p.line && p.line <= to.Line {
				found = append(found, fn)
			}
		}
	}
	slices.SortFunc(found, func(a, b *ssa.Function) int { return cmp.Compare(a.Syntax().Pos(), b.Syntax().Pos()) })
	return found
}

// nth returns one of the functions that start on the line, or nil.
func (p place) nth(s *source, n int) *ssa.Function {
	starting := slices.DeleteFunc(p.functions(s), func(fn *ssa.Function) bool {
		_, isLoop := fn.Syntax().(*ast.RangeStmt)
		return isLoop || !p.starts(fn.Syntax())
	})
	if n >= len(starting) {
		return nil
	}
	return starting[n]
}

// genericValues returns the generic functions and the methods that fn uses as values, and names on the line.
func (p place) genericValues(fn *ssa.Function) (found []candidate) {
	named := map[string]bool{}
	for node := range ast.Preorder(fn.Syntax()) {
		if id, ok := node.(*ast.Ident); ok && p.starts(id) {
			named[id.Name] = true
		}
	}
	for instr := range instructions(fn) {
		operands := instr.Operands(nil)
		if _, isCall := instr.(ssa.CallInstruction); isCall {
			operands = operands[1:]
		}
		for _, operand := range operands {
			used, _ := (*operand).(*ssa.Function)
			if used == nil || used.Object() == nil || !named[used.Object().Name()] {
				continue
			}
			if c, ok := p.host.wrapped(used); ok {
				found = append(found, c)
			}
		}
	}
	return found
}

// wrapped returns the candidate for a function value in generic code, if the compiler wraps it.
func (h *Host) wrapped(used *ssa.Function) (c candidate, ok bool) {
	obj := used.Object().(*types.Func)
	if obj.Pkg() != nil {
		c.source = h.source(obj.Pkg().Path())
	}
	switch c.fn = used.Prog.FuncValue(obj.Origin()); {
	case obj.Signature().Recv() == nil:
	case len(used.FreeVars) > 0:
		c.use = asMethodValue
	default:
		c.use = asMethodExpression
	}
	if c.fn == nil {
		c.fn = used
		return c, c.isAbstract()
	}
	return c, c.fn.TypeParams().Len() > 0
}
