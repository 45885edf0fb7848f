package host

import (
	"reflect"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// This file holds the calls between script code and compiled code, in both directions.

// foreign calls compiled functions of one type.
type foreign struct {
	typ      *abi.Type
	in, out  []*abi.Type
	variadic bool
	direct   *abi.Caller // nil if package reflect must do it
}

func newForeign(t *abi.Type) *foreign {
	f := &foreign{typ: t, variadic: t.Reflect().IsVariadic(), direct: abi.NewCaller(t)}
	for in := range t.Reflect().Ins() {
		f.in = append(f.in, abi.Of(in))
	}
	for out := range t.Reflect().Outs() {
		f.out = append(f.out, abi.Of(out))
	}
	return f
}

// call is function.call for the compiled function value fn.
func (f *foreign) call(a *Activation, site *callSite, first, fn unsafe.Pointer) {
	stopped := &a.thread.job.stopped
	if !stopped.Load() {
		a.guard(func() { f.run(a, site, first, fn) })
	}
	a.thread.crossing = nil // if there is one, the callee has recovered it
	if stopped.Load() {
		*a.failed = true
	}
}

func (f *foreign) run(a *Activation, site *callSite, first, fn unsafe.Pointer) {
	values := make([]unsafe.Pointer, 0, 12)
	if first != nil {
		values = append(values, first)
	}
	for _, s := range site.args {
		values = append(values, a.slots[s])
	}
	for _, s := range site.results {
		values = append(values, a.slots[s])
	}
	if f.direct != nil {
		f.direct.Call(fn, values)
	} else {
		f.reflectCall(fn, values)
	}
}

func (f *foreign) reflectCall(fn unsafe.Pointer, values []unsafe.Pointer) {
	args := make([]reflect.Value, 0, 8)
	for i, t := range f.in {
		args = append(args, t.At(values[i]))
	}
	callee := reflect.ValueOf(abi.Any{Type: f.typ, Data: fn}.Value())
	var results []reflect.Value
	if f.variadic {
		results = callee.CallSlice(args)
	} else {
		results = callee.Call(args)
	}
	for i, r := range results {
		f.out[i].At(values[len(args)+i]).Set(r)
	}
}

// A record is a piece of memory for the values of a call that has no activation to hold them.
type record struct {
	fields []*abi.Type
	typ    *abi.Type
}

func newRecord(fields []*abi.Type) record { return record{fields, abi.Record(fields, nil)} }

// allocate returns the addresses of a new set of zero values.
func (r record) allocate() []unsafe.Pointer {
	base, slots := r.typ.New(), make([]unsafe.Pointer, len(r.fields))
	for i := range slots {
		slots[i] = unsafe.Add(base, r.typ.Offset(i))
	}
	return slots
}

// An entry lets compiled code call script functions of one type.
type entry struct {
	typ    *abi.Type
	values record
	site   callSite
}

func newEntry(t *abi.Type) *entry {
	sig := newForeign(t)
	e := &entry{typ: t, values: newRecord(append(sig.in, sig.out...))}
	for i := range e.values.fields {
		if i < len(sig.in) {
			e.site.args = append(e.site.args, Slot(i))
		} else {
			e.site.results = append(e.site.results, Slot(i))
		}
	}
	return e
}

// store returns the slots of a call with these arguments.
func (e *entry) store(args []reflect.Value) []unsafe.Pointer {
	slots := e.values.allocate()
	for i, arg := range args {
		e.values.fields[i].At(slots[i]).Set(arg)
	}
	return slots
}

// call calls f on the calling goroutine. A script's panic goes on as a Go panic with the same value.
func (e *entry) call(f *function, bindings, slots []unsafe.Pointer) []reflect.Value {
	f.machine.onThread(func(t *thread) {
		outer := t.top
		a := t.enter(slots)
		f.call(a, &e.site, nil, bindings)
		t.top = outer
		if *a.failed {
			t.leaveToCompiled()
		}
	})
	results := make([]reflect.Value, len(e.site.results))
	for i, s := range e.site.results {
		results[i] = e.values.fields[s].At(slots[s])
	}
	return results
}

// A closure is a script's function value.
type closure struct {
	abi.Func // first, so that a pointer to the closure is the function value
	function *function
	entry    *entry
	bindings []unsafe.Pointer // the address of the value of each free variable
}

func newClosure(f *function, e *entry, bindings []unsafe.Pointer) *closure {
	c := &closure{function: f, entry: e, bindings: bindings}
	c.Init(e.typ, c, func(args []reflect.Value) []reflect.Value {
		return c.entry.call(c.function, c.bindings, c.entry.store(args))
	})
	return c
}

// closureOf returns the closure that a function value is, or nil if it is not one of m's.
func (m *Machine) closureOf(value unsafe.Pointer) *closure {
	if c, ok := abi.TagOf(value).(*closure); ok && c.function.machine == m {
		return c
	}
	return nil
}
