// defer, make and package slices in the forms that people write.
package main

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"gpu"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// compare runs f for some numbers on the host and in a kernel.
func compare(about string, f func(i int) int) {
	got, want := make([]int, 12), make([]int, 12)
	gpu.For(len(got), func(i int) { got[i] = f(i) })
	for i := range want {
		want[i] = f(i)
	}
	if fmt.Println(about, slices.Equal(got, want)); !slices.Equal(got, want) {
		fmt.Println(got, want)
	}
}

func hash[T int | byte](s []T) (h int) {
	for _, v := range s {
		h = 31*h + int(v) + 1
	}
	return h
}

type log struct{ digits int }

func (l *log) note(digit int) { l.digits = 10*l.digits + digit }

func noted(l *log, i int) int {
	var noter interface{ note(int) } = l
	defer noter.note(i % 10)
	if i++; i%2 == 0 {
		goto second
	}
	defer l.note(1)
	if i%3 == 0 {
		return l.digits
	}
second:
	defer func(before int) { l.note((before + i) % 10) }(i)
	i = 5
	return -l.digits
}

func depth(n int) (total int) {
	defer func() { total += n }()
	if n > 0 {
		return 2 * depth(n-1)
	}
	return 1
}

// Threads that return early still meet the others at a deferred barrier.
func rotate(out []int) {
	shared, t := gpu.Shared[[8]int](), gpu.ThreadIdx().X
	defer func() { out[t] = shared[(t+1)%8] }()
	defer gpu.SyncThreads()
	if shared[t] = t; t%2 == 0 {
		return
	}
	shared[t] = -t
}

type byAge []struct{ age, id int }

func (b byAge) Len() int           { return len(b) }
func (b byAge) Less(i, j int) bool { return b[i].age < b[j].age }
func (b byAge) Swap(i, j int)      { b[i], b[j] = b[j], b[i] }

func main() {
	compare("the order of deferred calls", func(i int) (sum int) {
		for j := range 3 {
			var l log
			sum += noted(&l, i+j)
			sum += l.digits
		}
		return sum
	})
	compare("defer in recursion", depth)
	compare("deferred built-ins", func(i int) int {
		a, b := []int{1, 2, i}, []int{4, 5, 6}
		func() {
			defer clear(a[:1])
			defer copy(b, a)
			a = a[1:]
		}()
		return hash(a) + hash(b)
	})
	out := make([]int, 8)
	gpu.Launch(rotate, gpu.Grid(1).Block(8), out)
	fmt.Println(out)
	gpu.For(2, func(i int) {
		defer fmt.Println("was", i)
		i += 10
		fmt.Println("is", i)
	})

	options := &struct {
		taps  []float32
		width int32
		wide  bool
	}{}
	for _, n := range []int{3, 100, 7} {
		options.taps, options.width, options.wide = make([]float32, n), int32(n), n == 7
		compare("make", func(i int) int {
			rounded := 1
			for rounded < n {
				rounded *= 2
			}
			if options.wide {
				rounded += 50
			}
			a, b := make([]int, 2*len(options.taps)+1), make([]byte, i%2, max(options.width, 8))
			c, rows := make([]int, rounded), make([][]int, min(i, 4))
			a[len(a)-1], c[i%len(c)] = i, n
			for j := range rows {
				rows[j] = a[j:]
			}
			return hash(a) + cap(b) + hash(c) + len(rows)
		})
	}
	for _, n := range []int{-1, 1 << 40} {
		err := gpu.Try(func() { gpu.For(1, func(i int) { out[i] = hash(make([]int, n)) }) })
		text, _, _ := strings.Cut(err.Error(), "\n")
		fmt.Println(text)
	}

	compare("sorting", func(i int) int {
		var room [200]int
		s := room[:i*i+i]
		for j := range s {
			s[j] = (j*j*7919 + i) % 1009
		}
		slices.SortStableFunc(s, func(a, b int) int { return cmp.Compare(a%10, b%10) })
		stable := hash(s)
		sort.Slice(s, func(a, b int) bool { return s[a] > s[b] })
		descending := hash(s)
		slices.Sort(s)
		return stable + 3*descending + 5*hash(s) + sort.SearchInts(s, 500)
	})
	compare("sort.Stable", func(i int) (h int) {
		people := make(byAge, 40)
		for j := range people {
			people[j].age, people[j].id = j*i%7, j
		}
		sort.Stable(people)
		for _, p := range people {
			h = 31*h + p.id
		}
		return h
	})
	compare("editing", func(i int) int {
		s := append(make([]int, 0, 30), 1, 2, 3, 4, 5, 6)
		s = slices.Insert(s, i%7, s[i%3:4]...)
		s = slices.Replace(s, i%4, 5, s[i/2:]...)
		s = slices.Delete(slices.Grow(s, 3), 1, 1+i%3)
		s = slices.AppendSeq(slices.DeleteFunc(s, func(v int) bool { return v == i }), slices.Values([]int{8, 9}))
		for chunk := range slices.Chunk(s, 3) {
			slices.Reverse(chunk)
		}
		return hash(s) + slices.Index(s, 4)
	})
	orders := []binary.ByteOrder{binary.LittleEndian, binary.BigEndian}
	compare("bytes", func(i int) int {
		b := utf8.AppendRune(make([]byte, 0, 32), rune(i*i*i*i*99))
		b = binary.BigEndian.AppendUint64(b, uint64(i)*0x0102030405060708)
		b = binary.NativeEndian.AppendUint16(b, 0xa9c3)
		last, _ := utf8.DecodeLastRune(b)
		return hash(b) + int(orders[i%2].Uint32(b[2:])) + int(last) + utf8.RuneCount(b) + utf8.RuneCountInString("añb"[:i%4])
	})
	err := gpu.Try(func() { gpu.For(1, func(i int) { binary.LittleEndian.PutUint32(make([]byte, 3), 1) }) })
	fmt.Printf("%.51s\n", err)
}
