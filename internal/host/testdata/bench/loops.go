package main

func Run() int {
	sum := 0
	for i := 0; i < 200; i++ {
		for j := 0; j < 200; j++ {
			if (i+j)%3 == 0 {
				sum += i * j
			} else {
				sum ^= j << 2
			}
		}
	}
	return sum
}
