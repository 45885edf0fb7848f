package host

import (
	"go/token"

	"golang.org/x/tools/go/ssa"
)

// maxFrames is the number of calls that a stack shows.
const maxFrames = 50

// A site is a Frame before it is put into words.
type site struct {
	function *ssa.Function
	pos      token.Pos
}

// own yields the calls of a alone, without those that a script's author has not written.
// With native code they can be many.
func (a *Activation) own(yield func(site) bool) {
	if a.segment == nil {
		if a.code != nil && !a.code.hidden {
			yield(site{a.code.source, a.pos})
		}
		return
	}
	for call := range a.segment.sites {
		for s := range call.Visible {
			if !yield(site{s.Function, s.Pos}) {
				return
			}
		}
	}
}

// visible yields the calls of a and of its callers.
func (a *Activation) visible(yield func(site) bool) {
	for ; a != nil; a = a.caller {
		for s := range a.own {
			if !yield(s) {
				return
			}
		}
	}
}

// innermost returns the first of the visible calls. It has no function if there is none.
func (a *Activation) innermost() site {
	for s := range a.visible {
		return s
	}
	return site{}
}

// A trace is the cheap form of a Stack that each panic keeps.
type trace struct {
	sites   []site
	omitted int
	rest    *Activation // failed activations are not used again, so these can be counted later
}

func (a *Activation) trace() (t trace) {
	for t.rest = a; t.rest != nil && len(t.sites) < maxFrames; t.rest = t.rest.caller {
		t.add(t.rest)
	}
	return t
}

func (t *trace) add(a *Activation) {
	for s := range a.own {
		if len(t.sites) < maxFrames {
			t.sites = append(t.sites, s)
		} else {
			t.omitted++
		}
	}
}

func (t *thread) stack(tr trace, state string) Stack {
	s := Stack{Goroutine: t.id, State: state, Omitted: tr.omitted}
	for _, site := range tr.sites {
		s.Frames = append(s.Frames, t.machine.frame(site))
	}
	for a := tr.rest; a != nil; a = a.caller {
		s.Omitted += a.lost
		for range a.own {
			s.Omitted++
		}
	}
	if t.origin.function != nil {
		s.CreatedBy = t.machine.frame(t.origin)
	}
	return s
}

// currentTrace is for a deferred call, which runs on top of the calls that have panicked.
func (t *thread) currentTrace() (calls trace) {
	for calls.rest = t.top; calls.rest != nil && len(calls.sites) < maxFrames; calls.rest = calls.rest.caller {
		if p := calls.rest.panic; p != nil {
			return trace{append(calls.sites, p.trace.sites...), p.trace.omitted, p.trace.rest}
		}
		calls.add(calls.rest)
	}
	return calls
}
