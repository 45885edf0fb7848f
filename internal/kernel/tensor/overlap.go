package tensor

import (
	"cmp"
	"slices"
)

// A term is a stride that may be taken any number of times from lo to hi.
type term struct{ stride, lo, hi int }

// Shares reports whether l has an element in common with a layout that starts that many elements later.
// Views that lie among each other, such as two blocks of a matrix's columns, have none.
func (l Layout) Shares(other Layout, distance int) bool {
	if l.Len() == 0 || other.Len() == 0 {
		return false
	}
	var terms []term
	add := func(t term) {
		if i := slices.IndexFunc(terms, func(u term) bool { return u.stride == t.stride }); i >= 0 {
			terms[i].lo, terms[i].hi = terms[i].lo+t.lo, terms[i].hi+t.hi
		} else if t.stride != 0 {
			terms = append(terms, t)
		}
	}
	for axis := range MaxRank {
		add(term{l.Stride[axis], 0, l.Size[axis] - 1})
		add(term{other.Stride[axis], 1 - other.Size[axis], 0})
	}
	slices.SortFunc(terms, func(a, b term) int { return cmp.Compare(b.stride, a.stride) })
	return addsUp(terms, distance)
}

// addsUp reports whether the terms can make a total. It tries only those multiples of the
// largest stride that leave something which the others can span, and usually there are two at most.
func addsUp(terms []term, total int) bool {
	if len(terms) == 0 {
		return total == 0
	}
	first, least, most := terms[0], 0, 0
	for _, t := range terms[1:] {
		least, most = least+t.lo*t.stride, most+t.hi*t.stride
	}
	for n := max(first.lo, (total-most)/first.stride); n <= min(first.hi, (total-least)/first.stride); n++ {
		if addsUp(terms[1:], total-n*first.stride) {
			return true
		}
	}
	return false
}
