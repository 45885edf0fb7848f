// Interfaces that a kernel makes behave as they do on the host, however long they live.
package main

import (
	"errors"
	"fmt"
	"gpu"
	"io"
	"io/fs"
	"slices"
	"strings"
)

// compare runs f for some numbers on the host and in a kernel.
func compare(about string, f func(i int) int) {
	got, want := make([]int, 12), make([]int, 12)
	gpu.For(len(got), func(i int) { got[i] = f(i) })
	for i := range want {
		want[i] = f(i)
	}
	if fmt.Println(about, slices.Equal(got, want)); !slices.Equal(got, want) {
		fmt.Println(got, want)
	}
}

// fails runs f in a kernel, and prints the first line of its fault and whether the host panics likewise.
func fails(f func(i int)) {
	text, _, _ := strings.Cut(gpu.Try(func() { gpu.For(1, f) }).Error(), "\n")
	defer func() { fmt.Println(text, fmt.Sprint(recover()) == text) }()
	f(0)
}

type shape interface{ area() int }

type square struct{ side int }
type box struct {
	w, h  int8
	scale float32
	open  bool
}
type point struct{}
type strip []int
type formula func(int) int
type counter struct{ calls int }
type twice struct{ shape }
type both struct{ a, b shape }

func (s square) area() int { return s.side * s.side }
func (b box) area() int {
	if b.open {
		return -1
	}
	return int(float32(b.w) * float32(b.h) * b.scale)
}
func (point) area() int      { return 0 }
func (s strip) area() int    { return len(s) + s[0] }
func (f formula) area() int  { return f(3) }
func (c *counter) area() int { c.calls++; return c.calls }
func (t twice) area() int    { return 2 * t.shape.area() }
func (b both) area() int     { return b.a.area() + b.b.area() }

func pick(i int) shape {
	switch i % 3 {
	case 0:
		return square{i}
	case 1:
		return box{int8(-i), 3, 0.5, i == 4}
	}
	return point{}
}

type tooDeep struct{ depth, limit int }

func (tooDeep) Error() string { return "too deep" }

type during struct {
	step int
	err  error
}

func (d during) Error() string { return "during a step" }
func (d during) Unwrap() error { return d.err }

type anyEOF struct{}

func (anyEOF) Error() string        { return "some end" }
func (anyEOF) Is(target error) bool { return target == io.EOF }

var errOdd = errors.New("odd")

func descend(n, limit int) (int, error) {
	switch {
	case n == 7:
		return 0, errOdd
	case n > limit:
		return 0, tooDeep{n, limit}
	case n == 0:
		return 0, nil
	}
	sum, err := descend(n-1, limit)
	return sum + n, err
}

func kind[T any](x T) int {
	switch x := any(x).(type) {
	case int:
		return x
	case float32:
		return -1
	case shape:
		return x.area()
	}
	return -2
}

func count(truths ...bool) (bits int) {
	for _, truth := range truths {
		if bits *= 2; truth {
			bits++
		}
	}
	return bits
}

func main() {
	compare("the best of a long loop", func(i int) int {
		var best shape
		for j := range 300 {
			if s := pick(j * i % 41); best == nil || s.area() > best.area() {
				best = s
			}
		}
		return best.area()
	})
	compare("an array that a loop fills", func(i int) (sum int) {
		var all [9]shape
		for j := range all {
			all[j] = pick(i + j)
		}
		all[0], all[i%9] = all[i%9], all[0]
		for j, s := range all {
			sum += j * s.area()
		}
		return sum
	})
	compare("appended and sorted", func(i int) (sum int) {
		list := make([]shape, 0, 24)
		for j := range 2 * i {
			list = append(list, pick(j*7%11))
		}
		slices.SortStableFunc(list, func(a, b shape) int { return a.area() - b.area() })
		for j, s := range list {
			sum = 3*sum + j + s.area()
		}
		return sum
	})
	numbers := []int{4, 5, 6}
	fromHost := []shape{square{2}, strip(numbers), formula(func(x int) int { return x * numbers[2] }), twice{square{3}}}
	compare("the host's among the kernel's", func(i int) (sum int) {
		own := counter{i}
		all := [6]shape{&own, strip(numbers[i%3:]), formula(func(x int) int { return x + i })}
		for j := 3; j < len(all); j++ {
			if all[j] = fromHost[(i+j)%4]; j == i {
				all[j] = square{j}
			}
		}
		for j := range 9 {
			sum = 2*sum + all[(i+j)%6].area()
		}
		return sum
	})
	compare("interfaces in interfaces", func(i int) int {
		var last shape = point{}
		for j := range i {
			if last = (twice{pick(j)}); j%4 == 0 {
				last = both{pick(i), twice{square{j}}}
			}
		}
		return last.area()
	})
	compare("method values", func(i int) int {
		s := pick(i)
		bound, unbound := s.area, shape.area
		s = square{9}
		return bound() + unbound(s)
	})
	compare("equality", func(i int) int {
		a, b := pick(i), pick(i%4)
		type pair struct {
			n int
			s shape
		}
		return count(a == b, a == square{3}, any(a) != any(i), pair{1, a} == pair{1, b},
			shape(twice{a}) == shape(twice{b}), fromHost[i%2*3] == shape(twice{square{i}}), [2]any{i, "a"} == [2]any{3, "a"})
	})
	compare("a generic switch", func(i int) int { return kind(i) + kind(float32(1)) + kind(square{i}) + kind("s") })

	compare("errors out of recursion", func(i int) int {
		sum, err := descend(i, 9)
		if deep, ok := errors.AsType[tooDeep](err); ok {
			return 100*deep.depth + deep.limit
		}
		return 2*sum + count(err == errOdd)
	})
	wrapped := []error{
		nil, io.EOF, fmt.Errorf("a: %w", io.EOF), errors.Join(errOdd, fmt.Errorf("%w and %w", tooDeep{1, 2}, io.EOF)),
		&fs.PathError{Err: errOdd}, during{1, during{2, anyEOF{}}},
	}
	compare("errors.Is", func(i int) int {
		err := wrapped[i%len(wrapped)]
		for step := range i / 4 {
			err = during{step, err}
		}
		return count(errors.Is(err, io.EOF), errors.Is(err, errOdd), errors.Is(err, tooDeep{1, 2}), errors.Is(err, nil),
			errors.Unwrap(err) == io.EOF, errors.Is(err, wrapped[3]))
	})

	var none shape
	fails(func(i int) { none.area() })
	fails(func(i int) { _ = pick(i).(point) })
	fails(func(i int) { _ = pick(i).(error) })
	fails(func(i int) { _ = any(wrapped[i]).(int) })
	fails(func(i int) { _ = fromHost[i+1] == fromHost[1] })
	fails(func(i int) { panic(i + 7) })
	fails(func(i int) { _, err := descend(i+12, 9); panic(err.(tooDeep)) })
	gpu.For(3, func(i int) { fmt.Println(pick(i), none, i) })

	err := gpu.Try(func() {
		gpu.For(1, func(i int) {
			var s shape = square{1}
			for range numbers[2] * 10 {
				s = both{s, s}
			}
			numbers[0] = count(s == nil)
		})
	})
	fmt.Printf("%.54s\n", err)
}
