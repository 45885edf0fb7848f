// Image-pipeline turns a picture grey, blurs it and finds its edges.
//
//	gpurepl run image-pipeline [flags] [PICTURE [EDGES.png]]
//
// Without a picture it draws one, on a GPU of 3,840 by 2,160 pixels.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"time"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
	"github.com/gpurepl/gpurepl/stdlib/gpu/images"
)

var (
	check  = flag.Bool("check", true, "compare with plain loops on the host")
	repeat = flag.Int("repeat", 0, "do the device's work this many more times, and print its mean time")
)

var taps = [5]float32{1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16}

// A neighbourhood gives the pixels around one, by their distance down and to the right.
type neighbourhood func(dy, dx int) float32

func grey(r, g, b uint8) float32 { return 0.299*float32(r) + 0.587*float32(g) + 0.114*float32(b) }

func blur(near neighbourhood) (sum float32) {
	for i, a := range taps {
		for j, b := range taps {
			sum += a * b * near(i-2, j-2)
		}
	}
	return sum
}

func sobel(near neighbourhood) float32 {
	across := near(-1, 1) + 2*near(0, 1) + near(1, 1) - near(-1, -1) - 2*near(0, -1) - near(1, -1)
	down := near(1, -1) + 2*near(1, 0) + near(1, 1) - near(-1, -1) - 2*near(-1, 0) - near(-1, 1)
	return min(float32(math.Sqrt(float64(across*across+down*down))), 255)
}

func clamp(i, size int) int { return min(max(i, 0), size-1) }

func around(t gpu.Tensor[float32], y, x int) neighbourhood {
	return func(dy, dx int) float32 { return t.At(clamp(y+dy, t.Dim(0)), clamp(x+dx, t.Dim(1))) }
}

func findEdges(rgb gpu.Tensor[uint8]) gpu.Tensor[uint8] {
	h, w := rgb.Dim(0), rgb.Dim(1)
	sharp, soft, edges := gpu.NewTensor[float32](h, w), gpu.NewTensor[float32](h, w), gpu.NewTensor[uint8](h, w)
	gpu.For2(h, w, func(y, x int) { sharp.Put(grey(rgb.At(y, x, 0), rgb.At(y, x, 1), rgb.At(y, x, 2)), y, x) })
	gpu.For2(h, w, func(y, x int) { soft.Put(blur(around(sharp, y, x)), y, x) })
	gpu.For2(h, w, func(y, x int) { edges.Put(uint8(sobel(around(soft, y, x))), y, x) })
	return edges
}

func main() {
	flag.Parse()
	if flag.NArg() > 2 {
		log.Fatal("usage: image-pipeline [flags] [PICTURE [EDGES.png]]")
	}
	rgb, err := picture(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	edges := findEdges(rgb)
	if flag.NArg() > 1 {
		if err := images.Save(flag.Arg(1), edges); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("edges of shape %v, the strongest %d\n", edges.Shape(), edges.Array().Max())

	if *repeat > 0 {
		total := gpu.Time(func() {
			for range *repeat {
				findEdges(rgb)
			}
		})
		fmt.Println("device time:", total/time.Duration(*repeat))
	}
	if *check {
		if err := compare(edges, rgb); err != nil {
			log.Fatal(err)
		}
		fmt.Println("the host agrees")
	}
}

func picture(path string) (gpu.Tensor[uint8], error) {
	if path != "" {
		return images.Load[uint8](path, 3)
	}
	h, w := 2160, 3840
	if gpu.Current().Simulated() {
		h, w = 54, 96
	}
	rgb := gpu.NewTensor[uint8](h, w, 3)
	gpu.For3(h, w, 3, func(y, x, channel int) { rgb.Put(uint8((x*x+y*y)/(40+channel)), y, x, channel) })
	return rgb, nil
}
