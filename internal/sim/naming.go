package sim

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/ptx"
)

// naming finds the user's names for memory.
type naming struct {
	call      *report.Call
	kernel    *Kernel // nil for a copy
	arguments []byte
}

// An element is a place in memory, in the user's terms.
type element struct {
	text     string // "tile[2][5]"
	variable string // "tile"
	index    int64  // counted through all dimensions
	alias    string // a second variable that holds it, if there is one
	named    bool   // false if all that is known is the address
}

func (n *naming) kernelName() string { return cmp.Or(n.call.Name, n.kernel.Name) }

// element names the byte at an offset of r, which may lie outside it.
func (n *naming) element(r *region, offset int64) element {
	addr := r.base + uint64(offset)
	if v := r.variable; v != nil {
		if i := slices.IndexFunc(n.call.Shared, func(s report.Shared) bool { return s.Symbol == v.decl.Name }); i >= 0 {
			s := n.call.Shared[i]
			return indexed(s.Name, s.Dims, s.ElemSize, s.Part, offset)
		}
	}
	holds := func(a report.Array) bool { return a.Holds(addr) }
	if i := slices.IndexFunc(n.call.Arrays, holds); i >= 0 {
		e := elementOf(n.call.Arrays[i], addr)
		for _, other := range n.call.Arrays[i+1:] {
			if holds(other) && other.Name != e.variable {
				e.alias = other.Name
				e.text += " (also " + elementOf(other, addr).text + ")"
				break
			}
		}
		return e
	}
	if i := slices.IndexFunc(n.call.Arrays, func(a report.Array) bool { return r.contains(a.Addr) }); i >= 0 && !r.contains(addr) {
		return elementOf(n.call.Arrays[i], addr)
	}
	if v := r.variable; v != nil {
		// Compilers declare everything as bytes.
		if v.elementSize() == 1 {
			return byteOf(sourceName(v.decl.Name), offset, true)
		}
		dims := make([]int, len(v.dims))
		for i, d := range v.dims {
			dims[i] = int(d)
		}
		return indexed(sourceName(v.decl.Name), dims, int(v.elementSize()), nil, offset)
	}
	if r.space != ptx.Global {
		return byteOf(fmt.Sprintf("the kernel's .%s memory", r.space), offset, true)
	}
	if n.kernel != nil {
		for _, p := range n.kernel.Params {
			if p.Size == 8 && r.contains(binary.LittleEndian.Uint64(n.arguments[p.Offset:])) {
				return byteOf("the memory at "+p.Name, int64(addr-binary.LittleEndian.Uint64(n.arguments[p.Offset:])), true)
			}
		}
	}
	if r.base == hostAddress(r.data) { // which changes from run to run
		return byteOf(fmt.Sprintf("a host buffer of %d bytes", r.size), offset, false)
	}
	return byteOf(fmt.Sprintf("the allocation at %#x", r.base), offset, false)
}

func elementOf(a report.Array, addr uint64) element {
	dims, offset := []int{a.Len}, addr-a.Addr
	if a.Single && offset < uint64(a.ElemSize) {
		dims = nil
	}
	return indexed(a.Name, dims, a.ElemSize, a.Part, int64(offset))
}

// mangledLocal matches what C++ calls a static variable of a function.
var mangledLocal = regexp.MustCompile(`^_ZZ.*E(\d+)(\w+)$`)

func sourceName(symbol string) string {
	if m := mangledLocal.FindStringSubmatch(symbol); m != nil && m[1] == strconv.Itoa(len(m[2])) {
		return m[2]
	}
	return symbol
}

func byteOf(name string, offset int64, named bool) element {
	return element{text: fmt.Sprintf("byte %d of %s", offset, name), variable: name, index: offset, named: named}
}

func indexed(name string, dims []int, elemSize int, part report.Part, offset int64) element {
	size := int64(max(elemSize, 1))
	index := offset / size
	if offset%size < 0 {
		index--
	}
	subscripts, rest := "", index
	for i, dim := range slices.Backward(dims) {
		n := rest
		if i > 0 && dim > 0 {
			n, rest = rest%int64(dim), rest/int64(dim)
		}
		subscripts = fmt.Sprintf("[%d]%s", n, subscripts)
	}
	if part != nil {
		subscripts += part(int(offset - index*size))
	}
	return element{text: name + subscripts, variable: name, index: index, named: true}
}

func verb(kind race.Kind) string {
	return [...]string{race.Read: "reads", race.Write: "writes", race.AtomicRead: "atomically reads", race.AtomicWrite: "atomically updates"}[kind]
}

// thread names a thread by its number in its block.
func (l *launch) thread(block uint64, thread int) string {
	if l.call.Indexed {
		return fmt.Sprint("index ", block*uint64(volume(l.Block))+uint64(thread))
	}
	return fmt.Sprintf("thread %s of %s",
		report.Coordinates(coordinates(uint64(thread), l.Block), l.Block), l.blockName(block))
}

func (l *launch) blockName(number uint64) string {
	return "block " + report.Coordinates(coordinates(number, l.Grid), l.Grid)
}

// threads names some lanes of the warp.
func (w *warp) threads(mask uint32) string {
	var numbers []int
	for lane := range lanes(mask) {
		numbers = append(numbers, w.index*warpSize+lane)
	}
	return w.runner.threads(w.block.number, numbers)
}

// threads names threads of one block, given in rising order.
func (l *launch) threads(block uint64, numbers []int) string {
	first, n := numbers[0], len(numbers)
	name := func(thread int) string { return report.Coordinates(coordinates(uint64(thread), l.Block), l.Block) }
	switch {
	case n == 1:
		return l.thread(block, first)
	case l.call.Indexed:
		return fmt.Sprintf("%s and %d more", l.thread(block, first), n-1)
	case numbers[n-1]-first == n-1:
		return fmt.Sprintf("threads %s to %s of %s", name(first), name(numbers[n-1]), l.blockName(block))
	}
	return fmt.Sprintf("threads %s and %d more of %s", name(first), n-1, l.blockName(block))
}

// operationName names a barrier or a warp operation as its source does.
func operationName(s *site) string {
	if s.fromGo {
		for _, op := range [...]struct{ prefix, name string }{
			{"bar.warp", "SyncWarp"}, {"bar", "SyncThreads"}, {"shfl", "a shuffle"}, {"vote", "a vote"},
		} {
			if strings.HasPrefix(s.opcode, op.prefix) {
				return op.name
			}
		}
	}
	return s.opcode
}

// words returns the name of something in Go's terms or in PTX's, to suit the site.
func (s *site) words(goName, ptxName string) string {
	if s.fromGo {
		return goName
	}
	return ptxName
}
