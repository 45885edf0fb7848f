package value

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/kernel"
)

// Source is the kernel.Host of a package that is compiled for the device but never run on the host.
// Its variables have their initial values where those are made of constants. Values that are
// not the package's own belong to the embedded Host.
type Source struct {
	kernel.Host
	pkg       *ssa.Package
	variables map[ssa.Value]*variable // by the Global or Alloc, and by each address inside one
}

// A variable is memory that the package's initializer fills.
type variable struct {
	addr     unsafe.Pointer
	root     *variable   // the whole that addr points into
	parts    []*variable // what a root refers to; this also keeps them from the garbage collector
	computed bool        // a root's value takes more than constants
}

// NewSource evaluates the constant initializers of pkg.
func NewSource(pkg *ssa.Package, program kernel.Host) *Source {
	s := &Source{Host: program, pkg: pkg, variables: map[ssa.Value]*variable{}}
	for _, member := range pkg.Members {
		if g, ok := member.(*ssa.Global); ok {
			s.allocate(g)
		}
	}
	for _, block := range pkg.Func("init").Blocks {
		for _, instr := range block.Instrs {
			s.evaluate(instr)
		}
	}
	return s
}

// maxVariable bounds the host memory that one variable of a source file can ask for.
const maxVariable = 1 << 30

func pointee(v ssa.Value) types.Type { return v.Type().Underlying().(*types.Pointer).Elem() }

func (s *Source) allocate(v ssa.Value) {
	size := Size(pointee(v))
	if size < 0 || size > maxVariable {
		return
	}
	root := &variable{addr: Make(1, size).Ptr}
	root.root = root
	s.variables[v] = root
}

func (s *Source) evaluate(instr ssa.Instruction) {
	switch in := instr.(type) {
	case *ssa.Alloc:
		s.allocate(in)
		return
	case *ssa.FieldAddr:
		fields := slices.Collect(pointee(in.X).Underlying().(*types.Struct).Fields())
		s.offset(in, in.X, int(sizes.Offsetsof(fields)[in.Field]))
		return
	case *ssa.IndexAddr:
		if index, ok := in.Index.(*ssa.Const); ok {
			s.offset(in, in.X, int(index.Int64())*Size(pointee(in)))
			return
		}
	case *ssa.Store:
		if dst := s.variables[in.Addr]; dst != nil {
			dst.root.computed = !s.store(dst, in.Val) || dst.root.computed
			return
		}
	case *ssa.UnOp, *ssa.Slice, *ssa.DebugRef:
		return // read by the store that uses them
	case *ssa.Call:
		if callee := in.Call.StaticCallee(); callee != nil && callee.Pkg == s.pkg {
			s.spoil(callee, map[*ssa.Function]bool{})
		}
	}
	for _, operand := range instr.Operands(nil) {
		if v := s.variables[*operand]; v != nil {
			v.root.computed = true
		}
	}
}

func (s *Source) offset(result, base ssa.Value, bytes int) {
	if v := s.variables[base]; v != nil {
		s.variables[result] = &variable{addr: unsafe.Add(v.addr, bytes), root: v.root}
	}
}

// spoil marks every variable that a function run by the initializer could change.
func (s *Source) spoil(fn *ssa.Function, seen map[*ssa.Function]bool) {
	if seen[fn] {
		return
	}
	seen[fn] = true
	for _, block := range fn.Blocks {
		for _, instr := range block.Instrs {
			for _, operand := range instr.Operands(nil) {
				if callee, ok := (*operand).(*ssa.Function); ok {
					s.spoil(callee, seen)
				} else if v := s.variables[*operand]; v != nil {
					v.root.computed = true
				}
			}
		}
	}
}

// store reports whether it could write val to dst.
func (s *Source) store(dst *variable, val ssa.Value) bool {
	switch v := val.(type) {
	case *ssa.Const:
		return storeConstant(dst.addr, v)
	case *ssa.UnOp:
		if src := s.variables[v.X]; v.Op == token.MUL && src != nil {
			size := Size(v.Type())
			copy(Span{dst.addr, 1}.Bytes(size), Span{src.addr, 1}.Bytes(size))
			dst.root.parts = append(dst.root.parts, src.root)
			return true
		}
	case *ssa.Slice:
		if src := s.variables[v.X]; src != nil && v.Low == nil && v.High == nil {
			n := uintptr(pointee(v.X).Underlying().(*types.Array).Len())
			*(*[3]uintptr)(dst.addr) = [3]uintptr{uintptr(src.addr), n, n}
			dst.root.parts = append(dst.root.parts, src.root)
			return true
		}
	}
	return false
}

func storeConstant(dst unsafe.Pointer, c *ssa.Const) bool {
	kind := Kind(c.Type())
	switch info := types.Typ[kind].Info(); {
	case c.Value == nil: // zero
	case info&types.IsBoolean != 0:
		*(*bool)(dst) = constant.BoolVal(c.Value)
	case info&types.IsUnsigned != 0:
		storeInt(dst, kind, int(c.Uint64()))
	case info&types.IsInteger != 0:
		storeInt(dst, kind, int(c.Int64()))
	case info&types.IsNumeric != 0:
		storeFloat(dst, kind, c.Complex128())
	default:
		return false
	}
	return true
}

func (v *variable) known(seen map[*variable]bool) bool {
	if seen[v] {
		return true
	}
	seen[v] = true
	return !v.computed && !slices.ContainsFunc(v.parts, func(part *variable) bool { return !part.known(seen) })
}

// Check returns an error if the plan reads a variable whose value is not known.
func (s *Source) Check(plan *kernel.Plan) error {
	var places []*kernel.Place
	for _, in := range plan.Inputs {
		places = append(places, in.Place)
	}
	for _, guard := range plan.Guards {
		places = append(places, guard.Place)
	}
	for _, p := range places {
		for ; p != nil; p = p.Parent {
			if p.Kind != kernel.Global || p.Var.Pkg != s.pkg {
				continue
			}
			if v := s.variables[p.Var]; v == nil || !v.known(map[*variable]bool{}) {
				return fmt.Errorf("%v: kernel %s reads %s, but no host code of this source runs to give it a value: "+
					"initialize it with constants (1 GiB at most), or pass it as an argument",
					s.pkg.Prog.Fset.Position(p.Var.Pos()), plan.Name, p.Var.Name())
			}
		}
	}
	return nil
}

// Global implements kernel.Host.
func (s *Source) Global(g *ssa.Global) unsafe.Pointer {
	if g.Pkg.Prog != s.pkg.Prog {
		return s.Host.Global(g)
	}
	if v := s.variables[g]; v != nil {
		return v.addr
	}
	return nil
}

// Definition implements kernel.Host.
func (s *Source) Definition(fn *ssa.Function) *ssa.Function {
	if fn.Prog != s.pkg.Prog {
		return s.Host.Definition(fn)
	}
	return fn
}

// Box implements kernel.Host.
func (*Source) Box(t types.Type, p unsafe.Pointer) any { return Box(t, p) }
