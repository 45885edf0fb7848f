package pool

import (
	"math"
	"slices"
	"sync/atomic"
)

// A Stream is the pool's name for a stream.
type Stream uint64

const (
	// DefaultStream is ordered with all others.
	DefaultStream Stream = 0
	several       Stream = math.MaxUint64
)

// NewStream returns a name that has not been used.
func (p *Pool) NewStream() Stream {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastStream++
	return p.lastStream
}

// users holds the stream, other than the default, that may have work on a block, or several.
type users struct{ atomic.Uint64 }

// precede reports whether all work on the block comes before what is queued in s from now on.
func (u *users) precede(s Stream) bool {
	user := Stream(u.Load())
	return s == DefaultStream || user == DefaultStream || user == s
}

// NoteStream records that work on b is queued in s.
func (b *Block) NoteStream(s Stream) {
	if u := b.users; Stream(u.Load()) != s && !u.CompareAndSwap(uint64(DefaultStream), uint64(s)) {
		u.Store(uint64(several))
	}
}

// NoteAnyStream records that work which the pool does not hear of may be queued on b.
func (b *Block) NoteAnyStream() { b.users.Store(uint64(several)) }

// maxPassedOver is how many idle blocks of one size may be left alone because other streams have used them.
const maxPassedOver = 8

// reuse returns an idle block that a stream may touch at once, or nil.
func (p *Pool) reuse(size int, first Stream) (*Block, error) {
	list := p.cached[size]
	oldest := max(len(list)-maxPassedOver, 0)
	i := len(list) - 1
	for i >= oldest && !list[i].users.precede(first) {
		i--
	}
	if i < oldest {
		if len(list) < maxPassedOver {
			return nil, nil
		}
		// Work in the default stream orders all the others, so it frees every idle block of its past.
		i = len(list) - 1
		if err := p.drv.MemsetD8Async(p.ctx, list[i].Ptr, 0, 1, 0); err != nil {
			return nil, err
		}
		for _, b := range list {
			b.users.Store(uint64(DefaultStream))
		}
	}
	b := list[i]
	p.cached[size] = slices.Delete(list, i, i+1)
	p.idle -= size
	return &b, nil
}
