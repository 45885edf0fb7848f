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
//	func(i int) { if Asked() { n := n; Answer(file, 12, 0, "n &sum *", &n, &sum, (*T)(nil)) }; ...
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
	// Variables has pointers to what it captures, or to its receiver.
	Variables []Variable
	// Types has the type arguments of the declaration that it is in. One that it could not name is nil.
	Types []reflect.Type
}

// A Variable is a pointer with a name.
type Variable struct {
	Name    string
	Pointer reflect.Value
}

// Receiver is the name of a method's receiver among the Variables.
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
// "&x" for the address of any other, "*" for a nil pointer to the next type argument, and "?" for one that is hidden.
func Answer(site Site, names string, values []any) {
	if abi.Labels() != mark() {
		return
	}
	// Go would move to the heap all that every closure captures. What an asked one captures is there
	// already, since the function has gone to a launch.
	address := uintptr(unsafe.Pointer(&values))
	hidden := **(**[]any)(unsafe.Pointer(&address))

	reply := &Reply{Site: site, Variables: make([]Variable, 0, len(hidden))}
	for _, value := range hidden {
		var name string
		name, names, _ = strings.Cut(names, " ")
		switch v := reflect.ValueOf(value); name[0] {
		case '&':
			reply.Variables = append(reply.Variables, Variable{name[1:], v})
		case '*':
			reply.Types = append(reply.Types, v.Type().Elem())
		case '?':
			reply.Types = append(reply.Types, nil)
		default: // the copy is on the caller's stack
			own := reflect.New(v.Type().Elem())
			own.Elem().Set(v.Elem())
			reply.Variables = append(reply.Variables, Variable{name, own})
		}
	}
	panic(reply)
}
