package sim

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gpurepl/gpurepl/internal/kernel/status"
	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// A halt is where a debugger can stop.
type halt struct {
	report.Statement
	operands []noteOperand
	pc       int
}

type noteOperand struct {
	register *register // nil for a constant
	bits     uint64
}

// addNote turns one of the kernel compiler's notes into an instruction that does nothing.
func (d *decoder) addNote(pragma *ptx.Pragma, sc *scope) {
	text, isNote := strings.CutPrefix(strings.Join(pragma.Text, ""), status.NotePragma+" ")
	words := strings.Fields(text)
	if !isNote || len(words) == 0 {
		return
	}
	d.add(&ptx.Instr{Pos: pragma.Pos, Op: "pmevent", Args: []ptx.Operand{ptx.Int(0)}}, sc)
	s := d.body[len(d.body)-1].site
	s.halt = &halt{Statement: report.Statement{Place: s.place, Func: d.fn.decl.Name}}
	s.halt.Note, _ = strconv.Atoi(words[0])
	for _, word := range words[1:] {
		n, _ := strconv.ParseInt(word, 0, 64)
		operand := noteOperand{bits: uint64(n)}
		if sym := sc.lookup(word, anywhere); sym != nil && sym.register != nil {
			operand.register, sym.register.noted = sym.register, true
		}
		s.halt.operands = append(s.halt.operands, operand)
	}
}

// frameWatch is what a debugger knows of a frame.
type frameWatch struct {
	at   [warpSize]*halt
	kept map[*register]*alu.Vec // the last values of the registers whose slots others have taken
	seen map[*register]uint32   // the lanes that have written each register of hand-written PTX
}

// watch is called ahead of each instruction of a launch that is profiled or debugged.
// The lanes of path have come to it, and those of mask run it.
func (w *warp) watch(f *frame, pc int, path, mask uint32) {
	r, in := w.runner, &f.fn.code[pc]
	if in.site.halt != nil {
		r.steps-- // a note is no work, and leaves the schedule as it is
	} else if r.observer != nil {
		r.observer.instruction(w, in, path, mask)
	}
	switch {
	case r.call.Debugger == nil:
	case in.site.halt != nil && in.site.halt.Note == status.FaultNote:
		lane, h := firstLane(path), in.site.halt
		fault := status.Fault{
			Site: int(h.operand(f, lane, 0)), X: int64(h.operand(f, lane, 1)), Y: int64(h.operand(f, lane, 2)),
		}
		w.obey(r.call.Debugger.Faulted(debugged{w}, lane, fault))
	case in.site.halt != nil:
		w.moveTo(f, in.site.halt, path)
		w.obey(r.call.Debugger.Reached(debugged{w}, path, &in.site.halt.Statement))
		w.givesWay = w.held()
	case !in.site.fromGo:
		w.watchLine(f, pc, path, mask)
	}
}

// held reports whether the warp is to stand still, since a thread of another warp is stepping and can go on.
func (w *warp) held() bool {
	r := w.runner
	if r.call.Debugger == nil || r.kernel.traits&(warpOrderShows|irregular) != 0 {
		return false
	}
	block, thread, ok := r.call.Debugger.Followed()
	if !ok || block != w.block.number {
		return false
	}
	its := &w.block.warps[thread/warpSize]
	return its != w && its.live>>(thread%warpSize)&1 != 0 && !its.arrived
}

func (w *warp) obey(err error) {
	if err != nil {
		panic(stop{err})
	}
}

func (w *warp) moveTo(f *frame, h *halt, mask uint32) {
	if w.frames == nil {
		w.frames = new([warpSize]*frame)
	}
	if f.watch == nil {
		f.watch = new(frameWatch)
	}
	for lane := range lanes(mask) {
		w.frames[lane], f.watch.at[lane] = f, h
	}
}

// watchLine stops the lanes that come to a new line of hand-written PTX, and keeps track of their registers.
func (w *warp) watchLine(f *frame, pc int, path, mask uint32) {
	fn := f.fn
	if pc == len(fn.body)-1 {
		return // the ret that stands for the closing brace
	}
	if fn.halts == nil {
		fn.halts = make([]halt, len(fn.body))
		for i, s := range fn.body {
			at := report.Statement{
				Note: report.NoNote, Place: s.site.place, Func: fn.decl.Name, Text: s.site.instr.String(),
			}
			fn.halts[i] = halt{Statement: at, pc: i}
		}
	}
	h, moved := &fn.halts[pc], path
	if f.watch != nil && w.frames != nil {
		for lane := range lanes(path) {
			last := f.watch.at[lane]
			if w.frames[lane] == f && last != nil && last.pc <= pc && last.Place.Line == h.Place.Line &&
				last.Place.File == h.Place.File {
				moved &^= 1 << lane
			}
		}
	}
	if w.moveTo(f, h, path); moved != 0 {
		w.obey(w.runner.call.Debugger.Reached(debugged{w}, moved, &h.Statement))
	}
	f.watch.keep(f, pc, mask)
}

