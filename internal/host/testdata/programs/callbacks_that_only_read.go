// A callback that only reads takes a short way, which must give up unseen when it meets anything else.
package main

import (
	"cmp"
	"container/heap"
	"fmt"
	"runtime"
	"slices"
	"sort"
	"strings"
)

func numbers(n int) []int {
	list, seed := make([]int, n), uint32(1)
	for i := range list {
		seed = seed*1664525 + 1013904223
		list[i] = int(seed >> 24)
	}
	return list
}

var calls int

func counted(n int) int { calls++; return n }
func plain(n int) int   { return n }
func deep(n int) int {
	if n == 0 {
		return 0
	}
	return deep(n-1) + 1
}
func slow(n int) (sum int) {
	for i := range n / 254 * 100_000 {
		sum += i & 1
	}
	return n + sum
}
func allocates(n int) int { return len(make([]int, n)) }

func sortBy(key func(int) int) {
	defer func() {
		if r := recover(); r != nil {
			fmt.Println(r)
		}
	}()
	list := numbers(150)
	slices.SortFunc(list, func(a, b int) int { return cmp.Compare(key(a), key(b)) })
	fmt.Println(slices.IsSorted(list), calls)
}

// queue notes each step, which must be that of the compiled package.
type queue struct {
	items []int
	steps uint32
}

func (q *queue) note(step ...int) {
	for _, n := range step {
		q.steps = q.steps*31 + uint32(n)
	}
}
func (q *queue) Len() int           { q.note(1); return len(q.items) }
func (q *queue) Less(i, j int) bool { q.note(2, i, j); return q.items[i] < q.items[j] }
func (q *queue) Swap(i, j int)      { q.note(3, i, j); q.items[i], q.items[j] = q.items[j], q.items[i] }
func (q *queue) Push(x any)         { q.items = append(q.items, x.(int)) }
func (q *queue) Pop() any {
	last := q.items[len(q.items)-1]
	q.items = q.items[:len(q.items)-1]
	return last
}

func main() {
	table := make([]int, 255)
	for _, key := range []func(int) int{plain, counted, plain, deep, allocates, func(n int) int { return table[n+9] }} {
		sortBy(key)
	}
	two := []int{254, 254, 3}
	sort.Slice(two, func(i, j int) bool { return slow(two[i]) < slow(two[j]) })
	runtime.GC()
	fmt.Println(two, len(strings.Map(func(r rune) rune { return r + 100 }, strings.Repeat("aé", 300))))

	q := &queue{items: numbers(41)}
	heap.Init(q)
	for i, n := range numbers(200) {
		heap.Push(q, n*i)
		q.items[n%40] = n
		heap.Fix(q, n%40)
		if i%2 == 0 {
			q.note(heap.Pop(q).(int))
		} else {
			q.note(heap.Remove(q, n%42).(int))
		}
		q.note(sort.Search(n, func(k int) bool { q.note(k); return k >= i }))
	}
	fmt.Println(q.steps)
}
