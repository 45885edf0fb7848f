package gpurt

import (
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/gpurt/geometry"
	"github.com/gpurepl/gpurepl/internal/kernel/status"
)

// For launches body for each index below n.
func (rt *Runtime) For(n int, body func(i int)) { rt.loop("For", body, n) }

// For2 launches body for each row and column.
func (rt *Runtime) For2(rows, cols int, body func(y, x int)) { rt.loop("For2", body, cols, rows) }

// For3 launches body for each plane, row and column.
func (rt *Runtime) For3(planes, rows, cols int, body func(z, y, x int)) {
	rt.loop("For3", body, cols, rows, planes)
}

// loop launches body with an index for each count, of which X's comes first.
func (rt *Runtime) loop(op string, body any, counts ...int) {
	j := rt.newJob(op, 0)
	defer j.release()
	p, addr, err := rt.program(body)
	j.must(err)
	j.reserve(0)
	copy(j.counts[:], counts)
	total, err := threadsFor(counts)
	j.must(err)
	mode, request := frontend.For, geometry.Linear(total)
	if len(counts) > 1 && total > 0 {
		if tiles, fits := geometry.Tiles(counts); fits {
			mode, request = frontend.ForTiles, tiles
		}
	}
	j.launchGo(p, addr, mode, &Config{Request: request}, nil)
}

func threadsFor(counts []int) (int, error) {
	if slices.Min(counts) <= 0 {
		return 0, nil
	}
	total := counts[0]
	for _, n := range counts[1:] {
		if n > 1<<status.KeyBits/total {
			return 0, fmt.Errorf("the launch has more than 2^%d threads", status.KeyBits)
		}
		total *= n
	}
	return total, nil
}
