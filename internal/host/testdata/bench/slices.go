package main

func Run() int {
	var s []int
	for i := 0; i < 200; i++ {
		s = append(s, i*7919%211)
	}
	for i := 1; i < len(s); i++ {
		for j := i; j > 0 && s[j] < s[j-1]; j-- {
			s[j], s[j-1] = s[j-1], s[j]
		}
	}
	sum := 0
	for i, v := range s {
		sum += i * v
	}
	return sum
}
