package main

func adder(step int) func(int) int {
	total := 0
	return func(n int) int {
		total += n * step
		return total
	}
}

func Run() int {
	sum := 0
	for i := 0; i < 1000; i++ {
		add := adder(i)
		for j := 0; j < 5; j++ {
			sum += add(j)
		}
	}
	return sum
}
