package main

type shape interface{ area() int }

type rect struct{ w, h int }

func (r rect) area() int { return r.w * r.h }

type counter struct{ n int }

func (c *counter) add(n int) { c.n += n }

func Run() int {
	shapes := []shape{rect{2, 3}, rect{4, 5}}
	c := &counter{}
	for i := 0; i < 5000; i++ {
		c.add(shapes[i%2].area())
	}
	return c.n
}
