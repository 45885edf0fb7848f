// Compares each algorithm with package slices or a plain loop, on seeded inputs of awkward sizes.
// The arguments are the seed, one in how many element types to try, and the longest input.
package main

import (
	"bytes"
	"cmp"
	"fmt"
	"gpu"
	"gpu/algo"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"unsafe"
)

var (
	random         *rand.Rand
	oneIn, longest int
	failed         bool
)

// edges are the sizes at which a kernel gets another warp, strip, tile, block or level.
var edges = []int{32, 64, 128, 256, 512, 1024, 1792, 2048, 3584, 4096, 6144, 16384, 65536, 262144, 1 << 20, 1 << 22}

// sizes returns the smallest sizes, and some beside an edge.
func sizes() []int {
	list := []int{0, 1, 2 + random.IntN(30)}
	fitting := slices.DeleteFunc(slices.Clone(edges), func(n int) bool { return n >= longest })
	for range 3 {
		list = append(list, fitting[random.IntN(len(fitting))]+random.IntN(3)-1)
	}
	return append(list, longest-random.IntN(longest/4))
}

func bytesOf[T any](s []T) []byte {
	var v T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(v)))
}

// same compares bits, so T must have no padding.
func same[T any](what string, got, want []T) {
	if len(got) == len(want) && bytes.Equal(bytesOf(got), bytesOf(want)) {
		return
	}
	i := 0
	for i < min(len(got), len(want)) && bytes.Equal(bytesOf(got[i:i+1]), bytesOf(want[i:i+1])) {
		i++
	}
	failed = true
	fmt.Printf("%s: %T of length %d, want %d; from [%d] %v, want %v\n",
		what, got, len(got), len(want), i, got[i:min(i+4, len(got))], want[i:min(i+4, len(want))])
}

// toDevice often gives an array that is not aligned.
func toDevice[T any](s []T) *gpu.Array[T] {
	skip := random.IntN(2)
	a := gpu.Alloc[T](len(s)+skip).Slice(skip, len(s)+skip)
	a.CopyFrom(s)
	return a
}

// numbers returns any bits, few values, one value, or the special values.
func numbers[T gpu.Real](n int) []T {
	s := make([]T, n)
	gpu.Random(bytesOf(s), random.Uint64(), 0, 255)
	switch random.IntN(6) {
	case 0:
		gpu.Random(s, random.Uint64(), 0, 100)
	case 1:
		gpu.Fill(s, 7)
	case 2:
		var zero, one T = 0, 1
		special := []T{zero, -zero, one, -one, 127}
		if one/2 != 0 {
			for _, x := range []float64{math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), 1e-45} {
				special = append(special, T(x))
			}
		} else {
			sign := uint64(1) << (8*unsafe.Sizeof(one) - 1)
			special = append(special, T(sign), T(sign-1))
		}
		for i := range s {
			s[i] = special[random.IntN(len(special))]
		}
	}
	return s
}

// stableOrder returns the indices of s in sorted order.
func stableOrder[T any](s []T, compare func(a, b T) int) []int {
	order := make([]int, len(s))
	gpu.Sequence(order, 0, 1)
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(compare(s[i], s[j]), i-j) })
	return order
}

func pick[T any](s []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = s[index]
	}
	return picked
}

// ordering tries what needs an order, with values that are made from their index.
func ordering[K gpu.Real, V any](value func(i int) V) {
	if random.IntN(oneIn) != 0 {
		return
	}
	for _, n := range sizes() {
		keys, values := numbers[K](n), make([]V, n)
		for i := range values {
			values[i] = value(i)
		}
		order := stableOrder(keys, cmp.Compare[K])
		sorted := pick(keys, order)

		a := toDevice(keys)
		algo.Sort(a)
		same("Sort", a.ToHost(), sorted)

		a, v := toDevice(keys), toDevice(values)
		algo.SortByKey(a, v)
		same("SortByKey's keys", a.ToHost(), sorted)
		same("SortByKey's values", v.ToHost(), pick(values, order))

		a = toDevice(keys)
		descending := stableOrder(keys, func(a, b K) int { return cmp.Compare(b, a) })
		for _, k := range []int{min(n, 1), random.IntN(min(n, 600) + 1), n} {
			top, indices := algo.TopK(a, k)
			same("TopK's indices", indices.ToHost(), descending[:k])
			same("TopK's values", top.ToHost(), pick(keys, descending[:k]))
		}
		algo.SortFunc(a, cmp.Compare[K])
		same("SortFunc", a.ToHost(), sorted)

		if n > 0 && sorted[0] == sorted[0] {
			same("Min and Max", []bool{a.Min() == sorted[0], a.Max() == sorted[n-1]}, []bool{true, true})
		}
	}
}

