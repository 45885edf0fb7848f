package sim

import (
	"iter"
	"strings"

	"github.com/gpurepl/gpurepl/internal/sim/alu"
	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/internal/sim/tensormap"
	"github.com/gpurepl/gpurepl/ptx"
)

// A bulkCopy is a decoded cp.async.bulk or cp.reduce.async.bulk.
type bulkCopy struct {
	to, from  *access
	barrier   *access // nil if it ends by a bulk group
	receivers int     // the slot of a multicast's mask of blocks, or -1
	plan      func(w *warp, f *frame, lane int) transfer
}

// A transfer is what one thread's bulk copy moves.
type transfer struct {
	pieces  iter.Seq[piece]
	element uint64                        // bytes
	fill    uint64                        // for what lies outside a tensor
	convert func(old, b, c uint64) uint64 // gives what is stored for the element b; nil for b itself
}

// A piece is 16 bytes, of which the first inside exist in global memory.
type piece struct{ to, from, inside uint64 }

func (d *decoder) bulk(in *instr) {
	d.form()
	d.fn.traits |= irregular
	switch {
	case d.Has("prefetch"):
		d.hint(in)
	case d.Has("commit_group"):
		in.effect = func(w *warp, _ *frame, mask uint32) {
			for lane := range lanes(mask & lanesIf(w.order != nil)) {
				w.bulkGroups(lane).committed++
			}
		}
	case d.Has("wait_group"):
		leave, onlyReads := d.integer(d.Args[0]), d.Has("read")
		in.effect = func(w *warp, _ *frame, mask uint32) { w.waitForBulkGroups(mask, leave, onlyReads) }
	default:
		c := d.bulkCopy()
		in.effect = func(w *warp, f *frame, mask uint32) {
			for lane := range lanes(mask) {
				c.start(w, f, lane)
			}
		}
	}
}

func (d *decoder) bulkCopy() *bulkCopy {
	toSpace, fromSpace, kind := d.space(), ptx.Shared, race.Write
	if toSpace == ptx.Shared && d.Has("global") {
		fromSpace = ptx.Global
	}
	if d.Has("reduce") {
		kind = race.AtomicWrite
	}
	side := func(space ptx.Space, o ptx.Operand, kind race.Kind) *access {
		if _, isTensor := o.(ptx.Coords); isTensor {
			o = ptx.Address{}
		}
		a := d.accessIn(space, o, kind, 8, 2)
		a.copies = true
		return a
	}
	c := &bulkCopy{to: side(toSpace, d.Args[0], kind), from: side(fromSpace, d.Args[1], race.Read), receivers: -1}
	rest := d.Args[2:]
	if d.Has("tensor") {
		c.plan = d.planTensor(c)
	} else {
		c.plan, rest = d.planRange(c), rest[1:]
	}
	if toSpace == ptx.Shared {
		c.barrier = d.mbarrierAccess(rest[0], race.AtomicWrite)
	}
	if d.Has("multicast::cluster") {
		c.receivers = d.source(rest[1], ptx.B16)
	}
	return c
}

func (d *decoder) planRange(c *bulkCopy) func(*warp, *frame, int) transfer {
	bytes, like := d.source(d.Args[2], ptx.U32), transfer{element: 8}
	if d.Has("reduce") {
		t := d.Types()[0]
		like.element, like.convert = uint64(t.Size()), d.atomicUpdate(reduction(d.reductionName(), t))
	}
	return func(w *warp, f *frame, lane int) transfer {
		t, n := like, uint64(uint32(f.regs.V[bytes][lane]))
		if n%tensormap.Unit != 0 {
			w.fail(lane, report.Report{Kind: report.IllegalInstruction},
				"starts a bulk copy of %d bytes, which is not a multiple of 16", n)
		}
		to, from := c.to.addressOf(f, lane), c.from.addressOf(f, lane)
		t.pieces = func(yield func(piece) bool) {
			for at := uint64(0); at < n && yield(piece{to + at, from + at, tensormap.Unit}); {
				at += tensormap.Unit
			}
		}
		return t
	}
}

