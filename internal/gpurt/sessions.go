package gpurt

import (
	"go/token"
	"runtime"
	"sync"
	"weak"
)

// sessions has a weak pointer to each runtime that was given a host. A call on a nil array or stream
// has no other way to its runtime.
var sessions sync.Map

func (rt *Runtime) register() {
	key := weak.Make(rt)
	sessions.Store(key, true)
	runtime.AddCleanup(rt, func(key weak.Pointer[Runtime]) { sessions.Delete(key) }, key)
}

// anyCaller returns the place of the program's call. A session's host answers only for its own goroutines.
func anyCaller() token.Position {
	noSession := true
	for key := range sessions.Range {
		if rt := key.(weak.Pointer[Runtime]).Value(); rt != nil {
			if pos := rt.host.Caller(); pos.IsValid() {
				return pos
			}
			noSession = false
		}
	}
	if noSession {
		return Default().host.Caller()
	}
	return token.Position{}
}
