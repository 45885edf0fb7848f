package sim

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// A builtin is a function that the CUDA driver supplies.
type builtin struct {
	params int
	run    func(t thread, args []uint64) uint64
}

// A thread is one lane, in the frame that calls a builtin.
type thread struct {
	*warp
	frame *frame
	lane  int
}

func builtinNamed(name string) *builtin {
	switch name {
	case "vprintf":
		return &builtin{2, thread.vprintf}
	case "__assertfail":
		return &builtin{5, thread.assertFail}
	case "malloc":
		return &builtin{1, thread.malloc}
	case "free":
		return &builtin{1, thread.free}
	}
	return nil
}

func (w *warp) callBuiltin(p path, c *call, b *builtin) {
	var buffer passBuffer
	args := make([]uint64, len(c.args))
	for lane := range lanes(p.mask) {
		for i, arg := range c.args {
			args[i] = littleEndian(w.getPassed(p.frame, arg, lane, &buffer))
		}
		binary.LittleEndian.PutUint64(buffer[:], b.run(thread{w, p.frame, lane}, args))
		for _, result := range c.results {
			w.setPassed(p.frame, result, lane, buffer[:8])
		}
	}
	w.runner.changes++
	w.resume(p.at(p.pc+1, p.mask))
}

// memory returns the bytes from a generic address to the end of what holds it: at least size.
func (t thread) memory(addr, size uint64) []byte {
	r := t.runner
	a := &access{site: t.site, kind: race.Read, size: size, bytes: size}
	r.addresses[t.lane] = addr
	target, _ := t.locate(t.frame, a, 1<<t.lane)
	return target.data[r.offsets[t.lane]:]
}

func (t thread) cString(addr uint64) string {
	const limit = 1 << 20
	text := t.memory(addr, 1)
	text, _, _ = bytes.Cut(text[:min(len(text), limit)], []byte{0})
	return string(text)
}

func (t thread) vprintf(args []uint64) uint64 {
	if args[0] == 0 {
		return 1<<32 - 1
	}
	next, count := args[1], uint64(0)
	r := t.runner
	r.output = appendPrintf(r.output, t.cString(args[0]), t.cString, func(size uint64) uint64 {
		addr := alignUp(next, size)
		next, count = addr+size, count+1
		return loadWord(t.memory(addr, size), size)
	})
	if len(r.output) > 1<<16 {
		r.flushOutput()
	}
	return count
}

func (l *launch) flushOutput() {
	if len(l.output) > 0 {
		_, _ = l.machine.options.Stdout.Write(l.output) // a kernel cannot be told that its output was lost
		l.output = l.output[:0]
	}
}

func (t thread) assertFail(args []uint64) uint64 {
	r := t.runner
	condition, file, line, function := t.cString(args[0]), t.cString(args[1]), uint32(args[2]), t.cString(args[3])
	b, i := t.block.index, coordinates(uint64(t.index*warpSize+t.lane), r.Block)
	r.flushOutput()
	_, _ = fmt.Fprintf(r.machine.options.Stderr, "%s:%d: %s: block: [%d,%d,%d], thread: [%d,%d,%d] Assertion `%s` failed.\n",
		file, line, function, b[0], b[1], b[2], i[0], i[1], i[2], condition)
	t.fail(t.lane, report.Report{Kind: report.AssertionFailed, Summary: condition}, "fails the assertion at %s:%d",
		file, line)
	return 0
}

// heapLimit is the size of CUDA's heap for kernels, unless a program changes it.
const heapLimit = 8 << 20

func (t thread) malloc(args []uint64) uint64 {
	m := t.runner.machine
	size := max(args[0], 1)
	if size > heapLimit || m.heapBytes+alignUp(size, 16) > heapLimit {
		return 0
	}
	r, err := m.alloc(int(size), Host, false)
	if err != nil {
		return 0
	}
	r.heap, m.heapBytes = true, m.heapBytes+alignUp(size, 16)
	return r.base
}

func (t thread) free(args []uint64) uint64 {
	addr, m := args[0], t.runner.machine
	if addr == 0 {
		return 0
	}
	r := m.memory.find(addr)
	if r == nil || !r.heap || m.Free(addr) != nil {
		kind := report.IllegalAccess
		if _, freed := m.memory.nearest(addr); freed.size != 0 {
			kind = report.UseAfterFree
		}
		t.fail(t.lane, report.Report{Kind: kind}, "frees %#x, which malloc did not return or which is free already",
			addr)
	}
	m.heapBytes -= alignUp(r.size, 16)
	clear(t.runner.regions[:])
	return 0
}
