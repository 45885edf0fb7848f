package sim

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// A frame is one call of a function, by some lanes of a warp.
type frame struct {
	fn        *function
	regs      alu.Regs
	pool      *framePool
	parent    *frame
	callPC    int // in the parent
	depth     int
	lanes     uint32      // those that have not left it
	base, top uint64      // its local addresses
	sums      []*asyncOp  // for the checkers: by slot, the wgmma that last wrote it
	watch     *frameWatch // for a debugger
}

// A framePool keeps a function's unused frames, with their constants in place.
type framePool struct{ free []*frame }

// A call is a decoded call instruction.
type call struct {
	callee        *function // nil if indirect
	target        int       // the slot with an indirect call's address
	args, results []passed
}

// passed is where an argument or a result lies: in registers, or else in the frame.
type passed struct {
	slots        []int
	predicate    bool
	offset, size uint64
}

func (d *decoder) passedSymbol(sym *symbol) passed {
	if v := sym.variable; v != nil {
		return passed{offset: v.addr, size: v.size}
	}
	decl := sym.register.decl
	return passed{slots: d.slotsOf(sym.register), predicate: decl.Type == ptx.Pred, size: uint64(decl.Type.Size() * max(decl.Vector, 1))}
}

func (d *decoder) call(in *instr) {
	d.form()
	args := d.Args
	list := func() ptx.List {
		if len(args) == 0 {
			return nil
		}
		l, ok := args[0].(ptx.List)
		if ok {
			args = args[1:]
		}
		return l
	}
	results := list()
	if len(args) == 0 {
		d.fail("call names no function")
	}
	target, c := args[0], new(call)
	args = args[1:]
	var formals []*ptx.Var
	switch sym := d.lookup(ptx.Name(target.String())); {
	case sym != nil && sym.function != nil:
		c.callee, formals = sym.function, sym.function.decl.Params
		d.fn.callees = append(d.fn.callees, c.callee)
	case sym != nil && sym.undefined:
		d.unresolved = append(d.unresolved, target.String())
	case d.Width(target) == 64:
		c.target = d.source(target, ptx.U64)
		d.fn.traits |= callsIndirectly
	default:
		d.fail("%s is not a declared function or a 64-bit register", target)
	}
	for i, o := range list() {
		t := ptx.B64
		if _, single := o.(ptx.Float32); single {
			t = ptx.F32
		}
		if i < len(formals) && len(formals[i].Dims) == 0 {
			t = formals[i].Type
		}
		c.args = append(c.args, d.passed(o, func() int { return d.source(o, t) }))
	}
	for _, o := range results {
		c.results = append(c.results, d.passed(o, func() int { return d.result(o) }))
	}
	in.flow, in.call = flowCall, c
}

// passed decodes an argument or a result; slot binds one that is no whole register or .param variable.
func (d *decoder) passed(o ptx.Operand, slot func() int) passed {
	if name, ok := o.(ptx.Name); ok {
		if sym := d.lookup(name); sym != nil &&
			(sym.register != nil || sym.variable != nil && sym.variable.space == ptx.Local) {
			return d.passedSymbol(sym)
		}
	}
	return passed{slots: []int{slot()}, size: 8}
}

// mismatch says why c cannot call fn, or returns "".
func (c *call) mismatch(fn *function) string {
	params, results := len(fn.decl.Params), len(fn.decl.Results)
	switch {
	case fn.decl.Entry:
		return fn.decl.Name + " is a kernel, which cannot be called"
	case fn.builtin != nil && params != fn.builtin.params:
		return fmt.Sprintf("%s must be declared with %d parameters", fn.decl.Name, fn.builtin.params)
	case len(c.args) != params || len(c.results) != results:
		return fmt.Sprintf("%s has %d parameters and %d results, and is called with %d and %d",
			fn.decl.Name, params, results, len(c.args), len(c.results))
	}
	for i, p := range fn.params {
		if arg := c.args[i]; arg.slots == nil && p.slots == nil && arg.size != p.size {
			return fmt.Sprintf("parameter %d of %s has %d bytes, and is given %d", i+1, fn.decl.Name, p.size, arg.size)
		}
	}
	return ""
}

