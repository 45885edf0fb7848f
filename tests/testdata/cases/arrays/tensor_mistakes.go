// Each misuse of a tensor names its cause, on the host and in a kernel, and changes nothing.
package main

import (
	"fmt"
	"gpu"
	"regexp"
)

var place = regexp.MustCompile(`^\S+\.go:\d+:\d+: |(?s)\n.*| at \S+\.go.*`)

func try(f func()) { fmt.Println(place.ReplaceAllString(fmt.Sprint(gpu.Try(f)), "")) }

func inKernel(f func()) { try(func() { gpu.For(1, func(int) { f() }) }) }

func main() {
	m := gpu.ToTensor([]int{1, 2, 3, 4, 5, 6}, 2, -1)
	var none gpu.Tensor[int]
	for _, f := range []func(){
		func() { m.Put(0, 0, 3) },
		func() { m.Put(0, -1, 0) },
		func() { m.Put(0, 1) },
		func() { m.Put(0, 0, 0, 0, 0, 0, 0) },
		func() { m.Put(m.Dim(2), 0, 0) },
		func() { m.Index(2).Put(0, 0) },
		func() { m.Index(0).Index(0).Put(0) },
		func() { m.Slice(1, 1, 4).Put(0, 0, 0) },
		func() { m.Slice(1, 2, 1).Put(0, 0, 0) },
		func() { m.Slice(1, 1, 2).Put(0, 0, 1) },
		func() { m.Transpose(0, -1).Put(0, 0, 0) },
		func() { none.Put(0) },
	} {
		try(f)
		inKernel(f)
	}
	a := m.Array()
	inKernel(func() { a.Set(6, 0) })
	inKernel(func() { a.Slice(1, 7).Set(0, 0) })
	inKernel(func() { a.Slice(1, 3).Set(2, 0) })

	try(func() { gpu.NewTensor[int]() })
	try(func() { gpu.NewTensor[int](2, -1) })
	try(func() { gpu.NewTensor[int](1<<40, 1<<40) })
	try(func() { gpu.ToTensor([]int{1, 2, 3}, 2, -1) })
	try(func() { m.Reshape(-1, -1) })
	try(func() { m.Reshape(0, -1) })
	try(func() { m.Transpose(0, 1).Reshape(6) })
	try(func() { m.CopyFrom([]int{1}) })
	try(func() { gpu.CopyTensor(m, m.Transpose(0, 1)) })
	try(func() { *m.Ref(0, 0) = 0 })
	try(func() { gpu.For3(1<<20, 1<<20, 1<<20, func(z, y, x int) {}) })
	fmt.Println(m.ToHost(), none, none.Len(), none.Rank())

	m.Index(0).Free()
	try(func() { m.At(1, 1) })
	inKernel(func() { m.Put(0, 1, 1) })
}
