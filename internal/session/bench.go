package session

import (
	"cmp"
	"context"
	"reflect"
	"time"

	"github.com/gpurepl/gpurepl/internal/session/entry"
)

// Timings are what Bench has measured. Events that time launches cost the host some time, so each
// run is timed in only one of the two ways.
type Timings struct {
	Host     []time.Duration // from the start of a run until the device is idle
	Device   []time.Duration // of the kernels of a run; empty if there are none
	Launches int             // in the last run
}

// Bench measures for about benchTime, and takes from fewestRuns to mostRuns of each kind.
const (
	benchTime  = time.Second
	warmUpTime = benchTime / 10
	fewestRuns = 5
	mostRuns   = 1000
)

// Bench runs statements again and again, as the body of a loop, and times them.
func (s *Session) Bench(ctx context.Context, e Entry) (Timings, Result, error) {
	e.File = s.name(e)
	step, err := s.Scope.CheckRepeated(e.File, e.Text)
	if err != nil {
		return Timings{}, Result{}, err
	}
	record := &Record{File: e.File, Text: e.Text, Repeated: true}
	finished := make(chan *benchmark, 1) // a run that is stopped inside compiled code may outlive this call
	err = s.perform(ctx, func() error {
		f, err := s.Machine.FuncValue(step.Calls[0])
		if err != nil {
			return err
		}
		return s.Machine.Do(ctx, func() {
			b := &benchmark{Session: s, ctx: ctx, body: f}
			b.measure()
			finished <- b
		})
	})
	var timings Timings
	if err == nil {
		b := <-finished
		if timings, err = b.Timings, cmp.Or(b.fault, context.Cause(ctx)); err == nil {
			record.Done, record.Runs = 1, b.runs
		}
	}
	step.Runs = record.Runs
	return timings, Result{Record: record}, cmp.Or(s.settle([]*entry.Step{step}, record), err)
}

type benchmark struct {
	*Session
	Timings
	ctx   context.Context
	body  reflect.Value
	runs  int
	fault error
}

func (b *benchmark) measure() {
	b.timeDevice() // which compiles
	for start := time.Now(); b.goesOn() && b.runs < mostRuns/10 && time.Since(start) < warmUpTime; {
		b.run()
	}
	b.Device = nil
	for start := time.Now(); b.goesOn() && len(b.Host) < mostRuns; {
		if len(b.Host) >= fewestRuns && time.Since(start) > benchTime {
			return
		}
		if b.Host = append(b.Host, b.run()); b.Launches > 0 && b.goesOn() {
			b.timeDevice()
		}
	}
}

func (b *benchmark) goesOn() bool { return b.fault == nil && b.ctx.Err() == nil }

func (b *benchmark) run() time.Duration {
	b.runs++
	start := time.Now()
	b.body.Call(nil)
	if fault := b.GPU.Finish(); fault != nil {
		b.fault = &Fault{fault}
	}
	return time.Since(start)
}

func (b *benchmark) timeDevice() {
	var total time.Duration
	b.Launches = 0
	for _, k := range b.GPU.TimeLaunches(func() { b.run() }) {
		total, b.Launches = total+k.Time, b.Launches+k.Launches
	}
	b.Device = append(b.Device, total)
}
