// Interfaces, errors, nested data, generics, make and defer together. The output is that of compiled Go.
package main

import (
	"errors"
	"fmt"
	"gpu"
	"math"
	"slices"
	"sort"
)

type Expr interface {
	Eval(env []float64) (float64, error)
}

type (
	Num float64
	Var int
	Div struct{ Over, Under Expr }
	Sum struct {
		Name  string
		Each  func(float64) float64
		Terms []Expr
	}
)

var errZero = errors.New("division by zero")

type Unbound struct{ Index int }

func (Unbound) Error() string { return "unbound" }
func (Unbound) Fatal() bool   { return true }

type InTerm struct {
	Term  int
	Cause error
}

func (InTerm) Error() string   { return "in a term" }
func (e InTerm) Unwrap() error { return e.Cause }

func (n Num) Eval([]float64) (float64, error) { return float64(n), nil }

func (v Var) Eval(env []float64) (float64, error) {
	if int(v) >= len(env) {
		return 0, Unbound{int(v)}
	}
	return env[v], nil
}

func (d *Div) Eval(env []float64) (float64, error) {
	over, _ := d.Over.Eval(env)
	under, err := d.Under.Eval(env)
	if err == nil && under == 0 {
		return 0, errZero
	}
	return over / under, err
}

func (s Sum) Eval(env []float64) (sum float64, err error) {
	term := 0
	defer func() {
		if err != nil {
			err = InTerm{term, err}
		}
	}()
	for ; term < len(s.Terms); term++ {
		v, err := s.Terms[term].Eval(env)
		if err != nil {
			return 0, err
		}
		sum += s.Each(v)
	}
	return sum, nil
}

func expressions() {
	scale := 3.0
	exprs := []Expr{
		Var(5), &Div{Num(1), Var(0)},
		Sum{"scaled", func(x float64) float64 { return scale * x }, []Expr{Var(1), &Div{Num(3), Var(1)}}},
		Sum{"abs", math.Abs, []Expr{Num(1), Sum{"root", math.Sqrt, []Expr{&Div{Num(1), Num(0)}}}}},
		Sum{"abs", math.Abs, []Expr{Num(1), Num(2), Var(9)}},
	}
	values, codes := make([]float64, len(exprs)), make([][3]int, len(exprs))
	gpu.For(len(exprs), func(i int) {
		var err error
		values[i], err = exprs[i].Eval([]float64{float64(i - 1), 2})
		var unbound Unbound
		var fatal interface{ Fatal() bool }
		if errors.As(err, &unbound) && errors.As(err, &fatal) && fatal.Fatal() {
			codes[i][0] = unbound.Index
		}
		if in, ok := errors.AsType[InTerm](err); ok {
			codes[i][1] = in.Term
		}
		if errors.Is(err, errZero) {
			codes[i][2] = 1
		}
	})
	fmt.Println(values, codes)
}

func median[T int | float32](row []T) T {
	sorted := make([]T, len(row)+1)
	copy(sorted, row)
	slices.Sort(sorted)
	return sorted[len(sorted)/2]
}

type layer struct {
	name          string
	width, height int16
	dims          [3]int
}

// The sizes lie in nested data, and grow between launches.
func sizesFromData() {
	for _, n := range []int{2, 300, 40} {
		rows := [][]int{{5}, nil, make([]int, n), {3, 1, 2}}
		for j := range rows[2] {
			rows[2][j] = j * 7 % n
		}
		first := &layer{width: int16(n), height: 3}
		layers, shape := []*layer{first, {dims: [3]int{1, 2 * n, 3}}}, []int{n, 1 << 40}
		out := make([][2]int, len(rows))
		gpu.For(len(rows), func(i int) {
			area := make([]float32, first.width*first.height)
			row, line := make([]int, len(rows[0])+shape[0]), make([]int, layers[i%2].dims[i%3])
			text := []byte("añb")
			text[0] += byte(i)
			out[i] = [2]int{median(rows[i]), len(area) + 10*len(row) + 100*len(line) + int(text[i%2])}
		})
		fmt.Println(out)
	}
}

