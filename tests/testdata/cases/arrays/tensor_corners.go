// Views that are chosen at run time, copies that overlap, empty tensors, long loops and printing.
package main

import (
	"fmt"
	"gpu"
	"strings"
)

type pixel struct {
	Level uint8
	Depth float32
}

// total takes tensors of any rank.
func total(sum []int, t gpu.Tensor[int]) {
	var index [5]int
	i := gpu.GlobalIdx().X
	if i >= t.Len() {
		return
	}
	for axis := t.Rank() - 1; axis >= 0; axis-- {
		index[axis], i = i%t.Dim(axis), i/t.Dim(axis)
	}
	gpu.AtomicAdd(&sum[0], t.At(index[:t.Rank()]...)*(gpu.GlobalIdx().X+1))
}

func counting(shape ...int) gpu.Tensor[int] {
	t := gpu.NewTensor[int](shape...)
	t.Array().Sequence(0, 1)
	return t
}

func main() {
	five := counting(2, 3, 2, 2, 3)
	views := []gpu.Tensor[int]{five, five.Transpose(0, 4), five.Index(1).Slice(3, 1, 3), counting(7), counting(0, 3)}
	for _, t := range views {
		got, want := []int{0}, 0
		gpu.Launch(total, gpu.Cover(t.Len()), got, t)
		for i, v := range t.ToHost() {
			want += v * (i + 1)
		}
		fmt.Println(t.Shape(), got[0], want)
	}

	m, out := counting(3, 3), gpu.NewTensor[int](2, 3)
	both := [2]gpu.Tensor[int]{m, m.Transpose(0, 1)}
	gpu.For2(2, 3, func(axis, i int) {
		out.Put(100*m.Slice(axis, 1, 3).Transpose(0, axis).At(1, i)+both[axis].Index(0).At(i), axis, i)
	})
	fmt.Println(out.ToHost())

	gpu.CopyTensor(m, m.Transpose(0, 1))
	gpu.CopyTensor(m.Slice(1, 1, 3), m.Slice(1, 0, 2))
	fmt.Println(m.ToHost(), m.Slice(1, 3, 3).Slice(0, 3, 3).ToHost(), m.Slice(0, 1, 2).Slice(1, 1, 3).Array().Len())

	image := gpu.NewTensor[pixel](2, 3)
	image.Slice(1, 1, 3).Fill(pixel{7, 0.5})
	fmt.Println(image.Transpose(0, 1).Clone().ToHost())

	// More planes than a grid has blocks in Z.
	const planes = 65535*2 + 1
	marks := gpu.Alloc[int](3)
	gpu.For3(planes, 1, 65, func(z, y, x int) {
		if z == planes-1 && x == 64 {
			marks.Set(0, z)
			marks.Set(1, y)
			marks.Set(2, x)
		}
	})
	gpu.For2(0, 5, func(y, x int) { marks.Set(9, 0) })
	fmt.Println(marks.ToHost())

	_, text, _ := strings.Cut(counting(12, 100).String(), "\n")
	fmt.Println(text)
	_, text, _ = strings.Cut(counting(5, 2, 2).String(), "\n")
	fmt.Println(text)
}
