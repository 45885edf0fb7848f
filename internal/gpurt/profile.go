package gpurt

import (
	"html"
	"slices"
	"strings"
	"sync"

	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// A Profile is what the simulator counted: for each launch site of each kernel, and across streams.
type Profile struct {
	Kernels  []*report.Profile
	Timeline *report.Timeline // nil if the simulator was not used
}

func (p *Profile) String() string {
	var parts []string
	for _, k := range p.Kernels {
		parts = append(parts, k.String())
	}
	if p.hasStreams() {
		parts = append(parts, p.Timeline.String())
	}
	return strings.Join(parts, "\n")
}

// HTML returns what String does, for a notebook.
func (p *Profile) HTML() (text string) {
	for _, k := range p.Kernels {
		text += k.HTML()
	}
	if p.hasStreams() {
		text += "<pre>" + html.EscapeString(p.Timeline.String()) + "</pre>"
	}
	return text
}

func (p *Profile) hasStreams() bool {
	return p.Timeline != nil && slices.ContainsFunc(p.Timeline.Work, func(w report.Work) bool { return w.Stream != 0 })
}

// A profiler sums the profiles of launches.
type profiler struct {
	stop func()
	mu   sync.Mutex
	Profile
}

func (rt *Runtime) startProfile() *profiler {
	p := new(profiler)
	p.stop = rt.Observe(Observer{
		Prepare: func(call *report.Call) { call.Profile = true },
		Done: func(_ report.Call, result report.Result, _ error) {
			if result.Profile != nil {
				p.add(result.Profile)
			}
		},
	})
	return p
}

func (p *profiler) add(launch *report.Profile) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.Kernels,
		func(k *report.Profile) bool { return k.Kernel == launch.Kernel && k.Pos == launch.Pos })
	if i < 0 {
		i = len(p.Kernels)
		p.Kernels = append(p.Kernels, &report.Profile{Kernel: launch.Kernel, Pos: launch.Pos, Grid: launch.Grid, Block: launch.Block})
	}
	p.Kernels[i].Merge(launch)
}

// Repeats returns how many launches on the simulator have come from a graph that had run before.
func (rt *Runtime) Repeats() int { return int(rt.repeats.Load()) }

const notSimulated = "profiles are counted by the simulator: run with --device sim, or use Nsight Compute on a GPU"

// Profile runs f, waits, and returns what its launches did.
func (rt *Runtime) Profile(f func()) *Profile {
	const op = "Profile"
	c := rt.open(op)
	switch {
	case f == nil:
		rt.failf(op, "the function is nil")
	case !c.dev.Simulated():
		rt.failf(op, notSimulated)
	}
	p := rt.startProfile()
	defer p.stop()
	c.dev.kind.recordTimeline()
	f()
	if failure := rt.settle(); failure != nil {
		panic(failure)
	}
	c.surface(op, nil)
	p.Timeline = c.dev.kind.timeline()
	return &p.Profile
}

// printProfile ends the profile of Options.Profile.
func (rt *Runtime) printProfile() {
	p := rt.profile
	p.stop()
	rt.life.Lock()
	defer rt.life.Unlock()
	if i := slices.IndexFunc(rt.devices, (*Device).Simulated); i >= 0 {
		p.Timeline = rt.devices[i].kind.timeline()
	} else if len(rt.devices) > 0 {
		rt.say("gpu: " + notSimulated)
	}
	if text := p.String(); text != "" {
		rt.say("%s", strings.TrimSuffix(text, "\n"))
	}
}
