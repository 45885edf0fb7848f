package sim

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/gpurepl/gpurepl/internal/sim/race"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// order is what orders calls: streams, events and the host's waits. Its clocks
// count, for each stream, the calls on it that are known to have ended.
type order struct {
	sync.Mutex
	host     *race.Clock
	streams  uint64
	numbered int // streams other than default ones

	timeline *report.Timeline // nil unless recording
	timed    []*Op            // its work
}

// A Stream orders the calls issued to it. It runs nothing.
type Stream struct {
	order  *order
	key    uint64
	number int     // as reports give it
	parent *Stream // the default stream with which a blocking stream is ordered
	clock  *race.Clock
	// blocking is, for a default stream, the work issued to its blocking streams.
	blocking *race.Clock
}

// An Event stands for the work before a point in a stream. The zero Event stands for none.
type Event struct{ clock *race.Clock }

// An Op is the place of one launch or copy in the order of calls.
type Op struct {
	call   report.Call
	stream *Stream
	serial uint64
	clock  *race.Clock // what ends before it starts, and itself
	host   *race.Clock // what the host had waited for, and so precedes all later calls too
}

func (op *Op) within(c *race.Clock) bool { return c.At(op.stream.key) >= op.serial }

// NewStream returns a stream that is ordered with the default stream parent, or,
// if parent is nil, a new default stream.
func (m *Machine) NewStream(parent *Stream) *Stream { return m.order.newStream(parent, parent != nil) }

// NewFreeStream returns a stream that is ordered with no default stream.
func (m *Machine) NewFreeStream() *Stream { return m.order.newStream(nil, true) }

func (o *order) newStream(parent *Stream, numbered bool) *Stream {
	o.Lock()
	defer o.Unlock()
	o.streams++
	s := &Stream{order: o, key: o.streams, parent: parent}
	if numbered {
		o.numbered++
		s.number = o.numbered
	}
	return s
}

// advance orders what comes next on s after extra and after all that CUDA puts before it.
func (s *Stream) advance(extra *race.Clock) {
	s.clock = race.Join(race.Join(s.clock, s.blocking), race.Join(extra, s.order.host))
	if s.parent != nil {
		s.clock = race.Join(s.clock, s.parent.clock)
		s.parent.blocking = race.Join(s.parent.blocking, s.clock)
	}
}

// Issue gives a call its place. The calls of a machine must then be run in the order of issue.
func (s *Stream) Issue(call report.Call) *Op {
	s.order.Lock()
	defer s.order.Unlock()
	serial := s.clock.At(s.key) + 1
	s.advance(s.clock.With(s.key, serial))
	return &Op{call: call, stream: s, serial: serial, clock: s.clock, host: s.order.host}
}

// Record returns an event for the work issued so far.
func (s *Stream) Record() Event {
	s.order.Lock()
	defer s.order.Unlock()
	s.advance(nil)
	return Event{s.clock}
}

// Wait orders the stream's later work after e.
func (s *Stream) Wait(e Event) {
	s.order.Lock()
	defer s.order.Unlock()
	s.advance(e.clock)
}

// Synchronized notes that the host has waited for e, which orders it before all later calls.
func (m *Machine) Synchronized(e Event) {
	m.order.Lock()
	defer m.order.Unlock()
	m.order.host = race.Join(m.order.host, e.clock)
}

// RecordTimeline starts to collect the calls that run.
func (m *Machine) RecordTimeline() {
	m.order.Lock()
	defer m.order.Unlock()
	m.order.timeline = cmp.Or(m.order.timeline, new(report.Timeline))
}

// Timeline returns the calls collected since it was last called, or nil if none are being collected.
func (m *Machine) Timeline() *report.Timeline {
	o := &m.order
	o.Lock()
	defer o.Unlock()
	t := o.timeline
	if t != nil {
		o.timeline, o.timed = new(report.Timeline), nil
	}
	return t
}

