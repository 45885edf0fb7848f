package main

// A sparse matrix has the entries of row i from starts[i] to starts[i+1].
type sparse struct {
	starts, columns []int32
	values          []float64
}

func (m sparse) rowTimes(i int, x []float64) (sum float64) {
	for at := m.starts[i]; at < m.starts[i+1]; at++ {
		sum += m.values[at] * x[m.columns[at]]
	}
	return sum
}

// poisson returns the matrix of the five-point stencil.
func poisson(side int) sparse {
	m := sparse{starts: []int32{0}}
	for y := range side {
		for x := range side {
			add := func(y, x int, value float64) {
				if 0 <= y && y < side && 0 <= x && x < side {
					m.columns, m.values = append(m.columns, int32(y*side+x)), append(m.values, value)
				}
			}
			add(y-1, x, -1)
			add(y, x-1, -1)
			add(y, x, 4)
			add(y, x+1, -1)
			add(y+1, x, -1)
			m.starts = append(m.starts, int32(len(m.values)))
		}
	}
	return m
}
