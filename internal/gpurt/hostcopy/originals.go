package hostcopy

import (
	"cmp"
	"slices"
	"unsafe"
)

// Originals lead from the device's copies back to the host's memory, which they keep alive.
type Originals []original

type original struct {
	device uint64
	start  unsafe.Pointer
	size   int
}

// Originals returns those of an uploaded set. They stay valid after Reset.
func (s *Set) Originals() (list Originals) {
	for _, p := range s.parcels {
		for _, r := range p.runs {
			list = append(list, original{p.device + uint64(r.offset), r.start, r.size})
		}
	}
	slices.SortFunc(list, func(a, b original) int { return cmp.Compare(a.device, b.device) })
	return list
}

// Of returns the host address for one on the device, or nil if it has none.
func (list Originals) Of(device uint64) unsafe.Pointer {
	if device == Nowhere {
		return unsafe.Pointer(new(struct{}))
	}
	i, _ := slices.BinarySearchFunc(list, device, func(o original, device uint64) int {
		return cmp.Compare(o.device+uint64(o.size)-1, device)
	})
	if i == len(list) || list[i].device > device {
		return nil
	}
	return unsafe.Add(list[i].start, device-list[i].device)
}
