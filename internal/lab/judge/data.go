package judge

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/stdlib"
)

// misuse ends the run for a mistake in the lab's checks.
func (c *Case) misuse(format string, args ...any) { c.end(broken(fmt.Errorf(format, args...))) }

func (c *Case) volume(name string, dims []int) int {
	n := 1
	for _, dim := range dims {
		if n *= dim; dim < 0 {
			c.misuse("%s cannot have the dimensions %v", name, dims)
		}
	}
	return n
}

func generate[T any](c *Case, name string, dims []int, next func() T) *Data {
	values := make([]T, c.volume(name, dims))
	for i := range values {
		values[i] = next()
	}
	return c.adopt(name, dims, reflect.ValueOf(values))
}

// adopt makes Data of a slice that nothing else holds.
func (c *Case) adopt(name string, dims []int, values reflect.Value) *Data {
	t, _ := c.worker.session.Machine.Unbox(values.Interface())
	elem := t.Underlying().(*types.Slice).Elem()
	if err := value.CheckElement(elem); err != nil {
		c.misuse("%s: %w", name, err)
	}
	d := &Data{owner: c, name: name, dims: slices.Clone(dims), elem: elem, before: values, after: cloned(values)}
	c.data = append(c.data, d)
	return d
}

func cloned(slice reflect.Value) reflect.Value {
	clone := reflect.MakeSlice(slice.Type(), slice.Len(), slice.Len())
	reflect.Copy(clone, slice)
	return clone
}

// number returns element i of one of d's slices.
func (d *Data) number(slice reflect.Value, i int) float64 {
	x, ok := number(slice.Index(i))
	if !ok {
		d.owner.misuse("an element of %s is a %s, not one number: use Values and ExpectValues",
			d.name, value.Name(d.elem))
	}
	return x
}

// element names element i. Kernels see flat slices, so that index comes first.
func (d *Data) element(i int) string {
	if len(d.dims) == 2 {
		return fmt.Sprintf("%s[%d] (row %d, column %d)", d.name, i, i/d.dims[1], i%d.dims[1])
	}
	if len(d.dims) > 2 {
		index := make([]int, len(d.dims))
		for axis, rest := len(index)-1, i; axis >= 0; axis-- {
			index[axis], rest = rest%d.dims[axis], rest/d.dims[axis]
		}
		return fmt.Sprintf("%s[%d] (at %v)", d.name, i, index)
	}
	return fmt.Sprintf("%s[%d]", d.name, i)
}

// arrays describes those of the case that are on the device.
func (c *Case) arrays() (list []report.Array) {
	for _, d := range c.data {
		if d.device != nil {
			list = append(list, d.array())
		}
	}
	return list
}

func (d *Data) array() report.Array {
	return report.Array{Name: d.name, Addr: d.device.Addr(), Len: d.before.Len(), ElemSize: value.Size(d.elem)}
}

// argument returns a *gpu.Array with the elements if arg is a *Data, and otherwise arg.
func (c *Case) argument(arg any) any {
	d, ok := arg.(*Data)
	if !ok {
		return arg
	}
	t, err := c.worker.arrayType(d.elem)
	if err != nil {
		c.end(broken(err))
	}
	if d.device == nil {
		d.device = c.worker.session.GPU.ToDevice(d.after.Interface())
	}
	array := reflect.New(t.Elem()) // a struct of one *gpurt.Array, whatever its elements
	*(**gpurt.Array)(array.UnsafePointer()) = d.device
	return array.Convert(t).Interface()
}

// hostArguments is argument for a call of a host function, whose slices stay on the host.
func (c *Case) hostArguments(function reflect.Type, args []any) (values []reflect.Value) {
	for i, arg := range args {
		if d, ok := arg.(*Data); ok && i < function.NumIn() && function.In(i) == d.after.Type() {
			if d.device != nil {
				c.misuse("%s is on the device already, and cannot also be a host slice", d.name)
			}
			d.onHost, values = true, append(values, d.after)
		} else {
			values = append(values, reflect.ValueOf(c.argument(arg)))
		}
	}
	return values
}

// arrayType returns the type that scripts know as *gpu.Array[elem].
func (w *worker) arrayType(elem types.Type) (reflect.Type, error) {
	pkg, err := w.session.Program.Builtin(stdlib.GPU)
	if err != nil {
		return nil, err
	}
	array, err := types.Instantiate(nil, pkg.Type("Array").Type(), []types.Type{elem}, false)
	if err != nil {
		return nil, err
	}
	return w.session.Machine.Type(types.NewPointer(array))
}

// inputs lists the elements from which want works out element i.
func (c *Case) inputs(want func(int) float64, i int) string {
	const shownEnds = 3
	var list []string
	c.consulted = &list
	want(i)
	c.consulted = nil
	if n := len(list); n > 3*shownEnds {
		list = slices.Concat(list[:shownEnds], []string{fmt.Sprintf("... %d more ...", n-2*shownEnds)}, list[n-shownEnds:])
	}
	if line := strings.Join(list, ", "); len(line) < 72 {
		return line
	}
	return strings.Join(list, "\n        ")
}
