package gpurt

import (
	"slices"
	"sync"

	"github.com/gpurepl/gpurepl/internal/gpurt/gpu"
	"github.com/gpurepl/gpurepl/internal/sim/report"
)

// A listener takes the checkers' reports on the launches of one test, or of one call of Reports.
type listener struct {
	mu      sync.Mutex
	reports []*report.Report
	closed  bool
}

// hear reports whether the listener, which may be nil, has taken r.
func (l *listener) hear(r *report.Report) bool {
	if l == nil {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.closed &&
		!slices.ContainsFunc(l.reports, func(earlier *report.Report) bool { return earlier.Key() == r.Key() }) {
		l.reports = append(l.reports, r)
	}
	return !l.closed
}

func (l *listener) close() (texts []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	for _, r := range l.reports {
		texts = append(texts, r.Error())
	}
	return texts
}

// addReports takes in what the checkers have found in work that was queued under a Try, or under none.
func (o *outbox) addReports(inside *try, result *report.Result) {
	for i := range result.Reports {
		o.addReportIn(inside, &result.Reports[i])
	}
}

func (o *outbox) addReport(r *report.Report) { o.addReportIn(nil, r) }

// addReportIn queues a finding of the checkers, unless one like it has been printed.
func (o *outbox) addReportIn(inside *try, r *report.Report) {
	for t := inside; t != nil; t = t.outer {
		if t.listener.hear(r) {
			return
		}
	}
	if o.strict {
		o.addFault(inside, gpu.Fault(r))
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if key := r.Key(); !o.reported[key] {
		if o.reported == nil {
			o.reported = map[string]bool{}
		}
		o.reported[key] = true
		o.messages = append(o.messages, func(rt *Runtime) { rt.say("%v", r) })
	}
}

// Listen takes the checkers' reports on what this goroutine, and those that it starts, queue from now on.
// The same goroutine must call end, which waits for the device and also returns the faults that have not surfaced.
func (rt *Runtime) Listen() (end func() (reports []string, faults error)) {
	t, leave := rt.tries.enter()
	t.listener = new(listener)
	return func() ([]string, error) {
		defer leave()
		failure := rt.settle()
		return t.listener.close(), gpu.Join(append(rt.outbox.takeFaults(t), failure))
	}
}

// Reports runs f, waits, and returns what the checkers have found in it.
func (rt *Runtime) Reports(f func()) (reports []string) {
	if f == nil {
		rt.failf("Reports", "the function is nil")
	}
	end, returned := rt.Listen(), false
	defer func() {
		var faults error
		if reports, faults = end(); faults != nil && returned {
			panic(faults)
		}
	}()
	f()
	returned = true
	return nil
}

// Reported reports whether the simulator's checkers have found anything.
func (rt *Runtime) Reported() bool {
	rt.outbox.mu.Lock()
	defer rt.outbox.mu.Unlock()
	return len(rt.outbox.reported) > 0
}

// ForgetReports lets the checkers print again what they have printed before.
func (rt *Runtime) ForgetReports() {
	rt.outbox.mu.Lock()
	defer rt.outbox.mu.Unlock()
	rt.outbox.reported = nil
}