// Sizes that only folding shows to be constant, and that do not depend on the thread although they name it.
func sizesThatCancel() {
	data, out := make([]int, 400), make([][3]int, 4)
	for _, w := range []int{3, 100} {
		gpu.For(len(out), func(i int) {
			own := layer{width: 70}
			row, fixed := data[i*w:(i+1)*w], data[i*25:i*25+25]
			out[i] = [3]int{median(row) + len(make([]int, len(row))), median(fixed), len(make([]int, own.width))}
		})
		fmt.Println(out)
	}
}

type Sizer interface{ Size() int }

func (v Var) Size() int { return int(v) }

func sizesBehindLinks() {
	arrays := []*gpu.Array[byte]{gpu.Alloc[byte](3), gpu.Alloc[byte](50)}
	sizers, least, out := []Sizer{Var(40), Var(200)}, Sizer(Var(90)), make([]int, 2)
	gpu.For(len(out), func(i int) {
		out[i] = len(make([]int, arrays[i].Len())) + len(make([]int, least.Size()+sizers[i].Size()))
	})
	fmt.Println(out)
}

func sorts() {
	ints, floats, found := [][]int{{3, 1, 2}}, [][]float64{{1, math.NaN(), -2}}, []int{0}
	gpu.For(1, func(i int) {
		sort.Sort(sort.IntSlice(ints[i]))
		sort.Stable(sort.Float64Slice(floats[i]))
		if at, ok := sort.Find(3, func(j int) int { return 3 - ints[i][j] }); ok {
			found[i] = at
		}
	})
	fmt.Println(ints, floats, found)
}

type body struct {
	name  string
	trail []int
	force Expr
	at    float64
}

func (b body) moved() body {
	push, _ := b.force.Eval(nil)
	b.at += push
	b.trail[0]++
	return b
}

// Storing a whole element changes none of its strings, slices and interfaces.
func wholeElements() {
	bodies := []body{{"a", []int{1}, Num(2), 1}, {"b", []int{5, 6}, Var(0), 10}}
	gpu.For(len(bodies), func(i int) { bodies[i] = bodies[i].moved() })
	groups := [][]body{bodies[1:], bodies[:1]}
	gpu.For(len(groups), func(i int) {
		for j := range groups[i] {
			groups[i][j] = groups[i][j].moved()
		}
	})
	fmt.Println(bodies)
}

type Chain interface{ Sum(base int) (int, error) }

type Link[T int8 | int16 | int32 | int64, N any] struct {
	Value T
	Next  Chain
}

func (l Link[T, N]) Sum(base int) (int, error) {
	if l.Value < 0 {
		return base, Unbound{int(l.Value)}
	}
	if l.Value == 0 {
		return base, nil
	}
	return l.Next.Sum(2*base + int(l.Value))
}

func links[N any](next Chain) Chain {
	return Link[int8, N]{1, Link[int16, N]{2, Link[int32, N]{3, Link[int64, N]{4, next}}}}
}

// So many types share one switch.
func manyTypes() {
	long := func(end Chain) Chain { return links[int](links[bool](links[Num](links[Var](end)))) }
	chains := []Chain{long(Link[int8, int]{}), long(Link[int8, int]{Value: -1}), long(Link[int8, int]{}), long(nil)}
	out := make([][3]int, len(chains))
	err := gpu.Try(func() {
		gpu.For(len(chains), func(i int) {
			sum, err := chains[i].Sum(i)
			if out[i][0] = sum; err != nil {
				out[i][1] = err.(Unbound).Index
			}
			if chains[i] == chains[0] {
				out[i][2] = 1
			}
		})
	})
	fmt.Printf("%v %.64s\n", out, err)
}

func deferredOnNil() {
	reached := []bool{false}
	err := gpu.Try(func() {
		gpu.For(1, func(int) {
			var e Expr
			defer e.Eval(nil)
			reached[0] = true
		})
	})
	fmt.Println(reached, err != nil)
}

func main() {
	expressions()
	sizesFromData()
	sizesThatCancel()
	sizesBehindLinks()
	sorts()
	wholeElements()
	manyTypes()
	deferredOnNil()
}