// newFrame starts a frame for the lanes of mask.
func (w *warp) newFrame(fn *function, parent *frame, mask uint32) *frame {
	r := w.runner
	pool := r.frames[fn]
	if pool == nil {
		pool = new(framePool)
		r.frames[fn] = pool
	}
	if w.site == nil {
		w.site = fn.code[0].site
	}
	var f *frame
	if n := len(pool.free); n > 0 {
		f, pool.free = pool.free[n-1], pool.free[:n-1]
	} else {
		w.charge(mask, (fn.vectors+1)*int(unsafe.Sizeof(alu.Vec{})))
		f = &frame{fn: fn, pool: pool, regs: alu.Regs{V: make([]alu.Vec, fn.vectors), P: make([]uint32, fn.predicates)}}
		for _, c := range fn.constants {
			fill(&f.regs.V[c.slot], allLanes, c.bits)
		}
	}
	f.parent, f.lanes, f.depth, f.base, f.watch = parent, mask, 0, localBase, nil
	if parent != nil {
		// A call takes some stack even with an empty frame, so that endless recursion overflows.
		f.depth, f.base = parent.depth+1, parent.top+16
	}
	f.base = alignUp(f.base, fn.frameAlign)
	if f.top = f.base; fn.frameBytes > 0 || f.base > localBase {
		w.growFrame(f, mask, f.base+fn.frameBytes)
	}
	for _, refresh := range fn.onEntry {
		refresh(w, f)
	}
	return f
}

// charge counts memory for the threads' state.
func (w *warp) charge(mask uint32, bytes int) {
	if w.runner.stateBytes.Add(int64(bytes)) > maxStateBytes {
		w.fail(firstLane(mask), report.Report{Kind: report.StackOverflow}, "takes the registers and stacks of the running threads over the simulator's limit of %d GiB", maxStateBytes>>30)
	}
}

// growFrame moves the top of a frame, and makes the warp's stacks reach it.
func (w *warp) growFrame(f *frame, mask uint32, top uint64) {
	if top > MaxLocalBytes {
		w.fail(firstLane(mask), report.Report{Kind: report.StackOverflow, Hint: "look for recursion that does not end."},
			"needs more than %d KiB of stack, %d calls deep", MaxLocalBytes>>10, f.depth)
	}
	if f.top = top; top <= w.stride {
		return
	}
	stride := min(max(alignUp(top, 64), 2*w.stride), MaxLocalBytes)
	w.charge(mask, int(stride-w.stride)*warpSize)
	stack := newRegion(ptx.Local, localWindow, make([]byte, stride*warpSize), true)
	for lane := range uint64(warpSize) {
		if w.stack != nil {
			copy(stack.data[lane*stride:], w.stack.data[lane*w.stride:][:w.stride])
		}
	}
	w.stack, w.stride = stack, stride
}

// leaveFrame takes lanes out of f, and returns its parent.
func (w *warp) leaveFrame(f *frame, mask uint32) *frame {
	if f.lanes &^= mask; f.lanes == 0 {
		f.pool.free = append(f.pool.free, f)
	}
	return f.parent
}

func (w *warp) call(p path, c *call) {
	if c.callee != nil {
		w.enter(p, c, c.callee)
		return
	}
	targets, functions := &p.frame.regs.V[c.target], w.runner.module.functions
	for rest := p.mask; rest != 0; {
		lane := firstLane(rest)
		addr := targets[lane]
		id := (addr - functionWindow) / functionAlign
		if addr%functionAlign != 0 || id >= uint64(len(functions)) || !functions[id].addressTaken {
			w.fail(lane, report.Report{Kind: report.IllegalInstruction}, "calls %#x, which is not the address of a function", addr)
		}
		if problem := c.mismatch(functions[id]); problem != "" {
			w.fail(lane, report.Report{Kind: report.IllegalInstruction}, "makes a wrong call: %s", problem)
		}
		same := lanesWith(targets, rest, addr, 64)
		rest &^= same
		w.enter(p.at(p.pc, same), c, functions[id])
	}
}

// lanesWith returns the lanes of mask in which the low bits of v are those of value.
func lanesWith(v *alu.Vec, mask uint32, value uint64, bits int) (same uint32) {
	for lane := range lanes(mask) {
		if (v[lane]^value)<<(64-bits) == 0 {
			same |= 1 << lane
		}
	}
	return same
}

