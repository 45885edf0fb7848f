// Native code has short ways for these, each of which must agree with the long one.
package main

import (
	"errors"
	"fmt"
	"math/bits"
	"math/cmplx"
	"strings"
)

var sum uint64

func note(values ...any) {
	for _, c := range []byte(fmt.Sprint(values...)) {
		sum = sum*131 + uint64(c)
	}
}

func section(name string, f func()) {
	defer func() { fmt.Println(name, sum, recover()) }()
	sum = 0
	f()
}

const long = "0123456789abcdefghij"

func compareStrings() {
	texts := []string{"\xff", "é", long[:16] + "!", long[:17] + "!"}
	for n := range len(long) + 1 {
		texts = append(texts, strings.Clone(long[:n]), long[:max(n-1, 0)]+"?")
	}
	for _, x := range texts {
		note(x == "", x == "0", "012" == x, x != "0123456", x == "0123456789abcde", x == "0123456789abcdef", x == long)
		note(x < "0123", strings.HasPrefix(x, "01234"), strings.HasSuffix(x, "e?"), strings.HasSuffix(x, ""))
		for _, y := range texts {
			note(x == y, x < y, x >= y, strings.Compare(x, y), strings.HasPrefix(x, y), strings.HasSuffix(x, y))
		}
	}
}

func borrowBytes() {
	b, counts := []byte("aa"), map[string]int{}
	change := func() string { b[1]++; return string(b) }
	for i := range 600 {
		b[0] = byte(i % 7)
		counts[string(b)]++
		kept := string(b)
		note(counts[string(b)], string(b) == "\x03a", kept == change(), kept, string([]rune(kept)))
	}
	note(counts)
}

type key struct {
	name string
	_    int
	x    float64
	held any
}

func compareFields() {
	one, zero := errors.New("one"), 0.0
	keys := []key{{}, {name: "a"}, {x: zero / zero}, {held: one}, {held: errors.New("one")}, {held: 1}, {held: int8(1)}}
	for range 20 {
		for _, a := range keys {
			for _, b := range keys {
				note(a == b, a.held == b.held, key{name: "b", held: keys} == key{name: a.name, held: keys})
			}
		}
	}
	keys[0].held = keys
	note(keys[0] == keys[0])
}

type layer struct {
	rows [][]float32
	mask [40]bool
}

func clearLoops() {
	for n := range 40 {
		l, index := &layer{rows: [][]float32{make([]float32, 50), make([]float32, 50)}}, make([]int, 30)
		for i := range 30 {
			l.rows[0][i], l.rows[1][i], l.rows[1][i+20], l.mask[i], index[i] = 1, 2, 3, true, 1
		}
		for i := range l.rows[0][:n] {
			l.rows[1][i] = 0
		}
		for i := range l.mask {
			l.mask[i] = false
		}
		lists := [][]int{make([]int, 30), index}
		for i := range index {
			lists[index[0]][i] = 0
		}
		clear(l.rows[0][n/2 : n])
		note(l, index)
	}
	short := []byte(long)
	defer func() { note(short) }()
	for i := range make([]int, 30) {
		short[i] = 0
	}
}

func boxIntegers() {
	var kept []any
	for i := -300; i < 300; i++ {
		kept = append(kept, i, int8(i), uint16(i), int32(i), i%2 == 0)
	}
	note(kept)
}

func bitsAndComplex() {
	x := uint64(1)
	for i := range uint64(600) {
		x = x*6364136223846793005 + i
		note(bits.Sub64(x, x-i%3+1, i&1))
		note(bits.Sub64(x, x<<9, i&1))
		note(bits.Reverse64(x), bits.Reverse32(uint32(x)), bits.Reverse8(uint8(x)), cmplx.Conj(complex(1, float64(i))))
	}
}

var keptRows [][]int

func fill(row []int, depth int) []int {
	if row[depth%len(row)] += depth; depth > 0 {
		return fill(row, depth-1)
	}
	return row
}

func total(row *[4]int, depth int) int {
	if row[depth%4]++; depth == 0 {
		return copy(row[1:], append(row[:1], 9))
	}
	return row[1] + total(row, depth-1)
}

func keepSecond(first, second []int, depth int) {
	if first[0]++; depth > 0 {
		keepSecond(first, second[:], depth-1)
	} else {
		keptRows = append(keptRows, second)
	}
}

func lendVariables() {
	for i := range 300 {
		var lent, returned, kept, both [4]int
		lent[0], returned[0], kept[0], both[0] = i, i, i, i
		note(total(&lent, i%9), lent[2])
		keptRows = append(keptRows, fill(returned[:], 5))
		keepSecond(lent[:], kept[:], 2)
		keepSecond(both[:], both[:], 2)
	}
	note(keptRows)
}

type (
	board  [81]uint8
	ledger struct {
		sums  [40]int
		owner *string
	}
)

func (b board) play(depth int) (next board, score float32, same board) {
	if same = b; depth == 0 {
		return b, float32(b[80]), same
	}
	b[80-depth]++
	b[80] += b[79]
	next, score, _ = b.play(depth - 1)
	return next, score + 1, same
}

func settle(depth int, a, b ledger) (ledger, ledger) {
	if a.sums[depth%40] += depth; depth == 0 {
		return a, b
	}
	a.owner = new(fmt.Sprint(depth))
	return settle(depth-1, b, a)
}

func first(b board, index int) (n uint8) {
	defer func() { _ = recover() }()
	n = b[80]
	return n + b[index]
}

func last(b board, index int) (kept board) {
	defer func() { _ = recover() }()
	kept = b
	kept[index]++
	return kept
}

func passLargeValues() {
	var b board
	for i := range 200 {
		next, score, same := b.play(i % 80)
		x, y := settle(i, ledger{owner: new("a")}, ledger{owner: new("b")})
		note(score, same == b, first(next, i), last(next, i), x.sums, *x.owner, y.sums, *y.owner)
		b = next
	}
}

func copyFewBytes() {
	for n := range 42 {
		for shift := range 19 {
			b := []byte(strings.Repeat(long, 7))
			note(copy(b[9:9+n], b[shift:]), b)
			*(*board)(b[shift:]) = *(*board)(b[9:])
			clear(b[shift : shift+n])
			note(append(b[:n], b[shift:][:n]...), b)
		}
	}
}

func rangeOverMaps() {
	for n := range 40 {
		m, total := map[board]ledger{}, 0
		for i := range n {
			m[board{80: uint8(i)}] = ledger{sums: [40]int{39: i}}
		}
		for k, v := range m {
			delete(m, k)
			total += int(k[80]) * v.sums[39]
		}
		for range map[string]int(nil) {
			total++
		}
		note(total, len(m))
	}
}

func main() {
	section("large", passLargeValues)
	section("copies", copyFewBytes)
	section("maps", rangeOverMaps)
	section("lending", lendVariables)
	section("strings", compareStrings)
	section("bytes", borrowBytes)
	section("fields", compareFields)
	section("clearing", clearLoops)
	section("boxes", boxIntegers)
	section("bits", bitsAndComplex)
}
