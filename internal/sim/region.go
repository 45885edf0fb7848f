package sim

import (
	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/ptx"
)

// A region is memory that no valid access leaves: an allocation, a variable, the
// constant bank, a launch's parameters, or the stacks of a warp.
type region struct {
	extent    // in generic addresses
	space     ptx.Space
	data      []byte
	unwritten byteSet
	owner     int
	charged   int       // bytes counted against Options.Memory
	variable  *variable // if the region is one
	block     *block    // whose shared memory it is
	external  bool      // the host or another process may change it at any time
	heap      bool      // made by malloc in a kernel

	readOnly bool // in the running launch
	shadow   race.Shadow
	async    asyncCells
	history  []use // by work that the host has not waited for
}

func newRegion(space ptx.Space, base uint64, data []byte, initialized bool) *region {
	r := &region{extent: extent{base, uint64(len(data))}, space: space, data: data, owner: Host}
	if !initialized {
		r.unwritten = make(byteSet, (len(data)+63)/64)
	}
	r.shadow.Shared = space == ptx.Shared
	return r
}

// markWritten notes that n bytes from offset now have values.
func (r *region) markWritten(offset, n uint64) {
	if n == r.size && r.space == ptx.Global {
		r.unwritten = nil
	}
	for end := offset + n; r.unwritten != nil && offset < end; {
		step := min(64-offset%64, end-offset)
		r.unwritten.remove(offset, step)
		offset += step
	}
}

// A byteSet is a set of offsets, with a bit for each that is not in it: a new one is
// full and costs no memory until it changes. The nil set is empty. Ranges given to
// its methods lie within 64 aligned bytes.
type byteSet []uint64

func rangeBits(offset, n uint64) uint64 { return (1<<n - 1) << (offset % 64) }

func (s byteSet) remove(offset, n uint64) { s[offset/64] |= rangeBits(offset, n) }
func (s byteSet) add(offset, n uint64)    { s[offset/64] &^= rangeBits(offset, n) }

// hasAll reports whether the whole range is in the set.
func (s byteSet) hasAll(offset, n uint64) bool {
	return s != nil && s[offset/64]&rangeBits(offset, n) == 0
}