func (w *warp) enter(p path, c *call, fn *function) {
	if fn.builtin != nil {
		w.callBuiltin(p, c, fn.builtin)
		return
	}
	f := w.newFrame(fn, p.frame, p.mask)
	f.callPC = p.pc
	for i, arg := range c.args {
		w.pass(f, fn.params[i], p.frame, arg, p.mask)
	}
	w.resume(path{frame: f}.at(0, p.mask))
}

func (w *warp) ret(p path) {
	f := p.frame
	for i, result := range f.parent.fn.code[f.callPC].call.results {
		w.pass(f.parent, result, f, f.fn.results[i], p.mask)
	}
	w.resume(path{frame: f.parent}.at(f.callPC+1, p.mask))
	w.leaveFrame(f, p.mask)
}

// pass copies an argument or a result from one frame to another.
func (w *warp) pass(toFrame *frame, to passed, fromFrame *frame, from passed, mask uint32) {
	var buffer passBuffer
	for lane := range lanes(mask) {
		w.setPassed(toFrame, to, lane, w.getPassed(fromFrame, from, lane, &buffer))
	}
}

// A passBuffer holds the widest register, and room to store a whole word at its end.
type passBuffer [8*16 + 8]byte

func (w *warp) getPassed(f *frame, p passed, lane int, buffer *passBuffer) []byte {
	switch {
	case p.slots == nil:
		return w.stack.data[uint64(lane)*w.stride+f.base+p.offset:][:p.size]
	case p.predicate:
		buffer[0] = byte(f.regs.P[p.slots[0]] >> lane & 1)
	default:
		for i, slot := range p.slots {
			binary.LittleEndian.PutUint64(buffer[i*int(p.size)/len(p.slots):], f.regs.V[slot][lane])
		}
	}
	return buffer[:p.size]
}

func (w *warp) setPassed(f *frame, p passed, lane int, value []byte) {
	switch {
	case p.slots == nil:
		copy(w.getPassed(f, p, lane, nil), value)
	case p.predicate:
		predicate{index: p.slots[0]}.set(f, 1<<lane, lanesIf(littleEndian(value) != 0))
	default:
		for i, slot := range p.slots {
			f.regs.V[slot][lane] = littleEndian(value[min(i*int(p.size)/len(p.slots), len(value)):])
		}
	}
}

// littleEndian returns the number in up to the first 8 bytes of b.
func littleEndian(b []byte) uint64 {
	var word [8]byte
	copy(word[:], b)
	return binary.LittleEndian.Uint64(word[:])
}

// stack decodes alloca and the instructions that undo it. All lanes of a frame share
// its top, so each lane takes as much as the greediest, and a frame shrinks only
// when all its lanes say so together.
func (d *decoder) stack(in *instr) {
	t := d.form()[0].Type
	keep := uint64(1)<<t.Bits() - 1
	switch d.Op {
	case "stacksave":
		dst := d.result(d.Args[0])
		in.effect = func(_ *warp, f *frame, mask uint32) { fill(&f.regs.V[dst], mask, f.top) }
	case "stackrestore":
		src := d.source(d.Args[0], t)
		in.effect = func(_ *warp, f *frame, mask uint32) {
			if mask == f.lanes {
				f.top = min(f.top, max(f.base+f.fn.frameBytes, highest(&f.regs.V[src], mask, keep)))
			}
		}
	default:
		dst, size, align := d.result(d.Args[0]), d.source(d.Args[1], t), uint64(16)
		if len(d.Args) == 3 {
			align = min(max(align, d.integer(d.Args[2])), MaxLocalBytes)
		}
		in.effect = func(w *warp, f *frame, mask uint32) {
			start := alignUp(f.top, align)
			w.growFrame(f, mask, start+min(highest(&f.regs.V[size], mask, keep), MaxLocalBytes))
			fill(&f.regs.V[dst], mask, start)
		}
	}
}

func highest(v *alu.Vec, mask uint32, keep uint64) (most uint64) {
	for lane := range lanes(mask) {
		most = max(most, v[lane]&keep)
	}
	return most
}
