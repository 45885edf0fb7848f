package main

import "fmt"

type big struct {
	cells [50]int
	name  string
}

func nested(text string, table map[int]string) (total int, last big) {
	type pair struct{ a, b int }
	p, values := pair{1, 2}, [3]big{}
	first, second := len(text), 7
outer:
	for i, r := range text {
		for key, name := range table {
			for j := 0; j < 400; j++ {
				first, second = second, first+1
				p.a, p.b = p.b, p.a+int(r)%3
				if j == 390 && i%5 == 4 {
					continue outer
				}
			}
			last.cells[i] += key + len(name)
		}
		values[i%3], last = last, values[i%3]
		last.name += string(r)
	}
	return first + second + p.a + p.b, last
}

// tangled has a cycle with two ways in.
func tangled(n int) (sum int) {
	i := 0
	if n%2 == 0 {
		goto second
	}
first:
	sum += i
	i++
second:
	sum ^= i
	if i++; i < n {
		goto first
	}
	return sum
}

func recovered() (n int, err any) {
	defer func() { err = recover() }()
	for i := range 3 {
		defer func() { n += i }()
		for range 2000 {
			n++
		}
	}
	return n / (n - 6000), nil
}

func main() {
	total, last := nested("héllo, wörld", map[int]string{3: "abc"})
	fmt.Println(total, last.name, last.cells[:15])
	fmt.Println(tangled(5001), tangled(5000))
	fmt.Println(recovered())
	var turns []func() int
	for i := 0; i < 3000; i++ {
		if i%1000 == 999 {
			turns = append(turns, func() int { return i })
		}
	}
	fmt.Println(turns[0](), turns[1](), turns[2]())
}
