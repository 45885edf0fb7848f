package registry

import (
	"context"
	"reflect"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// Only the compiler knows where a closure keeps its variables, so the closure is asked.
// gpurepl build puts a probe at the start of each function literal:
//
//	func(i int) { if Asked() { n := n; Answer(file, 12, 0, "n &sum *T", &n, &sum, (*T)(nil)) }; ...
//
// Ask calls the function on a marked goroutine, and Answer unwinds it before any of the user's code runs.

// A Site names a function: it is the Nth that starts on its line.
type Site struct {
	File      Part
	Line, Nth int
}

// A Reply is what a function has said of itself.
type Reply struct {
	Site
	Variables map[string]reflect.Value // pointers to what it captures, or to its receiver
	Types     map[string]reflect.Type  // the type arguments of the declaration that it is in
}

// Receiver stands for a method's receiver among the Variables.
const Receiver = "."

// Asking counts the calls of Ask that are under way.
var Asking atomic.Int32

// mark is the profiler labels of a goroutine inside Ask.
var mark = sync.OnceValue(func() unsafe.Pointer {
	defer abi.SetLabels(abi.Labels())
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("gpu", "Ask")))
	return abi.Labels()
})

// Ask calls fn, which must start with a probe, and returns its reply.
func Ask(fn reflect.Value, zeros []reflect.Value) (reply *Reply) {
	defer abi.SetLabels(abi.Labels())
	abi.SetLabels(mark())
	Asking.Add(1)
	defer func() {
		Asking.Add(-1)
		reply, _ = recover().(*Reply)
	}()
	fn.Call(zeros)
	return nil
}

// Answer ends the call of a function that is being asked, and returns in any other goroutine.
// Each of the names stands for a value: "x" for the address of a copy of a variable that never changes,
// "&x" for the address of any other, and "*T" for a nil pointer to a type argument.
func Answer(site Site, names string, values []any) {
	if abi.Labels() != mark() {
		return
	}
	// Go would move to the heap all that every closure captures. What an asked one captures is there
	// already, since the function has gone to a launch.
	address := uintptr(unsafe.Pointer(&values))
	hidden := **(**[]any)(unsafe.Pointer(&address))

	reply := &Reply{site, map[string]reflect.Value{}, map[string]reflect.Type{}}
	for i, name := range strings.Fields(names) {
		v := reflect.ValueOf(hidden[i])
		switch name[0] {
		case '&':
			reply.Variables[name[1:]] = v
		case '*':
			reply.Types[name[1:]] = v.Type().Elem()
		default: // a pointer to a copy on the caller's stack
			own := reflect.New(v.Type().Elem())
			own.Elem().Set(v.Elem())
			reply.Variables[name] = own
		}
	}
	panic(reply)
}
