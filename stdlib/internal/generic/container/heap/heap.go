// Package heap is the layer of the standard package. It has no generic code, but from source its
// calls of a script's methods stay in native code.
package heap

import "container/heap"

// Init makes a heap of the elements of h.
func Init(h heap.Interface) {
	size := h.Len()
	for parents := size / 2; parents > 0; parents-- {
		sink(h, parents-1, size)
	}
}

// Push adds x.
func Push(h heap.Interface, x any) {
	h.Push(x)
	rise(h, h.Len()-1)
}

// Pop takes out the least element.
func Pop(h heap.Interface) any {
	last := h.Len() - 1
	h.Swap(0, last)
	sink(h, 0, last)
	return h.Pop()
}

// Remove takes out element i.
func Remove(h heap.Interface, i int) any {
	if last := h.Len() - 1; i != last {
		h.Swap(i, last)
		settle(h, i, last)
	}
	return h.Pop()
}

// Fix moves element i, which has changed, to its place.
func Fix(h heap.Interface, i int) { settle(h, i, h.Len()) }

func settle(h heap.Interface, i, size int) {
	if sink(h, i, size) == i {
		rise(h, i)
	}
}

func rise(h heap.Interface, i int) {
	for parent := (i - 1) / 2; parent != i && h.Less(i, parent); i, parent = parent, (parent-1)/2 {
		h.Swap(parent, i)
	}
}

// sink returns where the element has ended.
func sink(h heap.Interface, i, size int) int {
	for 0 <= i && i < size/2 {
		child := 2*i + 1
		if child+1 < size && h.Less(child+1, child) {
			child++
		}
		if !h.Less(child, i) {
			break
		}
		h.Swap(i, child)
		i = child
	}
	return i
}
