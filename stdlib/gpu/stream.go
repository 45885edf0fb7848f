package gpu

import (
	"time"

	"github.com/gpurepl/gpurepl/internal/gpurt"
)

// A Stream is a queue of work that runs in order, and may overlap the work of other streams.
type Stream gpurt.Stream

func (s *Stream) core() *gpurt.Stream { return (*gpurt.Stream)(s) }

// NewStream makes a stream on the current device. The garbage collector frees it.
func NewStream() *Stream { return process.newStream() }

func (b bound) newStream() *Stream { return (*Stream)(b.rt.NewStream()) }

// Device returns the device that s belongs to.
func (s *Stream) Device() *Device { return (*Device)(s.core().Device()) }

// String names the stream's device.
func (s *Stream) String() string { return "gpu.Stream(" + s.Device().String() + ")" }

// Do runs f. What f's goroutine queues without naming a stream goes to s: launches, For, fills, copies between
// arrays, graphs and package algo. Meanwhile s's device is that goroutine's current one.
// Goroutines that f starts inherit nothing of this.
func (s *Stream) Do(f func()) { s.core().Do(f) }

// Handle returns the stream as a CUstream, for another library or, converted to cu.Stream, for package cu.
// It is valid while s is reachable. At the prompt it needs --worker=off.
func (s *Stream) Handle() uintptr { return s.core().Handle() }

// Sync waits for the work queued on s.
func (s *Stream) Sync() { s.core().Sync() }

// Done reports, without waiting, whether all work queued on s has ended.
func (s *Stream) Done() bool { return s.core().Done() }

// Record returns an event that happens when the work queued on s so far has ended.
func (s *Stream) Record() *Event { return (*Event)(s.core().Record()) }

// Wait holds back the later work of s until e has happened. The host does not wait.
func (s *Stream) Wait(e *Event) { s.core().Wait(e.core()) }

// An Event is a point in the work of a stream.
type Event gpurt.Event

func (e *Event) core() *gpurt.Event { return (*gpurt.Event)(e) }

// String names the type, so that the prompt does not print the event's inner state.
func (e *Event) String() string { return "gpu.Event" }

// Sync waits until e has happened.
func (e *Event) Sync() { e.core().Sync() }

// Done reports, without waiting, whether e has happened.
func (e *Event) Done() bool { return e.core().Done() }

// Sub waits for both events and returns the device time from start to e.
func (e *Event) Sub(start *Event) time.Duration { return e.core().Sub(start.core()) }