func (fw *frameWatch) keep(f *frame, pc int, mask uint32) {
	if fw.kept == nil {
		fw.kept, fw.seen = map[*register]*alu.Vec{}, map[*register]uint32{}
	}
	for _, r := range f.fn.body[pc].registers(pc, f.fn.body[pc].Args) {
		if fw.seen[r] |= mask; r.transient && r.last == pc {
			if fw.kept[r] == nil {
				fw.kept[r] = new(alu.Vec)
			}
			assign(fw.kept[r], &f.regs.V[r.slots[0]], mask)
		}
	}
}

// found tells the debugger, if there is one, of a problem that a lane has caused.
func (w *warp) found(lane int, problem *report.Report, final bool) {
	if d := w.runner.call.Debugger; d != nil {
		w.obey(d.Found(debugged{w}, lane, problem, final))
	}
}

// culprit returns a thread that takes part in a hang: of the warp that ran last, if that still can.
func (r *runner) culprit() (*warp, int) {
	w := r.current
	for _, b := range r.resident {
		for i := range b.warps {
			if w.live == 0 {
				w = &b.warps[i]
			}
		}
	}
	if n := len(w.blocked); n > 0 {
		return w, firstLane(w.blocked[n-1].mask)
	}
	return w, firstLane(w.live)
}

// debugged is a report.Warp.
type debugged struct{ *warp }

func (w debugged) Number() (uint64, int)       { return w.block.number, w.index * warpSize }
func (w debugged) Shape() (grid, block [3]int) { return w.runner.Grid, w.runner.Block }
func (w debugged) Live() uint32                { return w.live }

func (w debugged) Name(block uint64, thread int) string { return w.runner.thread(block, thread) }

func (w debugged) frame(lane int) *frame {
	if w.frames == nil || w.live>>lane&1 == 0 {
		return nil
	}
	return w.frames[lane]
}

func (w debugged) Calls(lane int) (calls []*report.Statement) {
	for f := w.frame(lane); f != nil; f = f.parent {
		if f.watch != nil && f.watch.at[lane] != nil {
			calls = append(calls, &f.watch.at[lane].Statement)
		}
	}
	return calls
}

func (w debugged) Operand(lane, index int) uint64 {
	f := w.frames[lane]
	return f.watch.at[lane].operand(f, lane, index)
}

func (h *halt) operand(f *frame, lane, index int) uint64 {
	if o := h.operands[index]; o.register != nil {
		return f.value(o.register, lane)
	}
	return h.operands[index].bits
}

func (f *frame) value(r *register, lane int) uint64 {
	switch {
	case r.slots == nil:
		return 0
	case r.decl.Type == ptx.Pred:
		return uint64(f.regs.P[r.slots[0]] >> lane & 1)
	}
	return f.regs.V[r.slots[0]][lane]
}

func (w debugged) Register(lane int, name string) (uint64, string) {
	f := w.frame(lane)
	if f == nil || f.fn.halts == nil {
		return 0, ""
	}
	pc := f.watch.at[lane].pc
	sym := f.fn.body[pc].scope.lookup(name, pc)
	if sym == nil || sym.register == nil {
		return 0, ""
	}
	r := sym.register
	switch kept := f.watch.kept[r]; {
	case f.watch.seen[r]>>lane&1 == 0:
		return 0, string(r.decl.Type)
	case kept != nil && (pc <= r.first || pc > r.last):
		return kept[lane], string(r.decl.Type)
	}
	return f.value(r, lane), string(r.decl.Type)
}

func (w debugged) Registers(lane int) (names []string) {
	f := w.frame(lane)
	for pc, s := range f.fn.body {
		for _, o := range s.Args {
			eachName(o, func(name ptx.Name) {
				sym := s.scope.lookup(string(name), pc)
				if sym != nil && sym.register != nil && f.watch.seen[sym.register]>>lane&1 != 0 &&
					!slices.Contains(names, string(name)) {
					names = append(names, string(name))
				}
			})
		}
	}
	return names
}

func (w debugged) Read(lane int, addr uint64, size int) (uint64, bool) {
	target := w.lastRead
	if offset := addr - localWindow; offset < w.stride {
		target, addr = w.stack, addr+uint64(lane)*w.stride
	} else if target == nil || target.space != ptx.Global || !target.contains(addr) {
		target = w.regionNear(addr)
	}
	if target == nil || !target.contains(addr) || !target.contains(addr+uint64(size)-1) {
		return 0, false
	}
	w.lastRead = target
	return littleEndian(target.data[addr-target.base:][:size]), true
}

func (w debugged) Together(lane int) uint32 {
	running := w.live
	for _, p := range slices.Concat(w.ready, w.yielded, w.blocked) {
		if running &^= p.mask; p.mask>>lane&1 != 0 {
			return p.mask
		}
	}
	return running
}

func (w debugged) Other(block uint64, thread int) (other report.Warp, ended bool) {
	r := w.runner
	for _, b := range r.resident {
		if b.number == block && b.liveWarps > 0 {
			its := &b.warps[thread/warpSize]
			return debugged{its}, its.live>>(thread%warpSize)&1 == 0
		}
	}
	return nil, r.clusterOf(block) < r.started.Load()/uint64(volume(r.Cluster))
}
