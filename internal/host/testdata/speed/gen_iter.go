// Chains iterators, and counts the words of a text that is built and scanned a rune at a time.
package main

import (
	"fmt"
	"iter"
	"os"
	"slices"
	"sort"
	"strings"
	"unicode"
)

func count(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}

func filter[T any](seq iter.Seq[T], keep func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for v := range seq {
			if keep(v) && !yield(v) {
				return
			}
		}
	}
}

func apply[T, U any](seq iter.Seq[T], f func(T) U) iter.Seq[U] {
	return func(yield func(U) bool) {
		for v := range seq {
			if !yield(f(v)) {
				return
			}
		}
	}
}

func main() {
	n := 30_000_000
	if len(os.Args) > 1 && os.Args[1] == "small" {
		n /= 2000
	}
	sum := 0
	for v := range apply(filter(count(n), func(i int) bool { return i%3 != 0 }), func(i int) int { return i ^ i>>3 }) {
		sum += v
	}
	var text strings.Builder
	for i := range count(n / 30) {
		for k := i * 7919 % 20011; k > 0; k /= 9 {
			text.WriteRune(rune('a' + k%9*30))
		}
		text.WriteByte(' ')
	}
	counts, word := map[string]int{}, []rune{}
	for _, r := range text.String() {
		if !unicode.IsSpace(r) {
			word = append(word, r)
		} else {
			counts[string(word)]++
			word = word[:0]
		}
	}
	var words []string
	for w := range counts {
		words = append(words, w)
	}
	sort.Strings(words)
	fmt.Println(sum, len(words), slices.Max(words), counts[words[7]])
}
