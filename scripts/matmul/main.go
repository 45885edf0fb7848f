// Matmul computes a layer of a neural network on the tensor cores: relu(x*w + bias), in one kernel.
// Its argument is the size of the matrices. Try 4096 on a GPU.
package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

func main() {
	n := 200
	if len(os.Args) > 1 {
		n, _ = strconv.Atoi(os.Args[1])
	}
	out, x, w := gpu.NewTensor[half](n, n), random(1, n), random(2, n)
	bias := gpu.Alloc[float32](n)
	bias.Random(3, -1, 1)

	launch(out, x, w, bias)
	fmt.Println("differences from a plain loop:", countWrong(out, x, w, bias))

	if len(os.Args) > 1 {
		seconds := gpu.Time(func() {
			for range 20 {
				launch(out, x, w, bias)
			}
		}).Seconds()
		fmt.Printf("%.0f TFLOP/s\n", 20*2e-12*float64(n*n*n)/seconds)
	}
}