func (d *decoder) reductionName() string {
	return d.oneOf("add", "min", "max", "and", "or", "xor", "inc", "dec")
}

// reduction returns the red that does to one element what a bulk reduction does.
func reduction(name string, t ptx.Type) *ptx.Instr {
	switch {
	case strings.Contains("and or xor", name) && !t.Float():
		t = "b" + t[1:]
	case t == ptx.F32:
		name = "shared." + name // which keeps subnormal numbers, as an H100 does here
	case t.Bits() == 16:
		name += ".noftz.v2"
	}
	return ptx.NewInstr("red." + name + "." + string(t))
}

// addressOf returns one lane's generic address.
func (a *access) addressOf(f *frame, lane int) uint64 {
	var all alu.Vec
	a.address.eval(f, a.window, &all)
	return all[lane]
}

// reach checks one lane's access at a generic address, and returns where that lies.
func (w *warp) reach(f *frame, a *access, lane int, addr uint64) (target *region, offset uint64) {
	w.runner.addresses[lane] = addr
	target, _ = w.locate(f, a, 1<<lane)
	return target, w.runner.offsets[lane]
}

// start runs a lane's copy, once for each block that receives it.
func (c *bulkCopy) start(w *warp, f *frame, lane int) {
	t := c.plan(w, f, lane)
	if c.receivers < 0 {
		c.run(w, f, lane, t, func(addr uint64) uint64 { return addr })
		return
	}
	for rank := range lanes(uint32(uint16(f.regs.V[c.receivers][lane]))) {
		c.run(w, f, lane, t, func(addr uint64) uint64 { return inBlock(addr, rank) })
	}
}

func (c *bulkCopy) run(w *warp, f *frame, lane int, t transfer, receiver func(addr uint64) uint64) {
	m := mover{transfer: t, warp: w, frame: f, lane: lane, to: c.to, from: c.from}
	if c.barrier == nil {
		m.read, m.write = w.joinBulkGroup(lane, c)
		m.moveAll(receiver)
		return
	}
	addr := receiver(c.barrier.addressOf(f, lane))
	if home, _ := w.reach(f, c.barrier, lane, addr); w.order != nil {
		const wait = "a wait on its mbarrier, for the phase that counts its bytes"
		p := home.block.phasesOf(addr)
		m.read = w.newAsyncOp(lane, c.from, p.channel, p.completed+1, wait)
		m.write = w.newAsyncOp(lane, c.to, p.channel, p.completed+1, wait)
	}
	w.completeBytes(f, c.barrier, lane, addr, m.moveAll(receiver))
}

// A mover is a transfer in progress.
type mover struct {
	transfer
	*warp
	frame       *frame
	lane        int
	to, from    *access
	read, write *asyncOp // nil without the checkers
}

func (m *mover) moveAll(receiver func(addr uint64) uint64) (bytes int) {
	for p := range m.pieces {
		if bytes += tensormap.Unit; p.inside > 0 || m.to.space == ptx.Shared {
			data := m.load(p)
			m.store(receiver(p.to), &data, p.inside)
		}
	}
	m.runner.changes++
	if o := m.runner.observer; o != nil && (m.to.space == ptx.Global || m.from.space == ptx.Global) {
		counts, sectors := o.at(m.site), int64(alignUp(uint64(bytes), sectorSize)/sectorSize)
		counts.GlobalRequests++
		counts.Transactions, counts.IdealTransactions = counts.Transactions+sectors, counts.IdealTransactions+sectors
	}
	m.runner.checkContext()
	return bytes
}

