package judge

import (
	"fmt"
	"go/types"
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
	wrong   *comparison // if that is the problem
	budgets []budget
	time    time.Duration
}

// Data is a named array of a case, with one or more dimensions in row-major order.
type Data struct {
	owner         *Case
	name          string
	dims          []int
	elem          types.Type
	before, after reflect.Value // slices
	device        *gpurt.Array
	onHost        bool // given to Call as a slice
	output        bool // made by Output
	expected      bool // given to Expect
}

// Floats returns a []float32 of random numbers that are easy to read and add up exactly: quarters
// from -24.75 to 24.75, or in format 1 whole numbers from 1 to 99.
func (c *Case) Floats(name string, dims ...int) *Data {
	if !c.worker.job.Strict {
		return generate(c, name, dims, func() float32 { return float32(c.Random(1, 99)) })
	}
	return generate(c, name, dims, func() float32 { return float32(c.Random(-99, 99)) / 4 })
}

// Ints returns a []int32 of random numbers from lo to hi, both included.
func (c *Case) Ints(name string, lo, hi int, dims ...int) *Data {
	return generate(c, name, dims, func() int32 { return int32(c.Random(lo, hi)) })
}

// Random returns a number from lo to hi, both included, that follows from the seed.
func (c *Case) Random(lo, hi int) int {
	if hi < lo || hi-lo+1 <= 0 {
		c.misuse("there is no random number from %d to %d", lo, hi)
	}
	return lo + c.random.IntN(hi-lo+1)
}

// Input returns a copy of values, a slice of anything that a gpu.Array can hold.
// Without dims it has one dimension.
func (c *Case) Input(name string, values any, dims ...int) *Data {
	slice := reflect.ValueOf(values)
	if slice.Kind() != reflect.Slice {
		c.misuse("Input: %s must be a slice, not %T", name, values)
	}
	if len(dims) == 0 {
		dims = []int{slice.Len()}
	}
	if c.volume(name, dims) != slice.Len() {
		c.misuse("Input: %s has %d elements, which is not %v", name, slice.Len(), dims)
	}
	return c.adopt(name, dims, cloned(slice))
}

// Output returns a []float32 of NaN. If it is given to Expect, a kernel must have written all of it.
func (c *Case) Output(name string, dims ...int) *Data {
	d := generate(c, name, dims, func() float32 { return float32(math.NaN()) })
	d.output = true
	return d
}

// OutputOf is Output for elements of any type, each of which starts as the given one: int32(-1).
func (c *Case) OutputOf(name string, element any, dims ...int) *Data {
	if element == nil {
		c.misuse("OutputOf: %s needs an element, not nil", name)
	}
	elem, _ := c.worker.session.Machine.Unbox(element)
	t, err := c.worker.session.Machine.Type(types.NewSlice(elem))
	if err != nil {
		c.end(broken(err))
	}
	n := c.volume(name, dims)
	values, first := reflect.MakeSlice(t, n, n), reflect.ValueOf(element)
	for i := range n {
		values.Index(i).Set(first)
	}
	d := c.adopt(name, dims, values)
	d.output = true
	return d
}

// At returns element i, counted through all dimensions, as it was before the submission ran.
// When an element is wrong, the student is shown the calls of At that led to its expected value.
func (d *Data) At(i int) float64 {
	if list := d.owner.consulted; list != nil {
		*list = append(*list, d.element(i)+" = "+spell(d.before.Index(i)))
	}
	return d.number(d.before, i)
}

// Values returns a slice of the elements as they are now: d.Values().([]int32). After a launch it is
// for answers that may be right in several ways, which the check then judges with Fail.
func (d *Data) Values() any { return cloned(d.after).Interface() }

