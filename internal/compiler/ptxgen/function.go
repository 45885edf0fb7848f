package ptxgen

import (
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/opt"
	"github.com/gpurepl/gpurepl/ptx"
)

// A function generates one body. It goes through the values backwards, so that one which its users
// have absorbed, such as the offset of an address, is known to be unneeded when its turn comes.
type function struct {
	*generator
	source *ir.Func
	decl   *ptx.Func
	spaces []ir.Space

	registers   [len(classes)]int
	shorts      int // 16-bit registers, which no IR type has
	names       []ptx.Name
	used        []bool
	results     map[*ir.Value][]*ir.Value // of a value that has several, by their numbers
	checkRuns   map[*ir.Value][]*ir.Value // by the last check of each
	afterFaults map[*ir.Value]bool        // see together
	locals      []ptx.Stmt
	labels      int

	code  []ptx.Stmt // of the value at hand
	cold  []ptx.Stmt // what failed checks run
	fault *faultRegisters
}

// A chunk is the code of one value.
type chunk struct {
	pos   *ir.Pos
	stmts []ptx.Stmt
}

func (g *generator) define(source *ir.Func, decl *ptx.Func) {
	source = g.packHalves(source)
	f := &function{
		generator: g, source: source, decl: decl, spaces: opt.Spaces(source),
		names: make([]ptx.Name, source.NumValues()), used: make([]bool, source.NumValues()),
		checkRuns: map[*ir.Value][]*ir.Value{}, results: map[*ir.Value][]*ir.Value{},
	}
	blocks, leaves := source.ReversePostorder(), source.Leaves()
	f.assignRegisters(blocks, leaves)
	var chunks []chunk
	flush := func(pos *ir.Pos) { chunks, f.code = append(chunks, chunk{pos, f.code}), nil }
	var next *ir.Block
	for _, b := range slices.Backward(blocks) {
		f.groupChecks(b)
		f.leave(b, next)
		flush(b.Last().Pos)
		for _, v := range slices.Backward(b.Values[:len(b.Values)-1]) {
			if f.used[v.ID] || !v.Op.IsPure() {
				if f.Callers && v.Op.IsConvergent() && v.Pos != nil && v.Pos.IsValid() && v.Pos.Caller != nil {
					f.code = f.locateInlined(v.Pos)
				}
				f.value(v)
				flush(f.positionOf(v))
			}
		}
		f.begin(b)
		flush(nil)
		next = b
	}
	for _, v := range leaves {
		if f.used[v.ID] {
			f.leaf(v)
		}
	}
	if g.SyncsGrid && decl.Entry {
		f.joinGrid()
	}
	prologue := f.code
	firstLine := f.firstLine(chunks) // before the body, whose printing needs a file to have no line in
	body := f.withLines(chunks)
	if f.fault != nil {
		f.code = append(g.locate(nil, false), f.cold...)
		f.reportFault()
		body = append(body, f.code...)
	}
	decl.Body = &ptx.Block{Stmts: slices.Concat(f.declarations(), firstLine, prologue, body)}
	g.bodies = append(g.bodies, decl)
}

func (f *function) assignRegisters(blocks []*ir.Block, leaves []*ir.Value) {
	name := func(v *ir.Value) {
		immediate := v.Op == ir.Const && v.Type != ir.Bool && v.Type != ir.Ptr
		if v.Type != ir.Void && !immediate && v.Op != ir.LoadVector {
			f.names[v.ID] = f.temp(f.class(v))
		}
	}
	for _, v := range leaves {
		name(v)
	}
	for _, b := range blocks {
		for v := range b.All() {
			if name(v); v.Op == ir.Result {
				list := f.results[v.Args[0]]
				list = append(list, make([]*ir.Value, max(0, int(v.Int)+1-len(list)))...)
				list[v.Int], f.results[v.Args[0]] = v, list
			}
		}
	}
}

// positionOf leaves printing without a line, which keeps its accesses out of the simulator's profile.
func (f *function) positionOf(v *ir.Value) *ir.Pos {
	if v.Op == ir.Print {
		return noLine
	}
	return v.Pos
}

var noLine = &ir.Pos{}

// withLines puts the chunks in order, each under its place. One without a place keeps the last.
func (f *function) withLines(chunks []chunk) (body []ptx.Stmt) {
	var last *ir.Pos
	for _, c := range slices.Backward(chunks) {
		if c.pos != nil && len(c.stmts) > 0 && (last == nil || c.pos.Position != last.Position) {
			body = append(body, f.locate(c.pos, last == nil || c.pos.Line != last.Line)...)
			last = c.pos
		}
		body = append(body, c.stmts...)
	}
	return body
}

// firstLine attributes the prologue to the first line that has code.
func (f *function) firstLine(chunks []chunk) []ptx.Stmt {
	for _, c := range slices.Backward(chunks) {
		if c.pos != nil && c.pos.IsValid() {
			return f.locate(c.pos, false)
		}
	}
	return nil
}

func (f *function) declarations() (stmts []ptx.Stmt) {
	for t, n := range f.registers {
		if n > 0 {
			stmts = append(stmts, &ptx.Var{Space: ptx.Reg, Type: classes[t].typ, Name: classes[t].prefix, Count: n})
		}
	}
	if f.shorts > 0 {
		stmts = append(stmts, &ptx.Var{Space: ptx.Reg, Type: ptx.B16, Name: shortPrefix, Count: f.shorts})
	}
	return append(stmts, f.locals...)
}

func (f *function) emit(opcode string, args ...ptx.Operand) { f.emitIf(nil, opcode, args...) }