func (m *mover) load(p piece) (data [tensormap.Unit]byte) {
	if m.from.space == ptx.Shared {
		target, offset := m.reach(m.frame, m.from, m.lane, p.from)
		m.check(m.read, target, offset)
		return [tensormap.Unit]byte(target.data[offset:])
	}
	a := m.from
	if p.inside < tensormap.Unit { // the edge of a tensor, where its memory may end
		storeWord(data[:], 8, m.fill)
		storeWord(data[8:], 8, m.fill)
		edge := *a
		edge.size, edge.bytes, a = m.element, m.element, &edge
	}
	for at := uint64(0); at < p.inside; at += a.bytes {
		target, offset := m.reach(m.frame, a, m.lane, p.from+at)
		copy(data[at:at+a.bytes], target.data[offset:])
		m.recordGlobal(a, target, offset)
	}
	return data
}

func (m *mover) store(addr uint64, data *[tensormap.Unit]byte, inside uint64) {
	target, offset := m.reach(m.frame, m.to, m.lane, addr)
	to := target.data[offset:][:tensormap.Unit]
	if target.space == ptx.Global {
		inside = tensormap.Unit // a store writes past the end of its row, but a load's fill is not converted
	}
	for at := uint64(0); m.convert != nil && at < inside; at += m.element {
		storeWord(data[at:], m.element, m.convert(loadWord(to[at:], m.element), loadWord(data[at:], m.element), 0))
	}
	copy(to, data[:])
	if target.space == ptx.Global {
		m.recordGlobal(m.to, target, offset)
	}
	m.check(m.write, target, offset)
}

func (m *mover) check(op *asyncOp, target *region, offset uint64) {
	if op != nil {
		m.runner.checker.asyncAccess([]*warp{m.warp}, op, target, offset)
	}
}

// recordGlobal counts an access to global memory as the thread's own, to compare it with other blocks and launches.
func (m *mover) recordGlobal(a *access, target *region, offset uint64) {
	for at := uint64(0); at < a.bytes; at += a.size {
		m.runner.offsets[m.lane] = offset + at
		m.record(a, target, 1<<m.lane, allLanes)
	}
}

// bulkGroups is what the checkers know of a thread's bulk copies to global memory.
type bulkGroups struct {
	reads, writes race.Channel
	committed     uint64
	lastRead      *asyncOp
	readsWaited   uint64
}

func (w *warp) bulkGroups(lane int) *bulkGroups {
	if w.bulk == nil {
		w.bulk = new([warpSize]bulkGroups)
	}
	g, c := &w.bulk[lane], w.runner.checker
	if g.reads == 0 {
		g.reads, g.writes = c.NewChannel(), c.NewChannel()
	}
	return g
}

func (w *warp) joinBulkGroup(lane int, c *bulkCopy) (read, write *asyncOp) {
	if w.order == nil {
		return nil, nil
	}
	const wait = "cp.async.bulk.commit_group and cp.async.bulk.wait_group"
	g := w.bulkGroups(lane)
	g.lastRead = w.newAsyncOp(lane, c.from, g.reads, g.committed+1, wait+".read")
	return g.lastRead, w.newAsyncOp(lane, c.to, g.writes, g.committed+1, wait+" without .read")
}

func (w *warp) waitForBulkGroups(mask uint32, leave uint64, onlyReads bool) {
	for lane := range lanes(mask & lanesIf(w.bulk != nil)) {
		g := w.bulkGroups(lane)
		ended := g.committed - min(leave, g.committed)
		g.readsWaited = max(g.readsWaited, ended)
		if w.order.Learn(1<<lane, g.reads, ended); !onlyReads {
			w.order.Learn(1<<lane, g.writes, ended)
		}
	}
}

// checkBulkReads reports the copies that may outlive the shared memory of a warp that ends.
func (w *warp) checkBulkReads() {
	c := w.runner.checker
	for _, g := range w.bulk {
		if op := g.lastRead; op != nil && op.serial > g.readsWaited && c.isNew(op.site.id, op.site.id) {
			c.add(w, op.thread%warpSize, report.Report{
				Kind: report.MissingWait, Summary: "a block may end while a bulk copy reads its shared memory",
				Parties: []report.Party{c.starts(op, "it never waits for")},
				Hint:    "run " + op.wait + " before the thread ends.",
			})
		}
	}
}
