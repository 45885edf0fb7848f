package sim

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// An atomicOp is a decoded atom or red.
type atomicOp struct {
	*access
	update, updateShared func(old, b, c uint64) uint64
	operands, swaps      []int // slots, one for each element
	compares             bool
	polls                bool // its result is used, and may end a wait
	// ticket marks a counter whose old value is used, as when the last block to finish
	// sums the others' results. NVIDIA's own code has no fence after it, so it acquires.
	ticket bool
}

func (d *decoder) atomic(in *instr) {
	if d.Has("async") {
		d.storeAsync(in)
		return
	}
	slots, args := d.form(), d.Args
	t, size, count := d.shape(max(slots[0].Len, slots[1].Len))
	vector := count * size / t.Size()
	var result ptx.Operand = slices.Repeat(ptx.Vector{ptx.Sink}, count)
	if d.Op == "atom" {
		result, args = args[0], args[1:]
	}
	op := &atomicOp{access: d.access(args[0], race.AtomicWrite, size, count), compares: d.Has("cas")}
	op.regs, op.operands, op.polls = d.results(result, vector, t), d.sources(args[1], vector, t), d.used(result)
	op.ticket = op.polls && !t.Float() && d.oneOf("add", "inc", "dec") != ""
	op.overwrites = !op.polls && d.Has("exch")
	if commutes := !t.Float() && d.oneOf("exch", "cas") == ""; !d.site.hidden && (op.polls || !commutes) {
		d.fn.traits |= warpOrderShows
	}
	if op.swaps = op.operands; op.compares {
		op.swaps = d.sources(args[2], vector, t)
	}
	switch {
	case op.compares || d.Has("exch"):
		op.update = func(_, _, c uint64) uint64 { return c }
	case (t == ptx.F32 || t == ptx.F64) && d.space() == "" && count == 1:
		op.updateShared = d.atomicUpdate(ptx.NewInstr("atom.shared.add." + string(t)))
		fallthrough
	default:
		op.update = d.atomicUpdate(d.Instr)
	}
	in.effect = op.run
}

func (d *decoder) atomicUpdate(form *ptx.Instr) func(old, b, c uint64) uint64 {
	update, err := alu.Atomic(form)
	if err != nil {
		d.fail("%v", err)
	}
	return update
}

func (op *atomicOp) run(w *warp, f *frame, mask uint32) {
	r := w.runner
	r.atomics.Lock()
	defer r.atomics.Unlock()
	op.address.eval(f, op.window, &r.addresses)
	w.eachElement(f, op.access, mask, func(element int, target *region, mask uint32) {
		w.record(op.access, target, mask, 0)
		mask &= lanesIf(element == 0)
		if r.call.Schedule == report.Reversed {
			for lane := range lanes(bits.Reverse32(mask)) {
				op.apply(w, f, target, warpSize-1-lane)
			}
			return
		}
		for lane := range lanes(mask) {
			op.apply(w, f, target, lane)
		}
	})
}

// apply performs the operation for one lane, on all its elements.
func (op *atomicOp) apply(w *warp, f *frame, target *region, lane int) {
	r, v := w.runner, f.regs.V
	memory := target.data[r.offsets[lane]:][:op.bytes]
	update := op.update
	if op.updateShared != nil && target.space == ptx.Shared {
		update = op.updateShared
	}
	keep := uint64(1)<<(8*op.size) - 1
	var old [8]uint64
	stores := true
	for i, operand := range op.operands {
		old[i] = loadWord(memory[uint64(i)*op.size:], op.size)
		stores = stores && (!op.compares || old[i] == v[operand][lane]&keep)
	}
	signal := op.signal
	signal.Acquire = signal.Acquire || op.ticket && v[op.operands[0]][lane]&keep != 0
	// A thread that ignores the old value cannot know whom it came after.
	if op.polls {
		w.observe(signal, target, lane)
		w.polls(target, r.addresses[lane], old[0])
	}
	if stores {
		for i, operand := range op.operands {
			if value := update(old[i], v[operand][lane], v[op.swaps[i]][lane]) & keep; value != old[i] {
				storeWord(memory[uint64(i)*op.size:], op.size, value)
				r.changes++
			}
		}
		w.publish(signal, target, lane)
	}
	for i, slot := range op.regs {
		v[slot][lane] = old[i]
	}
}

// loadWord reads a number of 2, 4 or 8 bytes.
func loadWord(b []byte, size uint64) uint64 {
	switch size {
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	}
	return binary.LittleEndian.Uint64(b)
}

func storeWord(b []byte, size, value uint64) {
	switch size {
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(value))
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(value))
	default:
		binary.LittleEndian.PutUint64(b, value)
	}
}

// signals reports whether an atomic or a fence can order anything in this launch. Run-time support does
// only where it asks to, as when a thread that has faulted leaves gpu.SyncGrid.
func (w *warp) signals(asked bool) bool {
	return w.order != nil && w.runner.checker.Irregular && (asked || !w.site.hidden)
}

// observe and publish pass order through the lane's atomic access, at the runner's offsets.

func (w *warp) observe(s race.Signal, target *region, lane int) {
	if w.signals(s.Acquire) {
		w.order.Observe(lane, target.base+w.runner.offsets[lane], target.signal(s))
	}
}

func (w *warp) publish(s race.Signal, target *region, lane int) {
	if w.signals(s.Release) {
		w.order.Publish(lane, target.base+w.runner.offsets[lane], target.signal(s))
	}
}

// signal limits s to the threads that can reach the region.
func (r *region) signal(s race.Signal) race.Signal {
	if s.Wide = s.Wide && r.space == ptx.Global; r.block != nil {
		return s.In(r.block.order)
	}
	return s
}

// wide reports whether the instruction's scope reaches other blocks. A cluster's counts as the device's.
func (d *decoder) wide() bool { return !d.Has("cta") && (!d.Has("cluster") || d.packed) }

// proxyFence orders the ways to one memory. Only that of bulk copies and wgmma to shared memory is checked.
func (d *decoder) proxyFence(in *instr) {
	if d.hint(in); d.Has("async") && !d.Has("global") {
		in.op, in.effect = nil, func(w *warp, _ *frame, mask uint32) {
			if w.order != nil {
				w.order.ProxyFence(mask)
			}
		}
	}
}

func (d *decoder) fence(in *instr) {
	if strings.Contains(d.site.opcode, ".proxy") {
		d.proxyFence(in)
		return
	}
	d.form()
	if !d.site.hidden {
		d.fn.traits |= irregular
	}
	wide := d.wide()
	in.effect = func(w *warp, _ *frame, mask uint32) {
		if w.signals(false) {
			w.order.Fence(mask, wide)
		}
	}
}
