// Transformer runs a language model's forward pass in bfloat16, on the tensor cores.
// Its layers have RMS norms, causal attention and SiLU, and its weights are random.
// On a GPU it has 1,024 tokens and 4 layers of width 1,024.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"time"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

var (
	check  = flag.Bool("check", true, "compare with plain loops on the host")
	repeat = flag.Int("repeat", 0, "do the device's work this many more times, and print its mean time")
)

func main() {
	flag.Parse()
	length, width, layers, vocabulary := 1024, 1024, 4, 8192
	if gpu.Current().Simulated() {
		length, width, layers, vocabulary = 24, 64, 1, 64
	}
	m := randomModel(width, layers, vocabulary)
	tokens := gpu.Alloc[int32](length)
	tokens.Random(0, 0, int32(vocabulary))

	var logits gpu.Tensor[float32]
	pass := gpu.Capture(func() { logits = m.forward(tokens) })
	pass.Launch()
	fmt.Printf("logits of shape %v, the largest %.1f\n", logits.Shape(), logits.Array().Max())

	if *repeat > 0 {
		total := gpu.Time(func() {
			for range *repeat {
				pass.Launch()
			}
		})
		fmt.Println("device time:", total/time.Duration(*repeat))
	}
	if *check {
		if err := logits.Array().Compare(m.forwardOnHost(tokens.ToHost()), 0.05); err != nil {
			log.Fatal(err)
		}
		fmt.Println("the host agrees")
	}
}

func randomModel(width, layers, vocabulary int) model {
	var seed uint64
	random := func(rows, cols int, low, high float32) matrix {
		a := gpu.Alloc[half](rows * cols)
		seed++
		a.Random(seed, gpu.ToBFloat16(low), gpu.ToBFloat16(high))
		return a.Reshape(rows, cols)
	}
	gains := func() matrix { return random(1, width, 0.9, 1.1) }
	weights := func(inputs, outputs int) matrix {
		bound := float32(1 / math.Sqrt(float64(inputs)))
		return random(inputs, outputs, -bound, bound)
	}
	m := model{embedding: random(vocabulary, width, -1, 1), finalGains: gains(), head: weights(width, vocabulary)}
	for range layers {
		m.layers = append(m.layers, layer{
			attentionGains: gains(), qkv: weights(width, 3*width), mix: weights(width, width),
			feedGains: gains(), up: weights(width, 4*width), down: weights(4*width, width),
		})
	}
	return m
}
