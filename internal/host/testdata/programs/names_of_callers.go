package main

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
)

type T struct{}

func (*T) caller() string {
	pc, _, line, _ := runtime.Caller(1)
	return fmt.Sprint(runtime.FuncForPC(pc).Name(), " ", line)
}

func name(f any) string { return runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name() }

func stack(depth int) {
	if depth > 0 {
		stack(depth - 1)
		return
	}
	pcs := make([]uintptr, 5)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs)])
	for more := true; more; {
		var f runtime.Frame
		if f, more = frames.Next(); strings.HasPrefix(f.Function, "main.") {
			fmt.Println(f.Function, f.Line)
		} else {
			fmt.Println(f.Function)
		}
	}
}

func main() {
	fmt.Println(new(T).caller())
	fmt.Println(name(stack), name(func() {}), name(strings.ToUpper))
	code := func(f any) uintptr { return reflect.ValueOf(f).Pointer() }
	fmt.Println(code(name) == code(name), code(name) == code(stack))
	stack(2)
}
