//go:build amd64 || arm64

package abi

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// testedReleases are those of Go with which the tests run.
var testedReleases = []string{"go1.26", "go1.27"}

// Check returns an error if this program was built with a Go whose insides are not as assumed.
var Check = sync.OnceValue(func() error {
	version := runtime.Version()
	isThis := func(release string) bool { return strings.HasPrefix(version+".", release+".") }
	if slices.ContainsFunc(testedReleases, isThis) {
		return nil
	}
	if err := compareLayouts(assumedLayouts); err != nil {
		return fmt.Errorf("cannot run Go code: this program was built with %s, in which %w; build it with %s",
			version, err, strings.Join(testedReleases, " or "))
	}
	return nil
})

// assumedLayouts pairs our copy of each private type with the real one.
func assumedLayouts() map[reflect.Type]reflect.Type {
	descriptor := privateField(reflect.TypeOf(reflect.TypeOf(0)).Elem(), "t")
	result := func(method string) reflect.Type {
		m, _ := reflect.PointerTo(descriptor).MethodByName(method)
		return m.Type.Out(0).Elem()
	}
	return map[reflect.Type]reflect.Type{
		reflect.TypeFor[Type]():            descriptor,
		reflect.TypeFor[arrayType]():       result("ArrayType"),
		reflect.TypeFor[funcType]():        result("FuncType"),
		reflect.TypeFor[interfaceType]():   result("InterfaceType"),
		reflect.TypeFor[interfaceMethod](): privateField(result("InterfaceType"), "Methods").Elem(),
		reflect.TypeFor[mapType]():         result("MapType"),
		reflect.TypeFor[structType]():      result("StructType"),
		reflect.TypeFor[structField]():     privateField(result("StructType"), "Fields").Elem(),
		reflect.TypeFor[methodTable]():     result("Uncommon"),
		reflect.TypeFor[methodEntry]():     result("ExportedMethods"),
		reflect.TypeFor[reflectValue]():    reflect.TypeFor[reflect.Value](),
		reflect.TypeFor[assertionError]():  reflect.TypeFor[runtime.TypeAssertionError](),
		reflect.TypeFor[frames]():          reflect.TypeFor[runtime.Frames](),
	}
}

func compareLayouts(pairs func() map[reflect.Type]reflect.Type) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("package reflect has other private types")
		}
	}()
	for ours, theirs := range pairs() {
		if !slices.Equal(offsets(ours), offsets(theirs)) {
			return fmt.Errorf("%s has another layout", theirs)
		}
	}
	return compareBehaviour()
}

// compareBehaviour checks what no type's layout shows.
func compareBehaviour() error {
	type direct struct{ _ *int }
	n := 0
	body := func([]reflect.Value) []reflect.Value { return nil }
	switch made := reflect.MakeFunc(reflect.TypeFor[func()](), body).Interface().(func()); {
	case For[direct]().Kind() != reflect.Struct || !For[direct]().Direct() || For[int]().Direct():
		return errors.New("types have other flags")
	case !For[int]().At(unsafe.Pointer(&n)).CanSet():
		return errors.New("reflect.Value has other flags")
	case Unpack(BodyOf(made)).Data != Unpack(body).Data:
		return errors.New("reflect.MakeFunc makes other functions")
	case Current().StackUsed() > 1<<30:
		return errors.New("goroutines have another layout")
	case !mapIterates():
		return errors.New("maps have other iterators")
	case !selectReceives():
		return errors.New("select has other cases")
	}
	return nil
}

func mapIterates() bool {
	m := Unpack(map[int]int{1: 2})
	it := m.Type.Iterate(m.Data)
	return it.Next() && *(*int)(it.Key) == 1 && *(*int)(it.Elem) == 2 && !it.Next()
}

func selectReceives() bool {
	channel, received := make(chan int, 1), For[int]().New()
	channel <- 1
	chosen, open := Select([]Case{
		{Dir: reflect.SelectDefault},
		{Dir: reflect.SelectRecv, Channel: Unpack(channel).Data, Value: received},
	})
	return chosen == 1 && open && *(*int)(received) == 1
}

// privateField returns the type of a field, or what that points to.
func privateField(t reflect.Type, name string) reflect.Type {
	f, _ := t.FieldByName(name)
	if f.Type.Kind() == reflect.Pointer {
		return f.Type.Elem()
	}
	return f.Type
}

func offsets(t reflect.Type) (list []uintptr) {
	for f := range t.Fields() {
		list = append(list, f.Offset)
	}
	return append(list, t.Size())
}
