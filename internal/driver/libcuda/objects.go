package libcuda

import (
	"sync"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// A kind is a type of handle.
type kind uint8

// kindPinned stands for pinned host memory, which its context owns like any other object.
const kindPinned kind = 0

// An object is something that the library has made.
type object struct {
	kind   kind
	handle uintptr
}

// A node is one life of an object. The library reuses addresses at once, so whoever destroys an
// object finds its node before the call, and removes that node after it.
type node struct {
	object
	owner    *node
	children map[*node]bool
	release  func() // frees what Go keeps for the object; may be nil
	jit      *jit   // a link's options, which the library writes to for as long as the link lives
}

// objects records the live objects. Each ends with its owner.
type objects struct {
	mu    sync.RWMutex
	nodes [kindCount]map[uintptr]*node
	// recent spares most launches the lock. It changes only while mu is held.
	recent [kindCount]atomic.Pointer[node]
}

func contextObject(ctx driver.Context) object { return object{kindContext, uintptr(ctx)} }

func (s *objects) add(n *node, owner object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.nodes[n.kind] == nil {
		s.nodes[n.kind] = map[uintptr]*node{}
	}
	if old := s.nodes[n.kind][n.handle]; old != nil && old.owner != nil {
		delete(old.owner.children, old)
	}
	s.nodes[n.kind][n.handle] = n
	s.recent[n.kind].Store(n)
	if n.owner = s.nodes[owner.kind][owner.handle]; n.owner != nil {
		if n.owner.children == nil {
			n.owner.children = map[*node]bool{}
		}
		n.owner.children[n] = true
	}
}

func (s *objects) find(o object) *node {
	if n := s.recent[o.kind].Load(); n != nil && n.object == o {
		return n
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	n := s.nodes[o.kind][o.handle]
	s.recent[o.kind].Store(n)
	return n
}

// remove forgets n, which may be nil, and all that it owns.
func (s *objects) remove(n *node) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n != nil {
		s.removeLocked(n)
	}
}

// empty forgets all that n owns.
func (s *objects) empty(n *node) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for child := range n.children {
		s.removeLocked(child)
	}
}

func (s *objects) removeLocked(n *node) {
	for child := range n.children {
		s.removeLocked(child)
	}
	if n.owner != nil {
		delete(n.owner.children, n)
	}
	if s.nodes[n.kind][n.handle] == n {
		delete(s.nodes[n.kind], n.handle)
	}
	s.recent[n.kind].CompareAndSwap(n, nil)
	if n.release != nil {
		n.release()
	}
}

// live refuses a handle that the library did not return, or that has been destroyed.
// The library itself deals with zero.
func (l *Library) live(k kind, handle uintptr) refusal {
	switch {
	case handle == 0, k == kindStream && handle == driver.LegacyStream, l.objects.find(object{k, handle}) != nil:
		return nil
	case k == kindStream && handle == driver.PerThreadStream:
		return refuse(driver.CUDA_ERROR_INVALID_HANDLE, "%w", driver.ErrPerThreadStream)
	case k == kindContext:
		return refuse(driver.CUDA_ERROR_INVALID_CONTEXT, "context %#x does not exist, or was destroyed", handle)
	}
	return refuse(driver.CUDA_ERROR_INVALID_HANDLE, "handle %#x does not exist, or was destroyed", handle)
}
