// Package ptxgen is the kernel compiler's back end for NVIDIA:
//
//	ir -> (this package) -> ptx -> the driver's JIT or the simulator
//
// It selects instructions and nothing more: the JIT allocates registers and schedules. Every float
// operation names its rounding, so that the JIT fuses nothing and all devices give the same bits.
package ptxgen

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/compiler"
	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
	"github.com/gpurepl/gpurepl/ptx"
)

// OldestSM is the first architecture whose threads are scheduled independently, which faults rely on.
const OldestSM = 70

// architectures has the targets that we emit, each with the oldest ISA that has it.
// A GPU between or after them runs the code of the one before it.
var architectures = []struct {
	sm      int
	version ptx.Version
}{
	{OldestSM, isa(7, 0)}, {75, isa(7, 0)}, {80, isa(7, 0)}, {86, isa(7, 1)}, {89, isa(7, 8)}, {90, isa(7, 8)},
	{100, isa(8, 6)}, {120, isa(8, 7)},
}

func isa(major, minor int) ptx.Version { return ptx.Version{Major: major, Minor: minor} }

type generator struct {
	compiler.Options
	compiler.Output
	Module    *ptx.Module
	files     map[string]int
	sources   map[string][]string
	vars      map[*ir.Var]string
	callees   map[*ir.Func]string
	pool      *ptx.Var
	gridWords *ptx.Var
	doubles   map[ptx.Float64]int64 // their places in the pool
	inlined   *ptx.Section          // the names of inlined functions
	admitted  map[*Inline]bool
	pending   []*ir.Func
	bodies    []ptx.Decl
}

// Backend is the compiler.Backend for PTX.
type Backend struct{}

// Generate implements compiler.Backend.
func (Backend) Generate(entry *ir.Func, options compiler.Options) compiler.Output {
	g := &generator{
		Options: options, Output: compiler.Output{Entry: identifier(entry.Name)}, Module: &ptx.Module{AddressSize: 64},
		files: map[string]int{}, sources: map[string][]string{}, vars: map[*ir.Var]string{},
		callees: map[*ir.Func]string{},
		doubles: map[ptx.Float64]int64{}, admitted: map[*Inline]bool{},
	}
	target := architectures[0]
	for _, a := range architectures {
		if a.sm <= options.SM {
			target = a
		}
	}
	g.Module.Version, g.Module.Target = target.version, []string{fmt.Sprint("sm_", target.sm)}

	g.SyncsGrid = has(ir.GridBarrier, entry) || has(ir.GridBarrier, slices.Collect(maps.Values(options.Bodies))...)

	decl := g.signature(entry, g.Entry, !g.Device, !g.Device)
	decl.Linkage = ptx.Visible
	if g.Device {
		g.declare(&ptx.Var{Linkage: ptx.Visible, Space: ptx.Global, Align: 8, Type: ptx.U64, Name: g.statusSymbol()})
	} else if g.Block != [3]int{} {
		decl.Directives = []ptx.Directive{{Name: "maxntid", Args: g.Block[:]}}
		if has(ir.Together, entry) {
			// Shared memory limits the blocks of a kernel with tiles, so saving registers would gain nothing.
			decl.Directives = append(decl.Directives, ptx.Directive{Name: "minnctapersm", Args: []int{1}})
		}
	}
	g.define(entry, decl)
	for i := 0; i < len(g.pending); i++ {
		f := g.pending[i]
		g.define(g.Bodies[f], g.signature(g.Bodies[f], g.callees[f], false, true))
	}
	g.Module.Decls = append(g.Module.Decls, g.bodies...)
	if g.inlined != nil {
		g.declare(g.inlined)
	}
	slices.Sort(g.Checks)
	g.Checks = slices.Compact(g.Checks)
	g.Text = g.Module.String()
	return g.Output
}

func (g *generator) statusSymbol() string { return status.Symbol + "_" + g.Entry }

func (g *generator) declare(d ptx.Decl) { g.Module.Decls = append(g.Module.Decls, d) }

func newer(a, b ptx.Version) ptx.Version {
	if cmp.Or(a.Major-b.Major, a.Minor-b.Minor) > 0 {
		return a
	}
	return b
}

// identifier turns a Go name into one that PTX allows.
func identifier(name string) string {
	var s strings.Builder
	for _, r := range strings.TrimSuffix(name, "]") {
		switch {
		case r >= 0x80:
			fmt.Fprintf(&s, "u%04x", r)
		case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
			s.WriteRune(r)
		default:
			s.WriteByte('_')
		}
	}
	if id := s.String(); id == "" || id == "_" || id == "WARP_SZ" || id == "function_name" || id == "inlined_at" {
		return "go_" + id
	}
	return s.String()
}

// private returns a new name that no Go identifier, and so no external function, can have.
func (g *generator) private(name string) string {
	return fmt.Sprintf("%s$%d", identifier(name), len(g.vars)+len(g.callees))
}

