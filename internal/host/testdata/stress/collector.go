// Keeps the only pointers to its data in native frames, while the collector runs, stacks grow and a profile is taken.
package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/pprof"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
)

type node struct {
	left, right *node
	name        string
	weights     []int
	extra       any
}

func grow(depth, seed int) *node {
	if depth == 0 {
		return nil
	}
	n := &node{name: strconv.Itoa(seed), weights: []int{seed, depth}}
	n.left, n.extra, n.right = grow(depth-1, seed*3), [2]string{n.name + "x", "y"}, grow(depth-1, seed*3+1)
	return n
}

func (n *node) all(yield func(*node) bool) {
	if n != nil && yield(n) {
		n.left.all(yield)
		n.right.all(yield)
	}
}

func (n *node) check() (sum int) {
	for each := range n.all {
		seed, _ := strconv.Atoi(each.name)
		if seed != each.weights[0] || each.extra.([2]string)[0] != each.name+"x" {
			panic("damaged: " + each.name)
		}
		sum += seed
	}
	return sum
}

// mirror moves pointers from the heap to registers and back, which needs the write barrier.
func mirror(n *node) *node {
	if n != nil {
		left, right := n.left, n.right
		n.left, n.right = nil, nil
		n.left, n.right = mirror(right), mirror(left)
	}
	return n
}

// deep holds a string and a slice in each of many frames, with Go's own frames in between.
func deep(n int, text string, list []*node) int {
	if n == 0 {
		runtime.Gosched()
		return len(text) + len(list)
	}
	own, kept := text[:1]+strconv.Itoa(n), append(list[:0:0], &node{name: "k"})
	var below int
	if n%50 == 0 {
		sort.Search(1, func(int) bool { below = deep(n-1, own, kept); return true })
	} else {
		below = deep(n-1, own, kept)
	}
	return below + len(own) + len(kept[0].name)
}

func many(a, b, c, d, e []int, f string, g *node) ([]int, []int, []int, []int, string, *node) {
	return append(e, 1), slices.Clone(a), append(b[:1:1], c...), d, f + "!", &node{left: g, name: f}
}

func guarded(n *node, fail bool) (name string, err error) {
	defer func(kept *node, text string) {
		if recover() != nil {
			name, err = kept.name+text, io.EOF
		}
	}(&node{name: n.name + "?"}, strings.Repeat("z", 3))
	if grow(3, 1); fail {
		panic(n)
	}
	return n.name + ".", nil
}

func work(id int, in <-chan *node, out chan<- *node) (sum int) {
	byName := map[string]*node{}
	byPair := map[struct{ a, b string }][]*node{}
	for round := range 12 {
		tree := mirror(mirror(grow(7, id+round)))
		out <- tree
		tree = <-in
		byName[tree.name] = tree
		for each := range tree.all {
			key := struct{ a, b string }{each.name[:1], strconv.Itoa(len(each.name))}
			byPair[key] = append(byPair[key], each)
		}
		f := many
		a, b, c, d, text, wrapped := f([]int{1}, []int{2}, []int{3}, []int{4}, []int{5}, strconv.Itoa(round), tree)
		name, err := guarded(tree, round%3 == 0)
		sum += wrapped.left.check() + a[1] + b[0] + c[1] + d[0] + len(text) + len(name) + deep(400, "d", nil)
		if err != nil {
			sum++
		}
	}
	for _, list := range byPair {
		slices.SortFunc(list, func(a, b *node) int { return strings.Compare(a.name+"", b.name+"") })
		sum += len(list)
	}
	for _, tree := range byName {
		sum += tree.check()
	}
	return sum
}

func main() {
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		panic(err)
	}
	defer pprof.StopCPUProfile()
	sums := make([]int, 6)
	var wg sync.WaitGroup
	for id := range sums {
		in, out := make(chan *node), make(chan *node)
		go func() {
			for tree := range out {
				in <- mirror(tree)
			}
		}()
		wg.Go(func() { sums[id] = work(id+1, in, out) })
	}
	wg.Wait()
	fmt.Println(sums)
}
