package kernelgen

// world is the program around the kernels that work on host data. It builds a graph with sharing, cycles,
// nil and pointers into the middle of things, launches a kernel on it, and prints all its numbers.
const world = `
type node struct {
	key, val    int // no kernel writes key
	hits        int32
	arr         [4]int16
	name        string
	data        []int
	next, other *node
	kids        []*node
	ref         *int
	shape       shape
	f           func(int) int
}

type holder struct {
	n      node
	ps     [3]*node
	rows   [][]int
	shapes []shape
	errs   []error
	table  [70]int32
	seen   map[int]bool
}

type shape interface{ area(int) int }

type square struct{ side int }
type mixed struct {
	small int8
	big   float64
	flag  bool
}
type wrap struct{ inner shape }
type empty struct{}

func (s square) area(x int) int { return s.side * x }
func (m mixed) area(x int) int {
	if m.flag {
		return int(m.small)
	}
	return int(m.big) - x
}
func (w wrap) area(x int) int { return areaOf(w.inner, x+1) }
func (empty) area(int) int    { return 5 }
func (n *node) area(x int) int {
	if n == nil {
		return -3
	}
	return n.key + x
}

func areaOf(s shape, x int) int {
	if s == nil {
		return -1
	}
	return s.area(x)
}

type short struct{ by, of int }
type during struct{ err error }

func (short) Error() string     { return "short" }
func (d during) Error() string  { return fmt.Sprint("during ", d.err) }
func (d during) Unwrap() error { return d.err }

var (
	errA, errB = errors.New("a"), errors.New("b")
	g          holder
	gp         *node
	gs         shape
)

func attempt(x int) error {
	switch x & 3 {
	case 0:
		return errA
	case 1:
		return short{x, 2}
	case 2:
		return during{errB}
	}
	return nil
}

func either(first bool, a, b *node) *node {
	if first {
		return a
	}
	return b
}

func far(n *node, steps int) *node {
	if n == nil || steps <= 0 {
		return n
	}
	return far(n.next, steps-1)
}

func visit(n *node, depth int) (keys int) {
	if n == nil || depth <= 0 {
		return 0
	}
	atomicAdd(&n.hits, 1)
	return n.key + visit(n.next, depth-1) - visit(n.other, depth-2)
}

func grown(s shape, depth int) shape {
	if depth <= 0 {
		return s
	}
	return grown(mixed{int8(depth), float64(areaOf(s, 1) & 255), depth == 2}, depth-1)
}

func at(x, n int) int { return int(uint(x) % uint(max(n, 1))) }

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

type kernel func(out []int, p, q *node, h holder, hp *holder, nodes []node, s shape, n int)

type random uint64

func (r *random) below(n int) int {
	*r = *r*6364136223846793005 + 1442695040888963407
	return int(*r>>33) % n
}

func try(number int, k kernel, threads int) {
	r := random(number)
	nodes, flat, other := make([]node, 3), []int{9, 8, 7, 6, 5, 4, 3, 2}, new(holder)
	all := []*node{&nodes[0], &nodes[1], &nodes[2], &g.n, &other.n, new(node), nil}
	any := func() *node { return all[r.below(len(all))] }
	part := func() []int { from := r.below(6); return flat[from : from+1+r.below(3)] }
	shapes := []shape{square{2}, mixed{-3, 9, false}, empty{}, any(), wrap{square{4}}, nil}
	some := shapes[r.below(3):][:2+r.below(3)]
	functions := []func(int) int{func(x int) int { return x + nodes[1].key }, func(x int) int { return -x }}
	for _, h := range []*holder{&g, other} {
		*h = holder{ps: [3]*node{any(), any(), any()}, rows: [][]int{part(), nil, part()}, shapes: some}
		h.errs, h.table[69] = []error{nil, errA, during{errA}, short{1, 2}}[r.below(3):], 4
	}
	for i, n := range all[:6] {
		*n = node{key: i, val: 10 * i, name: "n", data: part(), next: any(), other: any(), kids: all[r.below(7):]}
		n.ref, n.shape, n.f = []*int{&flat[i], &all[r.below(6)].val}[i%2], some[r.below(len(some))], functions[r.below(2)]
	}
	gp, gs = any(), shapes[r.below(6)]
	out := make([]int, threads)
	outcome := launch(k, out, all[r.below(6)], any(), *other, []*holder{&g, other}[r.below(2)], nodes, shapes[r.below(6)], r.below(9))
	numbers := append(append(out, flat...), int(g.table[3]), int(other.table[3]))
	for _, n := range all[:6] {
		numbers = append(numbers, n.val, int(n.hits), int(n.arr[0]+3*n.arr[1]+5*n.arr[2]+7*n.arr[3]))
	}
	fmt.Println(number, numbers, outcome)
}
`

const worldOnDevice = `
func atomicAdd(p *int32, v int32) { gpu.AtomicAdd(p, v) }

func thread() int { return gpu.GlobalIdx().X }

func launch(k kernel, out []int, p, q *node, h holder, hp *holder, nodes []node, s shape, n int) string {
	err := gpu.Try(func() { gpu.Launch(k, gpu.Grid(1).Block(len(out)), out, p, q, h, hp, nodes, s, n) })
	text, _, _ := strings.Cut(fmt.Sprint(err), "\n")
	return text
}
`

const worldOnHost = `
var current int

func atomicAdd(p *int32, v int32) { *p += v }

func thread() int { return current }

func launch(k kernel, out []int, p, q *node, h holder, hp *holder, nodes []node, s shape, n int) string {
	var first any
	for current = range out {
		func() {
			defer func() {
				if fault := recover(); first == nil {
					first = fault
				}
			}()
			k(out, p, q, h, hp, nodes, s, n)
		}()
	}
	return strings.TrimSpace(fmt.Sprint(first))
}
`
