package host

import (
	"reflect"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// foreign lets ops call compiled functions of one type.
type foreign struct {
	typ      *abi.Type
	in, out  []*abi.Type
	variadic bool
	direct   *abi.Caller // nil if package reflect must do it
}

func newForeign(t *abi.Type) *foreign {
	f := &foreign{typ: t, variadic: t.Reflect().IsVariadic()}
	f.in, f.out = t.Signature()
	f.direct = abi.NewCaller(abi.ConventionOf(f.in, f.out))
	return f
}

// call is function.call for the compiled function value fn.
func (f *foreign) call(a *Activation, site *callSite, first, fn unsafe.Pointer) {
	t := a.thread
	if !t.job.stopped.Load() {
		a.guard(func() { f.run(a, site, first, fn) })
	}
	t.crossing = nil // if there is one, the callee has recovered it
	if t.job.stopped.Load() {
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
	if args, results := values[:len(f.in)], values[len(f.in):]; f.direct != nil {
		f.direct.Call(fn, args, results)
	} else {
		f.reflectCall(fn, args, results)
	}
}

func (f *foreign) reflectCall(fn unsafe.Pointer, args, results []unsafe.Pointer) {
	values := make([]reflect.Value, 0, 8)
	for i, t := range f.in {
		values = append(values, t.At(args[i]))
	}
	callee := reflect.ValueOf(abi.Any{Type: f.typ, Data: fn}.Value())
	call := callee.Call
	if f.variadic {
		call = callee.CallSlice
	}
	for i, r := range call(values) {
		f.out[i].At(results[i]).Set(r)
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
	return r.addresses(make([]unsafe.Pointer, 0, len(r.fields)), r.typ.New())
}

// addresses appends those of the fields of the record at base.
func (r record) addresses(list []unsafe.Pointer, base unsafe.Pointer) []unsafe.Pointer {
	for i := range r.fields {
		list = append(list, unsafe.Add(base, r.typ.Offset(i)))
	}
	return list
}
