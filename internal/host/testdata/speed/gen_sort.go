// Sorts numbers and records in each of the usual ways.
package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sort"
)

type record struct {
	name  string
	score float64
	id    int
}

type byID []record

func (s byID) Len() int           { return len(s) }
func (s byID) Less(i, j int) bool { return s[i].id < s[j].id }
func (s byID) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }

func main() {
	n := 300_000
	if len(os.Args) > 1 && os.Args[1] == "small" {
		n /= 200
	}
	records, keys, seed := make([]record, n), make([]int32, 3*n), uint32(1)
	for i := range records {
		seed = seed*1664525 + 1013904223
		records[i] = record{fmt.Sprint("r", seed>>16), float64(seed>>8) / 16, int(seed)}
	}
	for i := range keys {
		seed = seed*1664525 + 1013904223
		keys[i] = int32(seed)
	}
	slices.Sort(keys)
	slices.SortFunc(records, func(a, b record) int { return cmp.Compare(a.score, b.score) })
	fmt.Println(keys[n], records[n/2].score)
	sort.Slice(records, func(i, j int) bool { return records[i].name < records[j].name })
	fmt.Println(records[n/2].name)
	sort.Sort(byID(records))
	fmt.Println(records[n/2])
}
