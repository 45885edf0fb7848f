package host_test

import (
	"errors"
	"fmt"
	"go/types"
	"reflect"
	"sync"
	"testing"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host"
)

func (s *script) variable(t testing.TB, name string) reflect.Value {
	t.Helper()
	v, err := s.Variable(s.pkg.Var(name))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// call returns the first result of a function.
func (s *script) call(t testing.TB, name string, args ...any) any {
	t.Helper()
	values := make([]reflect.Value, len(args))
	for i, arg := range args {
		values[i] = reflect.ValueOf(arg)
	}
	results, err := s.Call(t.Context(), s.pkg.Func(name), values...)
	if err != nil {
		t.Fatal(err)
	}
	return results[0].Interface()
}

func TestRedefine(t *testing.T) {
	s := loadScript(t, `package main
func a() int { return 1 }
func b() int { return 2 }
func c() int { return 3 }
func other() string { return "" }
func caller() int { return a() }
func value() func() int { return a }
func main() {}`)
	value := s.call(t, "value").(func() int)
	for want, step := range [][2]string{{"a", "a"}, {"a", "b"}, {"b", "c"}} {
		before := s.Generation()
		if err := s.Redefine(s.pkg.Func(step[0]), s.pkg.Func(step[1])); err != nil {
			t.Fatal(err)
		}
		if s.call(t, "caller") != want+1 || value() != want+1 || s.Definition(s.pkg.Func("a")).Name() != step[1] || s.Generation() == before {
			t.Errorf("after %v, the caller gets %v and the value %v", step, s.call(t, "caller"), value())
		}
	}
	if s.Redefine(s.pkg.Func("a"), s.pkg.Func("other")) == nil {
		t.Error("a function was replaced by one of another type")
	}
}

func TestMethodsChangedKeepsValues(t *testing.T) {
	s := loadScript(t, `package main
type T struct{ n int }
var boxed any
var counts map[any]int
func keep() bool { boxed, counts = []T{{4}}, map[any]int{T{1}: 1}; return true }
func check() int { counts[T{1}]++; return boxed.([]T)[0].n + counts[T{1}] + len(counts) }
func main() {}`)
	s.call(t, "keep")
	named := s.pkg.Type("T").Type().(*types.Named)
	before, _ := s.Type(named)
	s.MethodsChanged(named)
	if after, _ := s.Type(named); after == before {
		t.Error("the type was not built anew")
	}
	if got := s.call(t, "check"); got != 7 {
		t.Errorf("got %v", got)
	}
}

func TestMachinesShareNothing(t *testing.T) {
	const src = "package main\ntype T int\nvar n T\nfunc next() any { n++; return n }\nfunc main() {}"
	a, b := loadScript(t, src), loadScript(t, src)
	a.call(t, "next")
	if x, y := a.call(t, "next"), b.call(t, "next"); fmt.Sprint(x, y) != "2 1" || reflect.TypeOf(x) == reflect.TypeOf(y) {
		t.Errorf("got %v and %v", x, y)
	}
}

func TestValuesOutsideTheMachine(t *testing.T) {
	s := loadScript(t, `package main
type E struct{ Code int }
func (e E) Error() string { return "code " + string(rune('0'+e.Code)) }
func divider() func(int) int { return func(n int) int { if n == 0 { panic(E{5}) }; return 12 / n } }
func main() {}`)
	divide := s.call(t, "divider").(func(int) int)
	var wg sync.WaitGroup
	for n := 1; n < 5; n++ {
		wg.Go(func() {
			for range 100 {
				if got := divide(n); got != 12/n {
					t.Errorf("12/%d = %d", n, got)
				}
			}
		})
	}
	wg.Wait()
	panicOf := func() (err error) {
		defer func() { err, _ = recover().(error) }()
		divide(0)
		return nil
	}
	if err := panicOf(); fmt.Sprintf("%T %v", err, err) != "main.E code 5" {
		t.Errorf("the panic is %v", err)
	}
	s.Close()
	if err := panicOf(); !errors.Is(err, host.ErrClosed) {
		t.Errorf("after Close the panic is %v", err)
	}
}

func TestHost(t *testing.T) {
	s := loadScript(t, `package main
import "math"
type P struct { a int8; b float64 }
func (p P) get() float64 { return p.b }
var table = [2]P{1: {3, 4.5}}
func values() []any {
	n := 42
	return []any{func() int { return n }, table[1].get, math.Sqrt, (func())(nil), table[1], []P{}, []P(nil)}
}
func launch(f func()) bool {
	f()
	return true
}
func main() {}`)
	if err := s.Run(t.Context(), s.pkg); err != nil {
		t.Fatal(err)
	}
	type p struct {
		a int8
		b float64
	}
	if got := *(*[2]p)(s.Global(s.pkg.Var("table"))); got[1] != (p{3, 4.5}) {
		t.Errorf("the variable holds %v", got)
	}

	var kinds []types.Type
	var addresses []unsafe.Pointer
	for _, v := range s.call(t, "values").([]any) {
		typ, address := s.Unbox(v)
		kinds, addresses = append(kinds, typ), append(addresses, address)
	}
	if c := s.Func(nil, addresses[0]); c.Func.Name() != "values$1" || **(**int)(c.Bindings[0]) != 42 {
		t.Errorf("the closure is %v", c)
	}
	if c := s.Func(nil, addresses[1]); c.Func.Name() != "get$bound" || *(*p)(c.Bindings[0]) != (p{3, 4.5}) {
		t.Errorf("the method value is %v", c)
	}
	if c, none := s.Func(nil, addresses[2]), s.Func(nil, addresses[3]); c.Compiled != "math.Sqrt" || c.Func != nil || none.Func != nil || none.Compiled != "" {
		t.Errorf("the compiled function is %v and nil is %v", c, none)
	}
	if got := fmt.Sprintf("%#v", s.Box(kinds[4], addresses[4])); got != "main.P{a:3, b:4.5}" || kinds[5] != kinds[6] {
		t.Errorf("got %s, and the types %v", got, kinds)
	}
	if typ, _ := s.Unbox(map[string][]p{}); typ.String() != "map[string][]github.com/gpurepl/gpurepl/internal/host_test.p" {
		t.Errorf("a compiled value has the type %v", typ)
	}

	s.call(t, "launch", func() {
		if got := s.Caller().String(); got != "main.go:11:3" {
			t.Errorf("the caller is %s", got)
		}
	})
}
