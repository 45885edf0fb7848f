package main

import (
	"errors"
	"maps"
	"slices"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// compare does the analysis again, with plain loops.
func (r report) compare(keys []int32, values []float32) error {
	var large []row
	var running, byKey, totals []float64
	var sum float64
	groups, histogram := map[int32][]float64{}, make([]int, bins)
	for i, value := range values {
		if value > threshold {
			large = append(large, row{keys[i], value})
		}
		if bin := binOf(value); 0 <= bin && bin < bins {
			histogram[bin]++
		}
		sum += float64(value)
		running = append(running, sum)
		groups[keys[i]] = append(groups[keys[i]], float64(value))
	}
	sortedKeys := slices.Sorted(maps.Keys(groups))
	for _, key := range sortedKeys {
		byKey, totals = append(byKey, groups[key]...), append(totals, gpu.Sum(groups[key]))
	}
	slices.Sort(values)
	slices.Reverse(values)

	if !slices.Equal(r.large.ToHost(), large) {
		return errors.New("the filtered rows differ")
	}
	return errors.Join(
		r.byKey.Compare(byKey, 0), r.groups.Compare(sortedKeys, 0), r.totals.Compare(totals, 1e-9),
		r.running.Compare(running, 1e-7), r.top.Compare(values[:r.top.Len()], 0), r.histogram.Compare(histogram, 0),
	)
}
