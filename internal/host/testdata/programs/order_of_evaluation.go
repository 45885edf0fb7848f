// The spec leaves these open; the output is that of the Go compiler.
package main

import (
	"encoding/json"
	"fmt"
)

type node struct{ left, right int }

type tree struct{ nodes []node }

func (t *tree) add() int {
	t.nodes = append(t.nodes[:len(t.nodes):len(t.nodes)], node{})
	return len(t.nodes) - 1
}

func decode(text string) (map[string]int, error) {
	var v map[string]int
	return v, json.Unmarshal([]byte(text), &v)
}

type pair struct {
	a, b int
	name string
}

var (
	n     int
	text  = "a"
	p     = pair{}
	table = map[int]int{}
	list  = []int{0}
	flag  bool
	small uint8
	ratio float64
	grid  [2]int
	boxed any = 0
)

func next() int {
	n++
	text += "x"
	p.a++
	table[0]++
	list = append(list, n)
	list[0]++
	flag = !flag
	small++
	ratio += 0.5
	grid[1]++
	boxed = n
	return n * 100
}

func sum(values ...int) (total int) {
	for _, v := range values {
		total += v
	}
	return total
}

func deref(q *pair) int { return q.a }

func two() (int, int) { return n, next() }

func (q pair) plus(k int) int { return q.a + k }

func main() {
	t := &tree{}
	root := t.add()
	t.nodes[root].left = t.add()
	t.nodes[root].right = t.add()
	fmt.Println(t.nodes)
	fmt.Println(decode(`{"a": 1}`))

	fmt.Println(n, next(), n)
	fmt.Println(n+1, -n, next(), next())
	fmt.Println(text, text+"!", next())
	fmt.Println(p.a, table[0], list[0], list, next())
	fmt.Println(len(list), list[:], []byte(text), next())
	fmt.Println(p, grid, next())
	fmt.Println(flag, small, ratio, next())
	fmt.Println(boxed, boxed.(int), next())
	fmt.Println(float64(n), int8(n), next())
	fmt.Println([]int{n, next(), n}, pair{a: n, b: next()}, &pair{a: n}, next())
	fmt.Println(&pair{a: n, b: next()}, &pair{n % 7, next(), text}, *[]*pair{{a: n, b: next()}}[0])
	built := &struct{ inner *pair }{&pair{a: n, b: next()}}
	fmt.Println(built.inner, (&pair{a: n}).plus(next()), deref(&pair{a: n}), next())
	fmt.Println(map[int]int{n: next()})
	fmt.Println(sum(n, n), n, sum(n, next()))
	fmt.Println(two())
	fmt.Println(n + next())
	fmt.Println(p.plus(next()))
	a, b := n, next()
	var c, d = n, next()
	before := n
	next()
	fmt.Println(a, b, c, d, before)
	n += next()
	table[n] = next()
	fmt.Println(n, table)
	if n < next()/100 {
		fmt.Println("read first")
	}
	ch := make(chan int, 1)
	ch <- n + next()
	fmt.Println(<-ch)
	defer fmt.Println(n, next())
}
