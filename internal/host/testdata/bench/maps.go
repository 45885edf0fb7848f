package main

func Run() int {
	m := map[int]int{}
	for i := 0; i < 10000; i++ {
		m[i%1000] = m[i%1000] + i
	}
	sum := 0
	for k, v := range m {
		sum += k ^ v
	}
	return sum
}