// combining tries what takes any element. op must be exactly associative, and key gives a small number.
func combining[T any](value func(i int) T, identity T, op func(a, b T) T, key func(T) int) {
	if random.IntN(oneIn) != 0 {
		return
	}
	for _, n := range sizes() {
		s, offset := make([]T, n), random.IntN(1000)
		for i := range s {
			s[i] = value(i + offset)
		}
		scans(s, identity, op)
		selections(s, key)
		runs(s, op)

		compare := func(a, b T) int { return key(a) - key(b) }
		a := toDevice(s)
		algo.SortFunc(a, compare)
		same("SortFunc", a.ToHost(), pick(s, stableOrder(s, compare)))
	}
}

func scans[T any](s []T, identity T, op func(a, b T) T) {
	n, want := len(s), []T{identity}
	for i, v := range s {
		want = append(want, op(want[i], v))
	}
	src, dst := toDevice(s), gpu.Alloc[T](n)
	algo.Scan(dst, src, identity, op)
	same("Scan", dst.ToHost(), want[1:])
	algo.ExclusiveScan(src, src, identity, op)
	same("ExclusiveScan in place", src.ToHost(), want[:n])

	both := toDevice(append(slices.Clone(s), identity))
	algo.Scan(both.Slice(1, n+1), both.Slice(0, n), identity, op)
	same("Scan of arrays that overlap", both.ToHost()[1:], want[1:])
}

func selections[T any](s []T, key func(T) int) {
	a, limit, bins := toDevice(s), random.IntN(4)*40, []int{0, 7, 90, 12001}[random.IntN(4)]
	var indices []int
	counts, sum, least := make([]int, bins), 0, math.MaxInt
	for i, v := range s {
		k := key(v)
		if sum, least = sum+k*i, min(least, k-i); k < limit {
			indices = append(indices, i)
		}
		if k >= 3 && k-3 < bins {
			counts[k-3]++
		}
	}
	same("Filter", algo.Filter(a, func(v T) bool { return key(v) < limit }).ToHost(), pick(s, indices))
	same("Where", algo.Where(len(s), func(i int) bool { return key(a.At(i)) < limit }).ToHost(), indices)
	same("Histogram", algo.Histogram(len(s), bins, func(i int) int { return key(a.At(i)) - 3 }).ToHost(), counts)
	lesser := func(a, b int) int { return min(a, b) }
	same("Sum and Reduce", []int{
		algo.Sum(len(s), func(i int) int { return key(a.At(i)) * i }),
		algo.Reduce(len(s), math.MaxInt, func(i int) int { return key(a.At(i)) - i }, lesser),
	}, []int{sum, least})
}

// runs has keys that are equal but differ in their bits, and keys that equal nothing.
func runs[T any](s []T, op func(a, b T) T) {
	keys, length := make([]float32, len(s)), []int{1, 3, 300, 5000}[random.IntN(4)]
	var firsts []float32
	var totals []T
	for i, v := range s {
		if i == 0 || random.IntN(length) == 0 {
			keys[i] = float32([]float64{0, 1, 2, 3, math.NaN()}[random.IntN(5)])
		} else if keys[i] = keys[i-1]; keys[i] == 0 {
			keys[i] = -keys[i]
		}
		if last := len(totals) - 1; i > 0 && keys[i] == keys[i-1] {
			totals[last] = op(totals[last], v)
		} else {
			firsts, totals = append(firsts, keys[i]), append(totals, v)
		}
	}
	gotKeys, gotTotals := algo.ReduceByKey(toDevice(keys), toDevice(s), op)
	same("ReduceByKey's keys", gotKeys.ToHost(), firsts)
	same("ReduceByKey's totals", gotTotals.ToHost(), totals)
}

// A line is the map from x to A*x + B. Composing lines is not commutative.
type line[T ~uint8 | ~uint16 | ~uint32 | ~uint64] struct{ A, B T }

func lines[T ~uint8 | ~uint16 | ~uint32 | ~uint64]() {
	combining(func(i int) line[T] { return line[T]{T(2*i + 1), T(i * i / 7)} }, line[T]{1, 0},
		func(f, g line[T]) line[T] { return line[T]{g.A * f.A, g.A*f.B + g.B} },
		func(f line[T]) int { return int(f.B % 101) })
}

func sums[T algo.Number](from func(int) T, to func(T) int) {
	combining(func(i int) T { return from(i * i % 101 / 50) }, 0, func(a, b T) T { return a + b }, to)
}

func reals[T gpu.Real]() { sums(func(i int) T { return T(i) }, func(v T) int { return int(v) * 50 }) }

