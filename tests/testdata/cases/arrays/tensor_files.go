// Tensors go to NumPy's files, pictures and plots, and come back.
package main

import (
	"fmt"
	"gpu"
	"gpu/images"
	"npy"
	"plot"
)

func refusal(f func()) (r any) {
	defer func() { r = recover() }()
	f()
	return nil
}

func main() {
	photo := gpu.NewTensor[uint8](2, 4, 3)
	photo.Array().Sequence(0, 10)
	fmt.Println(images.Save("photo.png", photo.Transpose(0, 1)), plot.Image(photo, 0).Save("plot.png"))
	for _, name := range []string{"photo.png", "plot.png"} {
		back, err := images.Load[uint8](name, 3)
		fmt.Println(back.Shape(), back.Index(1).Index(0).ToHost(), err)
	}

	matrix := photo.Index(1)
	fmt.Println(npy.SaveArchive("model.npz", map[string]any{"w": matrix.Transpose(0, 1), "rate": 0.5}))
	fmt.Println(npy.Names("model.npz"))
	w, err := npy.LoadTensor[gpu.Float16]("model.npz/w")
	fmt.Println(w.Shape(), w.ToHost(), err)

	flat := matrix.ToHost()
	fmt.Println(plot.Heat(matrix, 0).String() == plot.Heat(flat, 3).String())
	fmt.Println(plot.Line(matrix.Slice(0, 0, 2)).String() == plot.Line(flat[:3], flat[3:6]).String())
	fmt.Println(refusal(func() { plot.Heat(matrix, 4) }))
	fmt.Println(refusal(func() { plot.Heat(photo, 0) }))
	fmt.Println(refusal(func() { plot.Line(photo) }))
	fmt.Println(refusal(func() { plot.Image(photo.Transpose(0, 2), 0) }))
}
