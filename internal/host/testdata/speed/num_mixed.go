// A sieve, an edit distance, an FFT, a Mandelbrot count and a hash of bytes.
package main

import (
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"
	"os"
)

func sieve(n int) (primes int) {
	composite := make([]bool, n)
	for i := 2; i < n; i++ {
		if !composite[i] {
			primes++
			for j := i * i; j < n; j += i {
				composite[j] = true
			}
		}
	}
	return primes
}

func distance(a, b []byte) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			cost := 1
			if a[i] == b[j] {
				cost = 0
			}
			diagonal, row[j+1] = row[j+1], min(diagonal+cost, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func fft(x []complex128) {
	shift := 64 - bits.TrailingZeros(uint(len(x)))
	for i := range x {
		if j := int(bits.Reverse64(uint64(i)) >> shift); i < j {
			x[i], x[j] = x[j], x[i]
		}
	}
	for size := 2; size <= len(x); size *= 2 {
		step := cmplx.Rect(1, -2*math.Pi/float64(size))
		for start := 0; start < len(x); start += size {
			w := complex(1, 0)
			for k := start; k < start+size/2; k++ {
				u, v := x[k], x[k+size/2]*w
				x[k], x[k+size/2], w = u+v, u-v, w*step
			}
		}
	}
}

func escapes(cx, cy float32) (n int) {
	for x, y := float32(0), float32(0); n < 100 && float32(x*x)+float32(y*y) < 4; n++ {
		x, y = float32(x*x)-float32(y*y)+cx, float32(2*x*y)+cy
	}
	return n
}

func main() {
	scale := 64
	if len(os.Args) > 1 && os.Args[1] == "small" {
		scale = 1
	}
	text, hash := make([]byte, 150*scale), uint32(2166136261)
	for range 30 * scale {
		for i := range text {
			hash = (hash ^ uint32(text[i]) ^ uint32(i)) * 16777619
			text[i] = byte(hash >> 30)
		}
	}
	signal := make([]complex128, 128*scale*scale)
	for i := range signal {
		signal[i] = complex(float64(i%7), 0)
	}
	fft(signal)
	inside := 0
	for y := range 10 * scale {
		for x := range 10 * scale {
			inside += escapes(float32(x)/float32(4*scale)-2, float32(y)/float32(5*scale)-1)
		}
	}
	fmt.Println(sieve(2500*scale*scale), distance(text[:len(text)/2], text[len(text)/2:]), hash, inside)
	fmt.Printf("%.1f\n", real(signal[0]))
}
