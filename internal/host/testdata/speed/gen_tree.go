// Builds and evaluates expression trees through an interface, and takes them apart with a type switch.
package main

import (
	"fmt"
	"os"
)

type Expr interface{ Eval(x float64) float64 }

type (
	Num float64
	Var struct{}
	Add struct{ L, R Expr }
	Mul struct{ L, R Expr }
	Neg struct{ E Expr }
)

func (n Num) Eval(float64) float64    { return float64(n) }
func (Var) Eval(x float64) float64    { return x }
func (a *Add) Eval(x float64) float64 { return a.L.Eval(x) + a.R.Eval(x) }
func (m Mul) Eval(x float64) float64  { return float64(m.L.Eval(x) * m.R.Eval(x)) }
func (n Neg) Eval(x float64) float64  { return -n.E.Eval(x) }

func grow(depth, seed int) Expr {
	switch {
	case depth == 0 && seed%2 == 0:
		return Var{}
	case depth == 0:
		return Num(float64(seed%7) / 8)
	case seed%5 == 0:
		return Neg{grow(depth-1, seed*7%1009+1)}
	case seed%5 < 3:
		return Mul{grow(depth-1, seed*3%1009+1), grow(depth-1, seed*5%1009)}
	}
	return &Add{grow(depth-1, seed*11%1009), grow(depth-1, seed*13%1009+2)}
}

func size(e Expr) int {
	switch e := e.(type) {
	case *Add:
		return 1 + size(e.L) + size(e.R)
	case Mul:
		return 1 + size(e.L) + size(e.R)
	case Neg:
		return 1 + size(e.E)
	}
	return 1
}

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func main() {
	trees, n := 600, 36
	if len(os.Args) > 1 && os.Args[1] == "small" {
		trees, n = 3, 18
	}
	nodes, positive := 0, 0
	for seed := range trees {
		e := grow(12, seed)
		nodes += size(e)
		for i := range 10 {
			if e.Eval(float64(i)/10) > 0 {
				positive++
			}
		}
	}
	fmt.Println(nodes, positive, fib(n))
}
