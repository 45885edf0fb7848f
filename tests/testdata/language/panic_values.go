// A kernel can print and panic with errors of the host, also through a function that passes its operands on.
package main

import (
	"errors"
	"fmt"
	"gpu"
	"io"
	"strings"
)

type missing struct{ name string }

func (m *missing) Error() string { return "no " + m.name }

type negative int

func (n negative) Error() string { return fmt.Sprint(int(n), " is negative") }

var errEmpty = errors.New("empty")

func check(n int) error {
	switch {
	case n < 0:
		return negative(n)
	case n == 0:
		return errEmpty
	}
	return nil
}

func assert(ok bool, format string, args ...any) {
	if !ok {
		panic(fmt.Sprintf(format, args...))
	}
}

func try(n int, f func(i int)) {
	text, _, _ := strings.Cut(fmt.Sprint(gpu.Try(func() { gpu.For(n, f) })), "\n")
	fmt.Println(text)
}

func main() {
	found := []error{fmt.Errorf("reading: %w", io.EOF), nil, &missing{"key"}}
	gpu.For(3, func(i int) { fmt.Println(check(i-1), found[i]) })
	try(3, func(i int) {
		if err := check(1 - i); err != nil {
			panic(fmt.Errorf("row %d: %w", i, err))
		}
	})
	try(1, func(i int) { panic(found[i+2]) })
	try(1, func(int) { panic(errors.New("made here")) })
	try(500, func(i int) { assert(i < 300, "%d %v %s %.1f %v %v", i, true, "x", 1.5, [2]int{i, 1}, nil) })
	err := gpu.Try(func() { gpu.For(1, func(int) { panic(&missing{"place"}) }) })
	fmt.Println(strings.Contains(err.Error(), "points to its own memory"))
}
