package gpurt

import (
	"go/types"
	"sync"
)

// A mailbox is pinned memory in which a kernel leaves a small result, so that the host needs no
// copy after its wait. That copy would take as long as all the rest of a small reduction.
const mailboxBytes = 8 << 10

// mailboxes has those of a context that no task holds.
type mailboxes struct {
	mu   sync.Mutex
	idle []*Pinned
}

func (c *context) takeMailbox(op string) *Pinned {
	m := &c.mailboxes
	m.mu.Lock()
	if last := len(m.idle) - 1; last >= 0 {
		defer m.mu.Unlock()
		box := m.idle[last]
		m.idle = m.idle[:last]
		return box
	}
	m.mu.Unlock()
	return c.allocPinned(op, &element{types.Typ[types.Uint8], 1}, mailboxBytes)
}

func (c *context) putMailbox(box *Pinned) {
	m := &c.mailboxes
	m.mu.Lock()
	defer m.mu.Unlock()
	m.idle = append(m.idle, box)
}

// Answer is Scratch for the one array that kernels only write and Read then reads.
func (t *Task) Answer(like any, n int) *Array {
	elem, _ := t.ctx.rt.mustSlice(t.op, like)
	return t.newAnswer(elem, n)
}

func (t *Task) newAnswer(elem *element, n int) *Array {
	if n*elem.size > mailboxBytes {
		return t.newScratch(elem, n)
	}
	t.mailbox = t.ctx.takeMailbox(t.op)
	t.answer = &Array{t.mailbox.mapped.mem, elem, t.mailbox.mapped.ptr, n}
	return t.answer
}

// Read waits for the device and fills the slice dst with the last elements of an array.
func (t *Task) Read(a *Array, dst any) {
	elem, span := t.ctx.rt.mustSlice(t.op, dst)
	t.read(a, span.Bytes(elem.size), a.n-span.Len)
}

// read is Read for the bytes of the elements from first on.
func (t *Task) read(a *Array, dst []byte, first int) {
	if a != t.answer {
		a.view(first, a.n).read(t.op, dst)
		return
	}
	t.ctx.wait(t.op)
	copy(dst, t.mailbox.span.Bytes(1)[first*a.elem.size:])
	t.ctx.putMailbox(t.mailbox)
	t.mailbox, t.answer = nil, nil
}