// Launch is gpu.Launch for a kernel of the submission, where a *Data stands for its array on the device. It waits.
func (c *Case) Launch(kernel any, config gpu.Config, args ...any) {
	launch := scriptsymbols.GPUFunctions(c.worker.session.GPU)["Launch"].(func(any, gpu.Config, ...any))
	var values []any
	for _, arg := range args {
		values = append(values, c.argument(arg))
	}
	c.perform(func() { launch(kernel, config, values...) })
}

// Call calls a host function of the submission, and waits for its launches.
// A *Data stands for a *gpu.Array or for a host slice, whichever the function takes.
func (c *Case) Call(function any, args ...any) {
	f := reflect.ValueOf(function)
	if f.Kind() != reflect.Func {
		c.misuse("Call needs a function, not %T", function)
	}
	values := c.hostArguments(f.Type(), args)
	c.perform(func() { f.Call(values) })
}

// Expect fails the case unless each element i of d now holds want(i).
// An input that is not given to Expect must stay as it was.
func (c *Case) Expect(d *Data, want func(i int) float64) {
	c.compare(comparison{
		data: d, length: d.after.Len(),
		right:  func(i int) bool { return near(d.number(d.after, i), want(i), c.tolerance) },
		want:   func(i int) string { return spellNumber(want(i)) },
		inputs: func(i int) string { return c.inputs(want, i) },
	})
}

// ExpectValues is Expect for elements of any type. Integers must be exact. If want, a slice of
// that type, is shorter than d, the rest of d must stay as it was.
func (c *Case) ExpectValues(d *Data, want any) {
	slice := reflect.ValueOf(want)
	if slice.Kind() != reflect.Slice || slice.Type().Elem() != d.after.Type().Elem() || slice.Len() > d.after.Len() {
		c.misuse("ExpectValues: %s needs a %T of at most %d elements", d.name, d.after.Interface(), d.after.Len())
	}
	whole := cloned(d.before)
	reflect.Copy(whole, slice)
	c.compare(comparison{
		data: d, length: slice.Len(),
		right:  func(i int) bool { return alike(d.after.Index(i), whole.Index(i), c.tolerance) },
		want:   func(i int) string { return spell(whole.Index(i)) },
		inputs: func(int) string { return "" },
	})
}

// Tolerance sets how far an element may be from want, as a share of max(1, |want|). It starts at 1e-6.
func (c *Case) Tolerance(share float64) { c.tolerance = share }

// AtMost sets a budget for the sum over all launches so far. The advice is shown if it is missed.
func (c *Case) AtMost(m Measure, limit int, advice string) {
	used := c.watch.total(m)
	c.budget(m, limit, used <= limit, fmt.Sprintf("%s: %d (at most %d)", m.name(), used, limit), c.watch.blame(m), advice)
}

// AtLeast is AtMost for a lower bound, such as the reads without which the work was not done on the device.
func (c *Case) AtLeast(m Measure, limit int, advice string) {
	used, blame := c.watch.total(m), ""
	if m == Coalescing || m == Occupancy {
		blame = c.watch.blame(m)
	}
	c.budget(m, limit, used >= limit, fmt.Sprintf("%s: %d (at least %d)", m.name(), used, limit), blame, advice)
}

// EachAtMost sets a budget for the busiest thread, which is what stops a serial solution.
// It takes the measures that are counted for each thread.
func (c *Case) EachAtMost(m Measure, limit int, advice string) {
	if m > Shuffles {
		c.misuse("EachAtMost: %s are not counted for each thread", m.name())
	}
	used := c.watch.busiest(m)
	line := fmt.Sprintf("%s by one thread: %d (at most %d)", m.name(), used, limit)
	c.budget(m, limit, used <= limit, line, c.watch.blame(m), advice)
	c.budgets[len(c.budgets)-1].each = true
}

// Must fails the case with err, unless that is nil.
func (c *Case) Must(err error) {
	if err != nil {
		c.end(&Problem{Fault, err.Error()})
	}
}

// Fail ends the case as a wrong answer, and tells the student why.
func (c *Case) Fail(why string) { c.end(&Problem{WrongAnswer, why}) }