// record is too large to be kept in registers.
type record [70]uint16

func records(i int) (r record) {
	r[0], r[33], r[69] = uint16(i), uint16(i*i), uint16(i>>16)
	return r
}

// disorders checks that a comparison that is no ordering loses nothing.
func disorders() {
	calls := gpu.Alloc[uint32](1)
	for i, compare := range []func(a, b int) int{
		func(a, b int) int { return -1 },
		func(a, b int) int { return (a*31+b*17)*2654435761>>13%3 - 1 },
		func(a, b int) int { return (a-b+3000000)%3 - 1 },
		func(a, b int) int { return int(gpu.AtomicAdd(&calls.Data()[0], 1)*2654435761>>31) - 1 },
	} {
		s := make([]int, longest/2+i)
		gpu.Sequence(s, 0, 1)
		a := toDevice(s)
		algo.SortFunc(a, compare)
		algo.Sort(a)
		same("SortFunc without an ordering", a.ToHost(), s)
	}
}

type collective struct{ Scan, Total, WarpScan, WarpTotal line[uint32] }

func compose(f, g line[uint32]) line[uint32] { return line[uint32]{g.A * f.A, g.A*f.B + g.B} }

func collect(out []collective, in []line[uint32]) {
	t, d := gpu.ThreadIdx(), gpu.BlockDim()
	i := (t.Z*d.Y+t.Y)*d.X + t.X
	for range 2 {
		out[i] = collective{algo.BlockScan(in[i], compose), algo.BlockReduce(in[i], compose),
			algo.WarpScan(in[i], compose), algo.WarpReduce(in[i], compose)}
	}
}

func collectives() {
	blocks := [][]int{{1, 1, 1}, {31, 1, 1}, {33, 1, 1}, {5, 7, 3}, {32, 31, 1}, {16, 8, 8}}
	for _, block := range append(blocks, []int{1 + random.IntN(1024), 1, 1}) {
		n := block[0] * block[1] * block[2]
		in, got, want := make([]line[uint32], n), make([]collective, n), make([]collective, n)
		for i := range in {
			in[i] = line[uint32]{random.Uint32() | 1, random.Uint32()}
			if want[i].Scan, want[i].WarpScan = in[i], in[i]; i > 0 {
				want[i].Scan = compose(want[i-1].Scan, in[i])
			}
			if i%32 > 0 {
				want[i].WarpScan = compose(want[i-1].WarpScan, in[i])
			}
		}
		for i := range want {
			want[i].Total, want[i].WarpTotal = want[n-1].Scan, want[min(i|31, n-1)].WarpScan
		}
		gpu.Launch(collect, gpu.Grid(1).Block(block...), got, in)
		same(fmt.Sprint("collectives of ", block), got, want)
	}
}

func argument(i int) int {
	n, err := strconv.Atoi(os.Args[i])
	if err != nil {
		panic(err)
	}
	return n
}

type celsius float32

func main() {
	random, oneIn, longest = rand.New(rand.NewPCG(uint64(argument(1)), 0)), argument(2), argument(3)
	index := func(i int) int { return i }
	narrow := func(i int) int32 { return int32(i) }
	ordering[int](narrow)
	ordering[int8](index)
	ordering[int16](records)
	ordering[int32](narrow)
	ordering[int64](func(i int) [3]byte { return [3]byte{byte(i), byte(i >> 8), byte(i >> 16)} })
	ordering[uint](func(i int) bool { return i%3 == 0 })
	ordering[uint8](records)
	ordering[uint16](func(i int) complex128 { return complex(float64(i), 1) })
	ordering[uint32](func(int) struct{} { return struct{}{} })
	ordering[uint64](index)
	ordering[uintptr](narrow)
	ordering[float32](index)
	ordering[float64](narrow)
	ordering[celsius](func(i int) [5]int32 { return [5]int32{4: int32(i)} })

	lines[uint8]()
	lines[uint16]()
	lines[uint32]()
	lines[uint64]()
	reals[int8]()
	reals[int32]()
	reals[float32]()
	reals[float64]()
	sums(func(i int) complex128 { return complex(float64(i), 1) }, func(z complex128) int { return int(real(z)) * 50 })
	combining(func(i int) bool { return i%5 == 0 }, false, func(a, b bool) bool { return a != b },
		func(b bool) int {
			if b {
				return 50
			}
			return 0
		})
	combining(records, record{}, func(a, b record) record { a[33] += b[33]; a[69] ^= b[69]; a[0] += b[0]; return a },
		func(r record) int { return int(r[33] % 101) })
	disorders()
	collectives()
	if failed {
		os.Exit(1)
	}
	fmt.Println("ok")
}
