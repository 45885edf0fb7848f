package main

import (
	"math"
	"slices"
	"sync"
)

// forwardOnHost is the same pass in float32 and plain loops, with a goroutine for each row.
func (m model) forwardOnHost(tokens []int32) []float32 {
	embedding := rowsOf(m.embedding)
	state := eachRow(len(tokens), func(t int) []float32 { return slices.Clone(embedding[tokens[t]]) })
	for _, l := range m.layers {
		addTo(state, times(attention(times(normalized(state, l.attentionGains), l.qkv)), l.mix))
		hidden := times(normalized(state, l.feedGains), l.up)
		for _, row := range hidden {
			for j, x := range row {
				row[j] = x / (1 + exp(-x))
			}
		}
		addTo(state, times(hidden, l.down))
	}
	return slices.Concat(times(normalized(state, m.finalGains), m.head)...)
}

func eachRow(n int, row func(t int) []float32) [][]float32 {
	rows := make([][]float32, n)
	var wg sync.WaitGroup
	for t := range rows {
		wg.Go(func() { rows[t] = row(t) })
	}
	wg.Wait()
	return rows
}

func rowsOf(m matrix) [][]float32 {
	floats := make([]float32, m.Len())
	for i, x := range m.ToHost() {
		floats[i] = x.Float32()
	}
	return slices.Collect(slices.Chunk(floats, m.Dim(1)))
}

func exp(x float32) float32 { return float32(math.Exp(float64(x))) }

func dot(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

func addScaled(sum []float32, scale float32, row []float32) {
	for j := range sum {
		sum[j] += scale * row[j]
	}
}

func addTo(state, change [][]float32) {
	for t := range state {
		addScaled(state[t], 1, change[t])
	}
}

func times(x [][]float32, weights matrix) [][]float32 {
	rows := rowsOf(weights)
	return eachRow(len(x), func(t int) []float32 {
		sum := make([]float32, len(rows[0]))
		for k, row := range rows {
			addScaled(sum, x[t][k], row)
		}
		return sum
	})
}

func normalized(state [][]float32, gains matrix) [][]float32 {
	gain := rowsOf(gains)[0]
	return eachRow(len(state), func(t int) []float32 {
		row := slices.Clone(state[t])
		rms := float32(math.Sqrt(float64(dot(row, row))/float64(len(row)) + epsilon))
		for j := range row {
			row[j] *= gain[j] / rms
		}
		return row
	})
}

func attention(qkv [][]float32) [][]float32 {
	width, scale := len(qkv[0])/3, float32(1/math.Sqrt(headWidth))
	return eachRow(len(qkv), func(t int) []float32 {
		out := make([]float32, width)
		for head := 0; head < width; head += headWidth {
			query, sum, total := qkv[t][head:][:headWidth], make([]float32, headWidth), float32(0)
			for _, earlier := range qkv[:t+1] {
				weight := exp(scale * dot(query, earlier[width+head:]))
				addScaled(sum, weight, earlier[2*width+head:])
				total += weight
			}
			addScaled(out[head:][:headWidth], 1/total, sum)
		}
		return out
	})
}
