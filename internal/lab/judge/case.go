package judge

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	scriptsymbols "github.com/gpurepl/gpurepl/internal/script/symbols"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// A Case makes inputs, runs the submission on them and says what is expected.
// A fault, a race, an uninitialized read or a wrong element ends it at once.
type Case struct {
	worker    *worker
	random    *rand.Rand
	tolerance float64
	data      []*Data
	watch     watch
	consulted *[]string // if not nil, gets the elements that At reads

	problem *Problem
	budgets []string
	missed  []string
	time    time.Duration
}

// Data is a named array of a case, of float32 or int32, with one or more dimensions in row-major order.
type Data struct {
	owner         *Case
	name          string
	dims          []int
	before, after reflect.Value // slices
	device        *gpurt.Array
	output        bool // made by Output
	expected      bool // given to Expect
}

// Floats returns a []float32 of random whole numbers from 1 to 99, which are easy to read and add up exactly.
func (c *Case) Floats(name string, dims ...int) *Data {
	return newData(c, name, dims, func() float32 { return float32(1 + c.random.IntN(99)) })
}

// Ints returns a []int32 of random numbers from lo to hi, both included.
func (c *Case) Ints(name string, lo, hi int, dims ...int) *Data {
	return newData(c, name, dims, func() int32 { return int32(lo + c.random.IntN(hi-lo+1)) })
}

// Output returns a []float32 of NaN. If it is given to Expect, a kernel must have written all of it.
func (c *Case) Output(name string, dims ...int) *Data {
	d := newData(c, name, dims, func() float32 { return float32(math.NaN()) })
	d.output = true
	return d
}

// At returns element i, counted through all dimensions, as it was before the submission ran.
// When an element is wrong, the student is shown the calls of At that led to its expected value.
func (d *Data) At(i int) float64 {
	value := element(d.before, i)
	if list := d.owner.consulted; list != nil {
		*list = append(*list, d.element(i)+" = "+number(value))
	}
	return value
}

// Launch is gpu.Launch for a kernel of the submission, where a *Data stands for its array on the device. It waits.
func (c *Case) Launch(kernel any, config gpu.Config, args ...any) {
	launch := scriptsymbols.GPUFunctions(c.worker.session.GPU)["Launch"].(func(any, gpu.Config, ...any))
	args = c.arguments(args)
	c.perform(func() { launch(kernel, config, args...) })
}

// Call calls a host function of the submission, where a *Data stands for a *gpu.Array, and waits for its launches.
func (c *Case) Call(function any, args ...any) {
	var values []reflect.Value
	for _, arg := range c.arguments(args) {
		values = append(values, reflect.ValueOf(arg))
	}
	c.perform(func() { reflect.ValueOf(function).Call(values) })
}

// Expect fails the case unless each element i of d now holds want(i).
// An input that is not given to Expect must stay as it was.
func (c *Case) Expect(d *Data, want func(i int) float64) {
	d.expected = true
	c.compare(d, want)
}

// Tolerance sets how far an element may be from want, as a share of max(1, |want|). It starts at 1e-6.
func (c *Case) Tolerance(share float64) { c.tolerance = share }

// AtMost sets a budget for the sum over all launches so far. The advice is shown if it is missed.
func (c *Case) AtMost(m Measure, limit int, advice string) {
	used := c.watch.total(m)
	c.budget(used <= limit, fmt.Sprintf("%s: %d (at most %d)", m.name(), used, limit), c.watch.blame(m), advice)
}

// AtLeast is AtMost for a lower bound, such as the reads without which the work was not done on the device.
func (c *Case) AtLeast(m Measure, limit int, advice string) {
	used := c.watch.total(m)
	c.budget(used >= limit, fmt.Sprintf("%s: %d (at least %d)", m.name(), used, limit), "", advice)
}

// EachAtMost sets a budget for the busiest thread, which is what stops a serial solution.
// It takes the measures that are counted for each thread.
func (c *Case) EachAtMost(m Measure, limit int, advice string) {
	if m > Shuffles {
		c.end(broken(fmt.Errorf("EachAtMost: %s are not counted for each thread", m.name())))
	}
	used := c.watch.busiest(m)
	c.budget(used <= limit, fmt.Sprintf("%s by one thread: %d (at most %d)", m.name(), used, limit), c.watch.blame(m), advice)
}

// Must fails the case with err, unless that is nil.
func (c *Case) Must(err error) {
	if err != nil {
		c.end(&Problem{Fault, err.Error()})
	}
}
