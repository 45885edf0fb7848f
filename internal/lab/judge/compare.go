package judge

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A comparison holds an array against what a check expects of it.
type comparison struct {
	data         *Data
	length       int // of the part that a kernel must have written, if it is an output
	right        func(i int) bool
	want, inputs func(i int) string

	wrong  []int
	wanted []string // for a picture, which is drawn when want can no longer be called
}

func (c *Case) compare(with comparison) {
	d := with.data
	d.expected = true
	for i := range d.after.Len() {
		if !with.right(i) {
			with.wrong = append(with.wrong, i)
		}
	}
	if len(with.wrong) > 0 {
		for i := 0; c.watch.trace != nil && i < d.after.Len(); i++ {
			with.wanted = append(with.wanted, with.want(i))
		}
		c.wrong = &with
		count := fmt.Sprintf("\n%d of %d elements are wrong", len(with.wrong), d.after.Len())
		c.Fail(c.explain(with, with.wrong[0]) + count + c.watch.emptyShuffle())
	}
	if !d.output || d.onHost || c.worker.job.Strict && !c.hostSawData() {
		return
	}
	for i := range with.length {
		if c.watch.writer(d, i) == nil {
			c.Fail(d.element(i) + " is right, but no kernel of yours wrote it: the work must be done on the device")
		}
	}
}

// hostSawData reports whether what a fill or a copy stored could have been worked out by host code.
func (c *Case) hostSawData() bool {
	return c.watch.total(BytesToHost) > 0 || slices.ContainsFunc(c.data, func(d *Data) bool { return d.onHost })
}

func (d *Data) unchanged(i int) bool { return alike(d.after.Index(i), d.before.Index(i), 0) }

// explain describes a wrong element.
func (c *Case) explain(with comparison, i int) string {
	d := with.data
	writer := c.watch.writer(d, i)
	got := "is " + spell(d.after.Index(i))
	if x, _ := number(d.after.Index(i)); writer == nil && (math.IsNaN(x) || d.output) && d.unchanged(i) {
		got = "was never written"
	}
	text := fmt.Sprintf("%s %s, but should be %s", d.element(i), got, with.want(i))
	if i >= with.length {
		text = fmt.Sprintf("%s %s, but only the first %d elements should be written", d.element(i), got, with.length)
	}
	if inputs := with.inputs(i); inputs != "" {
		text += "\ninputs: " + inputs
	}
	if d.onHost {
		return text
	}
	return text + "\n" + cmp.Or(writer.String(), "no thread wrote it")
}

// keepInputs fails the case if an array that it expects nothing of has changed.
func (c *Case) keepInputs() {
	for _, d := range c.data {
		for i := 0; !d.output && !d.expected && i < d.after.Len(); i++ {
			if !d.unchanged(i) {
				c.Fail(fmt.Sprintf("%s is an input, but was changed from %s to %s\n%v",
					d.element(i), spell(d.before.Index(i)), spell(d.after.Index(i)), c.watch.writer(d, i)))
			}
		}
	}
}
