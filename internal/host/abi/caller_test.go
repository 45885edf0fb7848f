package abi

import (
	"runtime"
	"testing"
)

//go:noinline
func both() (quick, slow uintptr) {
	var pc [1]uintptr
	runtime.Callers(2, pc[:])
	return CallerPC(), pc[0]
}

func TestCallerPC(t *testing.T) {
	if quick, slow := both(); quick != slow {
		t.Errorf("got %#x, want %#x", quick, slow)
	}
}
