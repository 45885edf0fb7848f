package ir

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// TestFoldingKeepsValues builds random expressions through the folder, and evaluates what comes out.
func TestFoldingKeepsValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	edges := []int64{0, 1, -1, 2, 31, 32, 64, 255, math.MinInt32, math.MaxInt32, math.MinInt64, math.MaxInt64}
	binary := []Op{Add, Add, Sub, Sub, Mul, Mul, And, Or, Xor, Min, Max, MinU, MaxU, Shl, Shr, ShrU}
	for range 2000 {
		f, typ := &Func{}, []Type{I32, I64}[r.IntN(2)]
		b := f.At(f.NewBlock())
		type known struct {
			*Value
			n int64
		}
		params := []int64{normalize(typ, r.Int64()), normalize(typ, edges[r.IntN(len(edges))])}
		pool := []known{{f.AddParam(Parameter{Type: typ}), params[0]}, {f.AddParam(Parameter{Type: typ}), params[1]}}
		var eval func(v *Value) int64
		eval = func(v *Value) int64 {
			switch v.Op {
			case Const:
				return v.Int
			case Param:
				return params[v.Int]
			}
			n, _ := v.Eval(eval(v.Args[0]), eval(v.Args[1]))
			return n
		}
		for range 8 {
			op, x, y := binary[r.IntN(len(binary))], pool[r.IntN(len(pool))], pool[r.IntN(len(pool))]
			if op.IsShift() || r.IntN(2) == 0 {
				y.Value = f.Const(map[bool]Type{true: I32, false: typ}[op.IsShift()], edges[r.IntN(len(edges))])
				y.n = y.Int
			}
			want, _ := f.NewValue(op, typ, x.Value, y.Value).Eval(x.n, y.n)
			v := b.Binary(op, x.Value, y.Value)
			if got := eval(v); got != want {
				t.Fatalf("%v of %d and %d gives %d, want %d, as %v in\n%s", op, x.n, y.n, got, want, v, f.Dump())
			}
			pool = append(pool, known{v, want})
		}
	}
}

// reaches reports whether a path leads from one block to another without entering avoid.
func reaches(from, to, avoid *Block) bool {
	seen := map[*Block]bool{avoid: true}
	var visit func(*Block) bool
	visit = func(b *Block) bool {
		if seen[b] {
			return false
		}
		seen[b] = true
		return b == to || slices.ContainsFunc(b.Succs, visit)
	}
	return visit(from)
}

// TestDominatorsAndLoops compares them with their definitions, on graphs that need not be reducible.
func TestDominatorsAndLoops(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		f := &Func{}
		for range 2 + r.IntN(10) {
			f.NewBlock()
		}
		for _, b := range f.Blocks {
			for range 2 {
				if s := f.Blocks[1+r.IntN(len(f.Blocks)-1)]; !slices.Contains(b.Succs, s) {
					b.AddEdge(s)
				}
			}
		}
		nest := f.Loops()
		for _, a := range nest.Order {
			header := nest.Of(a) != nil && nest.Of(a).Header == a
			for _, b := range nest.Order {
				if want := !reaches(f.Blocks[0], b, a); nest.Dominates(a, b) != want {
					t.Fatalf("%v dominates %v: want %v", a, b, want)
				}
				want := slices.ContainsFunc(a.Preds, func(latch *Block) bool {
					return nest.Reachable(latch) && nest.Dominates(a, latch) && (a == b || reaches(b, latch, a))
				})
				if got := header && nest.Of(a).Contains(b); got != want {
					t.Fatalf("the loop at %v contains %v: want %v", a, b, want)
				}
			}
		}
	}
}
