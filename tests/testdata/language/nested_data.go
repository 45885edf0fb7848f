// Nested data keeps its sharing, its cycles and its equality, and only what the kernel uses has to travel.
package main

import (
	"fmt"
	"gpu"
	"strings"
	"sync"
)

type node struct {
	name       string
	notes      map[string]int
	value      int32
	prev, next *node
	peers      []*node
	inner      *int32
	freed      *gpu.Array[int]
}

type expr interface{ eval(x int) int }

type variable struct{}
type number int
type sum []expr
type product struct{ left, right expr }
type call struct {
	f   func(int) int
	arg expr
}

func (variable) eval(x int) int { return x }
func (n number) eval(int) int   { return int(n) }
func (s sum) eval(x int) (total int) {
	for _, term := range s {
		total += term.eval(x)
	}
	return total
}
func (p *product) eval(x int) int { return p.left.eval(x) * p.right.eval(x) }
func (c call) eval(x int) int     { return c.f(c.arg.eval(x)) }

func tabulate(out []int, e expr) { out[gpu.GlobalIdx().X] = e.eval(gpu.GlobalIdx().X) }

type talkative struct{}

func (talkative) eval(int) int { return len(fmt.Sprint(1)) }

type stack struct {
	items []int
	top   int
}

func firstLine(f func()) string {
	text, _, _ := strings.Cut(fmt.Sprint(gpu.Try(f)), "\n")
	return text
}

func main() {
	freed := gpu.Alloc[int](1)
	freed.Free()
	ring := make([]node, 5)
	var all []*node
	for i := range ring {
		all = append(all, &ring[i])
	}
	for i := range ring {
		ring[i] = node{"n", map[string]int{}, int32(i), all[(i+4)%5], all[(i+1)%5], all[i:], &ring[4-i].value, freed}
	}
	out := make([]int, 5)
	gpu.For(5, func(i int) {
		start := &ring[i]
		for n := start.next; n != start; n = n.next {
			if n.next.prev == n && n.peers[0] == n && n.inner != &start.value {
				out[i]++
			}
		}
	})
	fmt.Println("a ring", out)

	gpu.For(5, func(i int) {
		for _, peer := range all[i].peers {
			gpu.AtomicAdd(peer.inner, 10)
		}
	})
	fmt.Println("inner pointers", ring[0].value, ring[4].value, ring[0].name, ring[0].next == &ring[1])

	flat := []int{1, 2, 3, 4, 5, 6}
	rows := [][]int{flat[:4], flat[2:], flat[3:3], nil}
	gpu.For(1, func(i int) {
		rows[i][3] = 40
		out[0], out[1] = rows[i+1][1], flat[3]
		flat[2] = 30
		out[2], out[3], out[4] = rows[i][2], 0, len(rows[i+2])
		if rows[i+2] != nil && rows[i+3] == nil {
			out[3] = 1
		}
	})
	fmt.Println("overlapping rows", out, flat)

	offset := 100
	var e expr = sum{variable{}, &product{variable{}, sum{number(2), variable{}}}}
	for range 3 {
		gpu.Launch(tabulate, gpu.Grid(1).Block(5), out, e)
		fmt.Println("an expression", out, e.eval(4))
		e = sum{e, call{func(x int) int { return x + offset }, e}, number(offset)}
	}
	fmt.Println(firstLine(func() { gpu.Launch(tabulate, gpu.Grid(1).Block(5), out, nil) }))

	// A type that cannot be compiled spoils only the launches that have it.
	terms := []expr{number(1), talkative{}}
	evaluate := func() { gpu.For(len(terms), func(i int) { out[i] = terms[i].eval(i) }) }
	fmt.Println(strings.Contains(gpu.Try(evaluate).Error(), "cannot call fmt.Sprint"))
	terms[1] = variable{}
	fmt.Println(gpu.Try(evaluate), out[:2])

	stacks := []stack{{items: make([]int, 1, 4)}, {items: make([]int, 0, 2)}}
	gpu.For(2, func(i int) {
		s := &stacks[i]
		s.top = len(append(s.items, cap(s.items), 7))
	})
	fmt.Println("spare capacity", stacks[0].items[:4], stacks[1].items[:2], stacks[0].top, len(stacks[0].items))

	a, b := gpu.ToDevice([]int{1, 2, 3}), gpu.ToDevice([]int{4})
	arrays := []*gpu.Array[int]{a, a.Slice(1, 3), nil, b, a}
	gpu.For(1, func(i int) {
		before := arrays[i+1].At(0)
		a.Data()[1] = 20
		out[0], out[1], out[2] = before, arrays[i+1].At(0), 0
		if arrays[i] == arrays[i+4] && arrays[i] == a && arrays[i+2] == nil && arrays[i+3] != a {
			out[2] = 1
		}
	})
	fmt.Println("arrays", out[:3])
	b.Free()
	fmt.Println(strings.Contains(gpu.Try(func() { gpu.For(1, func(i int) { out[i] = arrays[i].Len() }) }).Error(),
		"arrays[3]: use after free"))

	// Launches and goroutines write neighbouring bytes and fields of the same rows.
	type cell struct {
		small [3]uint8
		large float64
	}
	cells := [][]cell{make([]cell, 500), make([]cell, 500)}
	var wg sync.WaitGroup
	for part := range 3 {
		wg.Go(func() { gpu.For(1000, func(i int) { cells[i%2][i/2].small[part] = uint8(part + 1) }) })
	}
	for i := range 1000 {
		cells[i%2][i/2].large = 0.5
	}
	wg.Wait()
	kinds := map[cell]int{}
	for i := range 1000 {
		kinds[cells[i%2][i/2]]++
	}
	fmt.Println(kinds)
}
