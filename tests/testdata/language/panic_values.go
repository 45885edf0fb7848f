// A kernel can print and panic with errors, the host's and its own, also through a function that passes them on.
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

type stepError struct {
	op    string
	at    [2]int
	cause error
}

func (e stepError) Error() string { return fmt.Sprint(e.op, " at ", e.at, ": ", e.cause) }
func (e stepError) Unwrap() error { return e.cause }

type code struct{ number int }

func (c *code) Error() string {
	if c == nil {
		return "no code"
	}
	return fmt.Sprint("code ", c.number)
}

type entry struct {
	Name  string
	Count int
}

func step(n int) error {
	switch n {
	case 0:
		return nil
	case 1:
		return stepError{"read", [2]int{n, 7}, io.EOF}
	case 2:
		return &stepError{"parse", [2]int{n, 8}, stepError{op: "check", cause: check(-n)}}
	case 3:
		return stepError{op: "run", cause: &code{n}}
	}
	return stepError{}
}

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
	try(1, func(int) { panic(&missing{"place"}) })

	try(4, func(i int) {
		if err := step(i + 1); err != nil {
			panic(err)
		}
	})
	gpu.For(5, func(i int) { fmt.Printf("%v; %T\n", step(i), errors.Unwrap(step(i))) })
	values := []any{1, 2.5, negative(-3), nil, [2]any{true, io.EOF}, stepError{}.at}
	gpu.For(2, func(i int) { fmt.Println(values[i], values[i+1], values[i+2], values[i+3], values[i+4], values[1-i]) })
	gpu.For(1, func(int) { fmt.Printf("%+v\n", struct{ A, B any }{"text", entry{"key", 2}}) })
	codes := gpu.ToDevice([]code{{4}, {5}})
	gpu.Launch(func(codes []code) { fmt.Println(&codes[1], (*code)(nil)) }, gpu.Grid(1).Block(1), codes)
}
