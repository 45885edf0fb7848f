package hostcopy

import (
	"cmp"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/kernel"
)

// A Device is where the copies go. Its copies have finished with the host's memory when they return.
type Device interface {
	Allocate(bytes int) (uint64, error)
	Upload(dst uint64, src []byte) error
	Download(dst []byte, src uint64) error
}

// A run is a stretch of host memory that overlapping pieces cover.
type run struct {
	start   unsafe.Pointer
	size    int
	pieces  []span
	first   int // the earliest of them
	written bool
	linked  bool
	box     bool // it is the value of an interface, and nothing else
	parcel  int
	offset  int // in it
}

// A span is a piece, in the form in which they are sorted.
type span struct {
	address uintptr
	piece   int
}

// A parcel is one allocation. Each run with a root has its own, and all the others share one.
type parcel struct {
	device uint64
	size   int
	nested bool
	runs   []*run
	image  []byte // what was uploaded, where that is not simply the host's memory or is needed again
}

// runs returns the runs in the order in which their memory was found, so that device addresses do not
// depend on the host's. It also reports whether nothing written overlaps memory of another kind.
func (s *Set) runs() (runs []run, apart bool) {
	spans := make([]span, 0, len(s.pieces))
	for i := range s.pieces {
		if p := &s.pieces[i]; p.size > 0 {
			spans = append(spans, span{p.address(), i})
		} else {
			p.device = Nowhere
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.address, b.address) })
	runs, apart = make([]run, len(s.pieces)), true
	for len(spans) > 0 {
		lowest := &s.pieces[spans[0].piece]
		r, mixed, n := run{start: lowest.start, size: lowest.size, first: spans[0].piece}, false, 0
		for ; n < len(spans) && spans[n].address < lowest.address()+uintptr(r.size); n++ {
			p := &s.pieces[spans[n].piece]
			r.size, r.first = max(r.size, int(p.end()-lowest.address())), min(r.first, spans[n].piece)
			r.written, r.linked = r.written || p.memory.Written, r.linked || len(p.memory.Links) > 0
			mixed = mixed || p.memory != lowest.memory
		}
		r.pieces, r.box, spans = spans[:n], lowest.tag != 0 && !mixed, spans[n:]
		runs[r.first], apart = r, apart && (!mixed || !r.written)
	}
	return slices.DeleteFunc(runs, func(r run) bool { return r.size == 0 }), apart
}

// pack gives each run its place in a parcel.
func (s *Set) pack(runs []run) {
	add := func(index int, r *run) {
		p := &s.parcels[index]
		r.parcel, r.offset = index, p.size
		// Memory keeps its alignment, but a box or a root that is alone gets the best there is.
		if r.box {
			r.offset += -p.size & (kernel.BoxAlign - 1)
		} else if p.nested || len(r.pieces) > 1 {
			r.offset += int((uintptr(r.start) - uintptr(p.size)) % wordSize)
		}
		p.size, p.runs = r.offset+r.size, append(p.runs, r)
	}
	for ; len(runs) > 0 && s.pieces[runs[0].first].parent == isRoot; runs = runs[1:] {
		s.parcels = append(s.parcels, parcel{})
		add(len(s.parcels)-1, &runs[0])
	}
	if len(runs) == 0 {
		return
	}
	s.parcels = append(s.parcels, parcel{nested: true, runs: make([]*run, 0, len(runs))})
	for _, written := range []bool{true, false} { // so that one copy brings back all that may change
		for i := range runs {
			if runs[i].written == written {
				add(len(s.parcels)-1, &runs[i])
			}
		}
	}
}

// Upload copies the set to the device, and puts the addresses of its roots among the parameters.
func (s *Set) Upload(device Device, params []byte) (facts kernel.NestedFacts, err error) {
	runs, apart := s.runs()
	if apart {
		facts |= kernel.Apart
	}
	s.pack(runs)
	for i := range s.parcels {
		if s.parcels[i].device, err = device.Allocate(s.parcels[i].size); err != nil {
			return 0, err
		}
		s.fill(&s.parcels[i])
	}
	s.relink(params)
	for _, p := range s.parcels {
		to, data := p.device, p.image
		if r := p.runs[0]; data == nil {
			to, data = to+uint64(r.offset), bytesAt(r.start, r.size)
		}
		if err := device.Upload(to, data); err != nil {
			return 0, err
		}
	}
	if !slices.ContainsFunc(s.pieces, func(p piece) bool { return p.tag != 0 && p.device%kernel.BoxAlign != 0 }) {
		facts |= kernel.BoxesAligned
	}
	return facts, nil
}

// fill gives the pieces of a parcel their device addresses, and makes its image if it needs one.
func (s *Set) fill(p *parcel) {
	if first := p.runs[0]; p.nested || first.written || first.linked {
		p.image = buffers.get(p.size)
	}
	for _, r := range p.runs {
		for _, sp := range r.pieces {
			in := &s.pieces[sp.piece]
			in.parcel, in.device = r.parcel, p.device+uint64(r.offset)+uint64(sp.address-uintptr(r.start))
		}
		if p.image != nil {
			inChunks(p.image[r.offset:], nil, bytesAt(r.start, r.size), func(image, _, host []byte) {
				copy(image, host)
			})
		}
	}
}

// relink rewrites the words that lead to each piece.
func (s *Set) relink(params []byte) {
	put := binary.LittleEndian.PutUint64
	for i := range s.pieces {
		p := &s.pieces[i]
		if p.parent == isRoot {
			s.Roots[p.at].Device = p.device
			put(params[s.Roots[p.at].Param:], p.device)
			continue
		}
		holder := &s.pieces[p.parent]
		in := &s.parcels[holder.parcel]
		words := in.image[int(holder.device-in.device)+p.at:]
		put(words, p.device)
		switch {
		case p.link.Kind == kernel.InterfaceLink:
			put(words, uint64(p.tag))
			put(words[wordSize:], p.device)
		case p.link.Kind == kernel.SliceLink && !p.link.Spare:
			copy(words[2*wordSize:], words[wordSize:2*wordSize])
		}
	}
}
