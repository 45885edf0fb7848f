//go:build amd64 || arm64

package abi

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"testing"
	"unsafe"
)

func TestLayouts(t *testing.T) {
	if err := compareLayouts(assumedLayouts); err != nil {
		t.Error(err)
	}
}

func TestOtherLayoutsAreNoticed(t *testing.T) {
	grown := func() map[reflect.Type]reflect.Type {
		return map[reflect.Type]reflect.Type{reflect.TypeFor[Any](): reflect.TypeFor[reflect.Value]()}
	}
	renamed := func() map[reflect.Type]reflect.Type {
		return map[reflect.Type]reflect.Type{privateField(reflect.TypeFor[reflect.Value](), "gone"): nil}
	}
	if err := compareLayouts(grown); err == nil || err.Error() != "reflect.Value has another layout" {
		t.Errorf("for a type that has grown: %v", err)
	}
	if compareLayouts(renamed) == nil {
		t.Error("a field that has gone is not noticed")
	}
}

type (
	namedInt     int
	namedArray   [2]string
	namedChan    <-chan int
	namedFunc    func(int, ...string) error
	namedMap     map[string]int
	namedPointer *int
	namedSlice   []byte
	namedStruct  struct{ P *int }
	namedIface   io.Reader
)

// The package path comes after the part of a descriptor that depends on the kind.
func TestMethodTableOfEachKind(t *testing.T) {
	for _, v := range []any{
		new(namedInt), new(namedArray), new(namedChan), new(namedFunc), new(namedMap),
		new(namedPointer), new(namedSlice), new(namedStruct), new(namedIface),
	} {
		compiled := reflect.TypeOf(v).Elem()
		declared := Declare(Declaration{Shape: Of(compiled), String: "p.T", PkgPath: "a/p", Named: true, Params: 3})
		switch compiled.Kind() {
		case reflect.Interface:
			declared.SetInterface(nil)
		case reflect.Func:
			declared.SetUnderlying(Of(compiled))
		}
		r := declared.Reflect()
		if r.PkgPath() != "a/p" || r.Name() != "T" || r.Kind() != compiled.Kind() || !compiled.ConvertibleTo(r) {
			t.Errorf("a copy of %s is %s.%s of kind %s", compiled, r.PkgPath(), r.Name(), r.Kind())
		}
	}
}

func TestValues(t *testing.T) {
	if !For[namedStruct]().Direct() || For[int]().Direct() {
		t.Error("Direct is wrong")
	}
	s := "old"
	For[string]().At(unsafe.Pointer(&s)).SetString("new")
	if got := For[string]().Box(unsafe.Pointer(&s)).Value(); got != "new" {
		t.Errorf("got %v", got)
	}
	want := "interface conversion: error is int, not string"
	if got := AssertionError(For[error](), For[int](), For[string]()).Error(); got != want {
		t.Errorf("got %q", got)
	}
	called := false
	made := reflect.MakeFunc(reflect.TypeFor[func()](), func([]reflect.Value) []reflect.Value { called = true; return nil })
	if BodyOf(made.Interface().(func()))(nil); !called {
		t.Error("BodyOf found another function")
	}
}

func TestGoroutine(t *testing.T) {
	other := make(chan *Goroutine)
	go func() { other <- Current() }()
	if Current() == <-other {
		t.Error("two goroutines are one")
	}
	var deeper func(int) uintptr
	deeper = func(n int) uintptr {
		if n == 0 {
			return Current().StackUsed()
		}
		return deeper(n - 1)
	}
	if near, far := deeper(0), deeper(10000); near > 1<<16 || far < 10000*wordSize || far > 1<<24 {
		t.Errorf("the stack has %d and then %d bytes", near, far)
	}
}

// A describer is the Handler of a func(*int) string.
type describer int

func (d describer) CallWithRegisters(r *Registers) {
	text := fmt.Sprint(int(d), *(*int)(r.Pointers[0]))
	for _, p := range r.Func.Callee.Convention.Results {
		r.Set(p, unsafe.Pointer(&text))
	}
}

func (describer) CallWithValues(*Func, *Type, []reflect.Value) []reflect.Value { panic("in registers") }

// This goes past the stubs of the binary, into mapped ones.
func TestMethods(t *testing.T) {
	for i := range 2*stubCount + 2 {
		var f Func
		signature := For[func(*int) string]()
		f.Init(signature, NewCallee(0, ConventionOf(signature.Signature()), describer(i)))
		code, err := f.Code()
		if err != nil {
			t.Fatal(err)
		}
		typ := Declare(Declaration{Shape: For[int](), String: "p.T", Named: true, Methods: 1})
		typ.SetMethods([]Method{{Name: "String", Type: For[func() string](), ByWord: code, ByValue: code}})
		n := 7
		if got := typ.Box(unsafe.Pointer(&n)).Value().(fmt.Stringer).String(); got != fmt.Sprint(i, 7) || FuncAt(code) != &f || FuncOf(unsafe.Pointer(&f)) != &f {
			t.Fatalf("method %d returns %q and has the Func %p", i, got, FuncAt(code))
		}
	}
}

func TestCaller(t *testing.T) {
	type mixed struct {
		a int8
		b float32
		s string
	}
	for _, c := range []struct {
		fn     any
		args   []any
		direct bool
	}{
		{strconv.Atoi, []any{"x"}, true},
		{errors.New, []any{"x"}, true},
		{strconv.AppendFloat, []any{[]byte("a"), 1.5, byte('g'), -1, 64}, true},
		{func(m mixed, c complex64, u uint16) (mixed, float64) {
			return mixed{-m.a, m.b + real(c), m.s + "!"}, float64(imag(c)) + float64(u)
		}, []any{mixed{3, 0.5, "s"}, complex64(1 + 2i), uint16(65535)}, true},
		{func([2]int) {}, nil, false},
		{func(a, b, c, d []int) {}, nil, false},
		{func() (a, b string) { return }, nil, false},
	} {
		fn := reflect.ValueOf(c.fn)
		caller := NewCaller(ConventionOf(Of(fn.Type()).Signature()))
		if (caller != nil) != c.direct {
			t.Errorf("%s: direct is %v", fn.Type(), caller != nil)
		}
		if caller == nil {
			continue
		}
		var args []reflect.Value
		var values []unsafe.Pointer
		for _, arg := range c.args {
			cell := reflect.New(reflect.TypeOf(arg))
			cell.Elem().Set(reflect.ValueOf(arg))
			args, values = append(args, cell.Elem()), append(values, cell.UnsafePointer())
		}
		for out := range fn.Type().Outs() {
			values = append(values, Of(out).New())
		}
		caller.Call(Unpack(c.fn).Data, values[:len(args)], values[len(args):])
		for i, want := range fn.Call(args) {
			if got := Of(want.Type()).At(values[len(args)+i]); !reflect.DeepEqual(got.Interface(), want.Interface()) {
				t.Errorf("%s: result %d is %v, want %v", fn.Type(), i, got, want)
			}
		}
	}
}