// signature declares f. Several results are returned in one array, 8 bytes each.
func (g *generator) signature(f *ir.Func, name string, isKernel, withStatus bool) *ptx.Func {
	decl := &ptx.Func{Entry: isKernel, Name: name}
	for i, p := range f.Params {
		t := passedType(p.Type)
		if isKernel {
			t = memoryType(p.Type, p.Width)
		}
		param := &ptx.Var{Space: ptx.Param, Type: t, Name: fmt.Sprintf("p%d$%s", i, identifier(p.Name))}
		if p.Bytes > 0 {
			param.Type, param.Align, param.Dims = ptx.B8, kernel.TensorMapAlign, []int64{int64(p.Bytes)}
		}
		decl.Params = append(decl.Params, param)
	}
	if withStatus {
		decl.Params = append(decl.Params, &ptx.Var{Space: ptx.Param, Type: ptx.U64, Name: status.Symbol})
	}
	if len(f.Results) > 0 {
		decl.Results = []*ptx.Var{resultVar(f, "$result")}
	}
	return decl
}

func resultVar(f *ir.Func, name string) *ptx.Var {
	if len(f.Results) == 1 {
		return &ptx.Var{Space: ptx.Param, Type: passedType(f.Results[0].Type), Name: name}
	}
	return &ptx.Var{Space: ptx.Param, Align: 8, Type: ptx.B8, Name: name, Dims: []int64{8 * int64(len(f.Results))}}
}

// callee returns the name of a function, and declares it the first time.
func (g *generator) callee(f *ir.Func) string {
	if name, ok := g.callees[f]; ok {
		return name
	}
	body := g.Bodies[f]
	if body == nil {
		g.callees[f] = identifier(f.Name)
		decl := g.signature(f, g.callees[f], false, false)
		decl.Linkage = ptx.Extern
		g.declare(decl)
		g.Externs = append(g.Externs, decl.Name)
		return decl.Name
	}
	g.callees[f] = g.private(f.Name)
	g.declare(g.signature(body, g.callees[f], false, true))
	g.pending = append(g.pending, f)
	return g.callees[f]
}

// variable returns the name of a shared variable or a table, and declares it the first time.
func (g *generator) variable(v *ir.Var) string {
	if name, ok := g.vars[v]; ok {
		return name
	}
	decl := bytesVar(v, g.private(v.Name))
	g.vars[v] = decl.Name
	switch {
	case v.Dynamic:
		decl.Linkage, decl.Dims = ptx.Extern, []int64{0}
	case len(v.Data) > 0:
		data := make(ptx.Vector, len(v.Data))
		for i, b := range v.Data {
			data[i] = ptx.Int(b)
		}
		decl.Init = data
	}
	if v.Space == ir.Shared {
		g.Shared = append(g.Shared, compiler.Symbol{Var: v, Name: decl.Name})
	}
	g.declare(decl)
	return decl.Name
}

func bytesVar(v *ir.Var, name string) *ptx.Var {
	return &ptx.Var{
		Space: spaceNames[v.Space], Align: int(v.Align), Type: ptx.B8, Name: name, Dims: []int64{max(v.Size, 1)},
	}
}

// locate returns the statements that attribute what follows to a place, or to none.
func (g *generator) locate(pos *ir.Pos, newLine bool) []ptx.Stmt {
	if pos == nil || !pos.IsValid() {
		if len(g.files) == 0 {
			return nil
		}
		return []ptx.Stmt{&ptx.Loc{Source: ptx.SourcePos{File: 1}}}
	}
	loc := &ptx.Loc{Source: ptx.SourcePos{File: g.file(pos.Filename), Line: pos.Line, Col: pos.Column}}
	if lines := g.sources[pos.Filename]; newLine && pos.Line <= len(lines) {
		return []ptx.Stmt{
			&ptx.Comment{Text: fmt.Sprintf("%d: %s", pos.Line, strings.TrimSpace(lines[pos.Line-1]))}, loc,
		}
	}
	return []ptx.Stmt{loc}
}

// locateInlined is locate with the calls that lead to pos, outermost first.
func (g *generator) locateInlined(pos *ir.Pos) []ptx.Stmt {
	loc := &ptx.Loc{Source: ptx.SourcePos{File: g.file(pos.Filename), Line: pos.Line, Col: pos.Column}}
	if pos.Caller == nil || !pos.Caller.IsValid() {
		return []ptx.Stmt{loc}
	}
	const label = "$inlined" // .loc wants a function's name, and an empty one will do
	if g.inlined == nil {
		g.inlined = &ptx.Section{Name: ".debug_str", Lines: []ptx.SectionLine{
			{Label: label}, {Type: ptx.B8, Values: []ptx.Operand{ptx.Int(0)}},
		}}
		g.Module.Version = newer(g.Module.Version, isa(7, 2))
	}
	chain := g.locateInlined(pos.Caller)
	loc.Function, loc.InlinedAt = ptx.Name(label), &chain[len(chain)-1].(*ptx.Loc).Source
	return append(chain, loc)
}

func (g *generator) file(name string) int {
	if g.files[name] == 0 {
		g.files[name] = len(g.files) + 1
		g.declare(&ptx.File{Index: g.files[name], Name: name})
		if g.Annotate {
			// Source that is in no file goes unquoted.
			if text, err := os.ReadFile(name); err == nil {
				g.sources[name] = strings.Split(string(text), "\n")
			}
		}
	}
	return g.files[name]
}