// began adds op to the timeline, under name unless its call has one.
func (o *order) began(op *Op, name string, kernel bool) {
	o.Lock()
	defer o.Unlock()
	t := o.timeline
	if t == nil || op == nil {
		return
	}
	if len(t.Work) == report.MaxWork {
		t.Dropped++
		return
	}
	work := report.Work{Name: cmp.Or(op.call.Name, name), Pos: op.call.Pos, Kernel: kernel, Stream: op.stream.number}
	for i, earlier := range o.timed {
		hasResult := t.Work[i].Kernel || t.Work[i].ToHost > 0
		if hasResult && earlier.within(op.host) && !earlier.within(o.timed[len(o.timed)-1].host) {
			work.Waited = true
		}
		if !earlier.within(op.clock) {
			work.Overlaps = append(work.Overlaps, i)
			t.Work[i].Overlaps = append(t.Work[i].Overlaps, len(t.Work))
		}
	}
	t.Work, o.timed = append(t.Work, work), append(o.timed, op)
}

// crossed notes the bytes that op, which began last, moves between the host and the device.
func (o *order) crossed(op *Op, toDevice, toHost int) {
	o.Lock()
	defer o.Unlock()
	if last := len(o.timed) - 1; last >= 0 && o.timed[last] == op {
		o.timeline.Work[last].ToDevice, o.timeline.Work[last].ToHost = toDevice, toHost
	}
}

// A use is what one call did to one region.
type use struct {
	op        *Op
	name      string
	module    *Module // of a launch
	footprint *race.Footprint
}

// maxHistory is how many uses of a region are kept while the host waits for none of them.
const maxHistory = 1024

// recordUse adds u to the region's history, and returns its races with earlier calls.
func (r *region) recordUse(u use) (races []report.Report) {
	r.history = slices.DeleteFunc(r.history, func(earlier use) bool {
		if earlier.op.within(u.op.clock) {
			return earlier.op.within(u.op.host) || earlier.footprint.Equal(u.footprint)
		}
		if offset, a, b, found := earlier.footprint.Conflict(u.footprint); found {
			races = append(races, r.raceOfCalls(offset, earlier, u, a, b))
		}
		return false
	})
	r.history = append(r.history[max(0, len(r.history)+1-maxHistory):], u)
	return distinct(races)
}

func (r *region) raceOfCalls(offset uint64, earlier, later use, a, b race.Access) report.Report {
	names := func(u use) element {
		return (&naming{call: &u.op.call}).element(r, int64(offset))
	}
	known := (&naming{call: &report.Call{Arrays: slices.Concat(later.op.call.Known, earlier.op.call.Known)}}).element(r, int64(offset))
	party := func(u use, access race.Access) report.Party {
		text := names(u).text
		if known.named && known.text != text {
			text = fmt.Sprintf("%s (its %s)", known.text, text)
		}
		p := report.Party{Call: u.op.call.Pos}
		p.Text = fmt.Sprintf("%s, on %s, %s %s", u.name, report.StreamName(u.op.stream.number), verb(access.Kind), text)
		if access.Site != race.NoSite {
			if p.Place = u.module.sites[access.Site].place; p.Call != "" {
				p.Text += " at " + p.Place.String()
			}
		}
		return p
	}
	variable := names(later)
	if other := names(earlier); !variable.named || other.named && later.module == nil { // a kernel has the better names
		variable = other
	}
	if known.named {
		variable = known
	}
	return report.Report{
		Kind:     report.DataRace,
		Variable: variable.text,
		Summary:  fmt.Sprintf("two calls use %s in global memory, and nothing orders them", variable.text),
		Parties:  []report.Party{party(earlier, a), party(later, b)},
		Hint: "work on different streams may run in either order, or at once. Make the second stream wait for " +
			"an event recorded on the first. A wait by the host orders them too, but holds up all that follows.",
	}
}
