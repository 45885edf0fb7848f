package abi

import (
	"reflect"
	"runtime"
	"unsafe"
)

// inlined is the runtime's *Func for a function that has no code of its own.
type inlined struct {
	ones            uint32
	entry           uintptr
	name, file      string
	line, startLine int32
}

// NewFunc returns a description of a function that the runtime does not know.
func NewFunc(entry uintptr, name, file string, line int) *runtime.Func {
	return (*runtime.Func)(unsafe.Pointer(&inlined{^uint32(0), entry, name, file, int32(line), int32(line)}))
}

// frames is runtime.Frames.
type frames struct {
	_     []uintptr
	_     uintptr
	ready []runtime.Frame
	_     [2]runtime.Frame
}

// NewFrames returns an iterator over list.
func NewFrames(list []runtime.Frame) *runtime.Frames {
	return (*runtime.Frames)(unsafe.Pointer(&frames{ready: list}))
}

// StartLine returns the line on which the function of a frame is declared, if this release of Go tells.
func StartLine(frame runtime.Frame) (line int, ok bool) {
	field := reflect.ValueOf(frame).FieldByName("startLine") // profiles use it too
	if !field.CanInt() {
		return 0, false
	}
	return int(field.Int()), true
}
