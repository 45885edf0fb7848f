package opt

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// maxOvertaken bounds how many checks and effects a load may pass, and so the registers that wait.
const maxOvertaken = 12

// startLoadsEarly keeps the loads of a gather in flight together. The check of a loaded index is
// a branch that waits for memory, and the assembler moves nothing across it. Here, loads that do
// not depend on such a check go ahead of it, and arithmetic waits until it is needed.
//
//	i = load cols           i = load cols
//	check i < n             j = load cols+4
//	a = load x[i]      =>   check i < n
//	j = load cols+4         check j < n
//	check j < n             a = load x[i]
//	b = load x[j]           b = load x[j]
func startLoadsEarly(f *ir.Func) {
	for _, b := range f.Blocks {
		if slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Check }) {
			scheduleBlock(b)
		}
	}
}

type scheduler struct {
	anchors []*ir.Value             // checks and effects, which keep their order
	ready   map[*ir.Value]int       // how many anchors must come before a value
	sources map[*ir.Value]sourceSet // the block's loads that a value is made from
	own     map[*ir.Value]sourceSet // the bit of a load itself
}

// A sourceSet has a bit for each load. Loads that share a bit only seem to depend on each other.
type sourceSet uint64

func scheduleBlock(b *ir.Block) {
	s := scheduler{ready: map[*ir.Value]int{}, sources: map[*ir.Value]sourceSet{}, own: map[*ir.Value]sourceSet{}}
	loadsAfter := map[int][]*ir.Value{}
	moved := false
	for _, v := range b.Values[:len(b.Values)-1] {
		for _, a := range v.Args {
			s.ready[v], s.sources[v] = max(s.ready[v], s.ready[a]), s.sources[v]|s.sources[a]
		}
		switch {
		case v.Op == ir.Load:
			at := len(s.anchors)
			for at > max(s.ready[v], len(s.anchors)-maxOvertaken) && s.mayOvertake(v, s.anchors[at-1]) {
				at--
				moved = moved || s.anchors[at].Op == ir.Check
			}
			loadsAfter[at], s.ready[v] = append(loadsAfter[at], v), at
			s.own[v] = 1 << (len(s.own) % 64)
			s.sources[v] |= s.own[v]
		case !v.Op.IsPure():
			s.anchors = append(s.anchors, v)
			s.ready[v] = len(s.anchors)
		}
	}
	if !moved {
		return
	}
	order := make([]*ir.Value, 0, len(b.Values))
	placed := map[*ir.Value]bool{}
	var place func(v *ir.Value)
	place = func(v *ir.Value) {
		if v.Block == b && v.Op != ir.Phi && !placed[v] {
			placed[v] = true
			for _, a := range v.Args {
				place(a)
			}
			order = append(order, v)
		}
	}
	// A load waits while checks follow that do not need it, so that those can share one branch.
	var waiting []*ir.Value
	var waitingSources sourceSet
	for i := range len(s.anchors) + 1 {
		for _, load := range loadsAfter[i] {
			waiting, waitingSources = append(waiting, load), waitingSources|s.own[load]
		}
		if i == len(s.anchors) || s.anchors[i].Op != ir.Check || s.sources[s.anchors[i]]&waitingSources != 0 {
			for _, load := range waiting {
				place(load)
			}
			waiting, waitingSources = nil, 0
		}
		if i < len(s.anchors) {
			place(s.anchors[i])
		}
	}
	for _, v := range b.Values {
		place(v)
	}
	b.Values = order
}

func (s *scheduler) mayOvertake(load, anchor *ir.Value) bool {
	if anchor.Op != ir.Check {
		return load.Flags&ir.ReadOnly != 0 && (anchor.Op == ir.Store || anchor.Op == ir.Atomic)
	}
	// From the other checks, range analysis learns only about what is made from their index.
	cond := anchor.Args[0]
	if anchor.Flags&ir.Premise != 0 || cond.Op != ir.LtU || !isFixed(cond.Args[1]) {
		return false
	}
	index := s.sources[cond.Args[0]]
	return index != 0 && index&s.sources[load] == 0
}

// isFixed reports whether v is a constant or a parameter, and so the same throughout a launch.
func isFixed(v *ir.Value) bool {
	for v.Op == ir.Trunc || v.Op == ir.SExt || v.Op == ir.ZExt {
		v = v.Args[0]
	}
	return v.Op == ir.Param || v.Op == ir.Const
}