func (f *function) emitIf(guard ptx.Operand, opcode string, args ...ptx.Operand) {
	in := ptx.NewInstr(opcode, args...)
	in.Guard = guard
	f.code = append(f.code, in)
}

// compute emits an instruction whose result goes to a new register.
func (f *function) compute(t ir.Type, opcode string, args ...ptx.Operand) ptx.Name {
	result := f.temp(t)
	f.emit(opcode, append([]ptx.Operand{result}, args...)...)
	return result
}

func (f *function) newLabel() ptx.Name {
	f.labels++
	return ptx.Name(fmt.Sprint("$L", f.labels))
}

func (f *function) place(label ptx.Name) { f.code = append(f.code, &ptx.Label{Name: string(label)}) }

func (f *function) branchIf(guard ptx.Operand, to ptx.Name) { f.emitIf(guard, "bra", to) }

func blockLabel(b *ir.Block) ptx.Name { return ptx.Name(fmt.Sprint("$B", b.ID)) }

func (f *function) begin(b *ir.Block) {
	if len(b.Preds) > 0 {
		f.place(blockLabel(b))
	}
	if b.Rolled {
		f.code = append(f.code, &ptx.Pragma{Text: []string{"nounroll"}})
	}
}

// leave emits the terminator of b, which the block next follows.
func (f *function) leave(b, next *ir.Block) {
	switch last := b.Last(); last.Op {
	case ir.Jump:
		f.edge(b, b.Succs[0], next)
	case ir.Branch:
		// The side that jumps should be one that needs no moves and is not next.
		cond := f.reg(last.Args[0])
		jump, stay, guard := b.Succs[1], b.Succs[0], ptx.Operand(ptx.Not(cond))
		if len(stay.Phis) == 0 && (len(jump.Phis) > 0 || jump == next) {
			jump, stay, guard = stay, jump, cond
		}
		if len(jump.Phis) == 0 {
			f.branchIf(guard, blockLabel(jump))
			f.edge(b, stay, next)
			return
		}
		other := f.newLabel()
		f.branchIf(guard, other)
		f.edge(b, stay, nil)
		f.place(other)
		f.edge(b, jump, next)
	case ir.Return:
		for i, v := range last.Args {
			f.emit("st.param."+string(passedType(v.Type)),
				ptx.Address{Base: "$result", Offset: 8 * int64(i)}, f.word(v))
		}
		if f.decl.Entry {
			f.leaveGrid()
		}
		f.emit("ret")
	default:
		f.emit("exit")
	}
}

// edge sets the phis of a successor, all at once, and goes there.
func (f *function) edge(from, to, next *ir.Block) {
	i := to.PredIndex(from)
	sources := make([]ptx.Operand, len(to.Phis))
	for j, phi := range to.Phis {
		a := phi.Args[i]
		if sources[j] = f.in(f.spaces[phi.ID], a); a != phi && a.Op == ir.Phi && a.Block == to {
			sources[j] = f.compute(f.class(phi), typed("mov", 'u', f.class(phi)), sources[j])
		}
	}
	for j, phi := range to.Phis {
		if phi.Args[i] != phi {
			f.emit(typed("mov", 'u', f.class(phi)), f.names[phi.ID], sources[j])
		}
	}
	if to != next {
		f.emit("bra", blockLabel(to))
	}
}

var specialNames = map[ir.Register]string{
	ir.ThreadX: "%tid", ir.BlockX: "%ctaid", ir.BlockDimX: "%ntid", ir.GridDimX: "%nctaid",
	ir.Lane: "%laneid", ir.DynamicSharedBytes: "%dynamic_smem_size",
}

func special(r ir.Register) ptx.Name {
	if r >= ir.Lane {
		return ptx.Name(specialNames[r])
	}
	x, axis := r.Split()
	return ptx.Name(specialNames[x] + "." + string("xyz"[axis]))
}

func (f *function) leaf(v *ir.Value) {
	d, move := f.names[v.ID], typed("mov", 'u', f.class(v))
	switch {
	case v.Op == ir.Const:
		f.emit(move, d, ptx.Int(v.Int))
	case v.Op == ir.Param && f.source.Params[v.Int].Bytes > 0:
		f.emit("cvta.param.u64", d, f.compute(ir.I64, "mov.b64", ptx.Name(f.decl.Params[v.Int].Name)))
	case v.Op == ir.Param:
		param := f.decl.Params[v.Int]
		f.fromWord(v, func(d ptx.Name) {
			f.emit("ld.param."+string(param.Type), d, ptx.Address{Base: ptx.Name(param.Name)})
		})
		// nvcc extends a narrow argument, and hand-written PTX may not.
		if p := f.source.Params[v.Int]; p.Width != ir.Whole && f.Device {
			f.emit("cvt.s32."+string(memoryType(p.Type, p.Width)), d, d)
		}
	case v.Op == ir.Special && v.Register() == ir.StackPointer:
		marker := f.compute(ir.I64, "mov.u64", f.local(&ir.Var{Name: "frame", Space: ir.Local, Size: 4, Align: 4}))
		f.emit("cvt.u32.u64", d, marker)
	case v.Op == ir.Special:
		f.emit(move, d, special(v.Register()))
	case v.Var().Space == ir.Local:
		f.emit(move, d, f.local(v.Var()))
	default:
		f.emit(move, d, ptx.Name(f.variable(v.Var())))
	}
}

func (f *function) local(v *ir.Var) ptx.Name {
	decl := bytesVar(v, fmt.Sprintf("%s$local%d", identifier(v.Name), len(f.locals)))
	f.locals = append(f.locals, decl)
	return ptx.Name(decl.Name)
}
