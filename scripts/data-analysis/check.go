package main

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// compare does the analysis again, with plain loops.
// The device adds in another order, so its sums differ where huge values cancel.
func (r report) compare(keys []int32, values []float32) error {
	var large []row
	var running, byKey, totals []float64
	var sum float64
	groups, sums, histogram := map[int32][]float64{}, map[int32]float64{}, make([]int, bins)
	for i, value := range values {
		if value > threshold {
			large = append(large, row{keys[i], value})
		}
		// Some processors convert a NaN to 0, where the device gives a number outside the bins.
		if bin := binOf(value); 0 <= bin && bin < bins && !math.IsNaN(float64(value)) {
			histogram[bin]++
		}
		sum += float64(value)
		running = append(running, sum)
		groups[keys[i]] = append(groups[keys[i]], float64(value))
		sums[keys[i]] += float64(value)
	}
	sortedKeys := slices.Sorted(maps.Keys(groups))
	for _, key := range sortedKeys {
		byKey, totals = append(byKey, groups[key]...), append(totals, sums[key])
	}
	slices.Sort(values)
	slices.Reverse(values)

	if !slices.Equal(r.large.ToHost(), large) {
		return errors.New("the filtered rows differ")
	}
	return errors.Join(
		about("the running sums", r.running.Compare(running, 1e-7)),
		about("the sorted values", r.byKey.Compare(byKey, 0)),
		about("the groups", r.groups.Compare(sortedKeys, 0)),
		about("the groups' totals", r.totals.Compare(totals, 1e-9)),
		about("the largest values", r.top.Compare(values[:min(best, len(values))], 0)),
		about("the histogram", r.histogram.Compare(histogram, 0)),
	)
}

func about(result string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", result, err)
}
