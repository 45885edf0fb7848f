package main

import (
	"math"
	"math/big"
	"sync"

	"github.com/gpurepl/gpurepl/internal/tools/bigmath"
)

type number = bigmath.Real

// A target is a function to approximate on an interval. Beside its value at x it gives the weight
// that turns an error there into a relative error of the library function that uses the polynomial.
type target struct {
	lo, hi float64
	at     func(x number) (value, weight number)
}

type sample struct{ x, value, weight number }

// nodes returns Chebyshev points. They never fall on an end or, being even in number, on the middle,
// where many targets are 0/0.
var nodes = sync.OnceValue(func() []number {
	list := make([]number, 600)
	for i := range list {
		list[i] = bigmath.Cos(bigmath.Pi().Times(float64(i) + 0.5).Over(float64(len(list))))
	}
	return list
})

func (t target) samples() []sample {
	samples := make([]sample, len(nodes()))
	for i, cos := range nodes() {
		s := &samples[i]
		s.x = cos.Times(t.lo - t.hi).Plus(t.lo + t.hi).Shift(-1)
		s.value, s.weight = t.at(s.x)
		s.weight = s.weight.Abs()
	}
	return samples
}

// fit returns the coefficients, lowest first and each of so many bits, of a polynomial close to
// the best one, and its largest weighted error.
func fit(t target, terms int, bits uint) ([]number, float64) {
	samples := t.samples()
	c := remez(samples, terms)
	for i := range c {
		rounded := c[i].Round(bits, big.ToNearestEven)
		absorb(samples, c, i, c[i].Sub(rounded))
		c[i] = rounded
	}
	_, worst := peaks(samples, c)
	return c, worst
}

// remez runs the exchange algorithm over the samples.
func remez(samples []sample, terms int) []number {
	reference := make([]int, terms+1)
	for i := range reference {
		reference[i] = (2*i + 1) * len(samples) / (2 * len(reference))
	}
	for range 50 {
		system := make([][]number, len(reference))
		for i, at := range reference {
			s := samples[at]
			ripple := s.weight.Inverse().Times(float64(i%2*2 - 1))
			system[i] = append(powers(s.x, terms), ripple, s.value)
		}
		solution := solve(system)
		c, level := solution[:terms], math.Abs(solution[terms].Float64())
		found, worst := peaks(samples, c)
		if worst < 1.001*level {
			return c
		}
		reference = strongest(found, len(reference))
	}
	panic("the exchange does not converge")
}

type peak struct {
	at    int
	error float64
}

// peaks returns the largest error of each stretch of one sign, and the largest of all.
func peaks(samples []sample, c []number) (found []peak, worst float64) {
	for i, s := range samples {
		sum := bigmath.Of(0)
		for j := len(c) - 1; j >= 0; j-- {
			sum = sum.Mul(s.x).Add(c[j])
		}
		e := sum.Sub(s.value).Mul(s.weight).Float64()
		worst = max(worst, math.Abs(e))
		switch last := len(found) - 1; {
		case last < 0 || (e < 0) != (found[last].error < 0):
			found = append(found, peak{i, e})
		case math.Abs(e) > math.Abs(found[last].error):
			found[last] = peak{i, e}
		}
	}
	return found, worst
}

// strongest returns the places of n peaks in a row, dropping the weaker ends.
func strongest(found []peak, n int) []int {
	for len(found) > n {
		if math.Abs(found[0].error) < math.Abs(found[len(found)-1].error) {
			found = found[1:]
		} else {
			found = found[:len(found)-1]
		}
	}
	places := make([]int, n)
	for i := range places {
		places[i] = found[i].at
	}
	return places
}

// absorb makes up for what rounding took from coefficient i, by a least-squares change to the higher ones.
func absorb(samples []sample, c []number, i int, lost number) {
	moments := make([]number, 2*len(c))
	for j := range moments {
		moments[j] = bigmath.Of(0)
	}
	for _, s := range samples {
		term := s.weight.Mul(s.weight)
		for j := range moments {
			moments[j], term = moments[j].Add(term), term.Mul(s.x)
		}
	}
	var system [][]number
	for j := i + 1; j < len(c); j++ {
		row := append([]number(nil), moments[j+i+1:j+len(c)]...)
		system = append(system, append(row, moments[j+i].Mul(lost)))
	}
	for j, change := range solve(system) {
		c[i+1+j] = c[i+1+j].Add(change)
	}
}

func powers(x number, n int) []number {
	list := []number{bigmath.Of(1)}
	for len(list) < n {
		list = append(list, list[len(list)-1].Mul(x))
	}
	return list
}

// solve solves a linear system, given with its right side as the last column, and overwrites it.
func solve(rows [][]number) []number {
	n := len(rows)
	for i := range n {
		for j := i + 1; j < n; j++ {
			if rows[j][i].Abs().Sub(rows[i][i].Abs()).Sign() > 0 {
				rows[i], rows[j] = rows[j], rows[i]
			}
		}
		for j := range n {
			if j == i {
				continue
			}
			factor := rows[j][i].Div(rows[i][i])
			for k := i; k <= n; k++ {
				rows[j][k] = rows[j][k].Sub(factor.Mul(rows[i][k]))
			}
		}
	}
	solution := make([]number, n)
	for i, row := range rows {
		solution[i] = row[n].Div(row[i])
	}
	return solution
}
