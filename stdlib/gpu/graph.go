package gpu

import "github.com/gpurepl/gpurepl/internal/gpurt"

// A Graph is recorded work that can be queued again and again, for much less than its launches cost one by one.
// It keeps its arrays from the garbage collector, which in turn frees the graph, unless Free does.
type Graph gpurt.Graph

func (g *Graph) core() *gpurt.Graph { return (*gpurt.Graph)(g) }

// Capture records what f's goroutine would queue, and runs none of it: launches, fills, copies between arrays,
// graphs, and the calls of package algo that do not wait. Each launch keeps the values that its arguments and outer
// variables had at that call. An array made inside f is made once, and each replay zeroes or computes it afresh.
//
// A call that needs the host's memory or the device's answer panics, as does a stream or an event.
func Capture(f func()) *Graph { return process.capture(f) }

func (b bound) capture(f func()) *Graph { return (*Graph)(b.rt.Capture(f)) }

// Launch queues all the work of g, in order. It panics if one of g's arrays has been freed since the capture.
func (g *Graph) Launch() { g.core().Launch() }

// Free lets go of all that g holds. Replays that are already queued are not affected.
func (g *Graph) Free() { g.core().Free() }

// String gives the number of launches, fills and copies in g, and its device.
func (g *Graph) String() string { return g.core().String() }
