package main

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
)

type closer interface{ close(string) }

type file struct{ log *[]string }

func (f file) close(why string) { *f.log = append(*f.log, why) }

type point struct{ x, y int }

func conditional(n int, c closer, log *[]string) (p point, count int) {
	count = 1
	defer c.close("first")
	if n%2 == 0 {
		why := fmt.Sprint("even ", n)
		defer func(why string, f float32) { *log = append(*log, fmt.Sprint(why, f, recover())) }(why, 1.5)
	}
	if n%3 == 0 {
		done := make(chan int)
		defer close(done)
		defer delete(map[int]int{}, 1)
	}
	p.x, count = n, 2
	if n%4 == 0 {
		panic("four")
	}
	p.y = 12 / (n - 6)
	return p, 3
}

func unnamed(n int) ([40]int, string) {
	defer func() { _ = recover() }()
	return [40]int{39: 10 / n}, "done"
}

func replaced(n int) (err error) {
	defer func() { err = fmt.Errorf("%v after %w", recover(), err) }()
	defer func() { err = errors.New("inner"); panic("second") }()
	return fmt.Errorf("%d", 1/n)
}

func passes(depth int, log *[]string) int {
	defer file{log}.close(fmt.Sprint(depth))
	if depth == 0 {
		panic("bottom")
	}
	return through(depth, log) + 1
}

func through(depth int, log *[]string) int { return passes(depth-1, log) * 2 }

func catches(log *[]string) (n int) {
	defer func() { n += len(fmt.Sprint(recover())) }()
	n = 100
	return passes(3, log)
}

func exits(log *[]string, inDeferred bool) {
	defer file{log}.close("outer")
	func() {
		defer file{log}.close("inner")
		if inDeferred {
			defer runtime.Goexit()
			panic("lost")
		}
		runtime.Goexit()
	}()
}

func helperDoesNotRecover() (caught any) {
	helper := func() any { return recover() }
	defer func() { caught = recover() }()
	defer func() { helper() }()
	panic("kept")
}

func nilInterface(log *[]string) {
	var c closer
	defer func() { *log = append(*log, fmt.Sprint(recover())) }()
	defer c.close("never")
	*log = append(*log, "not reached")
}

func main() {
	for round := range 300 {
		var log []string
		for n := range 9 {
			p, count := conditional(n, file{&log}, &log)
			log = append(log, fmt.Sprint(p, count))
		}
		big, text := unnamed(round % 2)
		log = append(log, fmt.Sprint(big[39], text, replaced(round%2), catches(&log), helperDoesNotRecover()))
		nilInterface(&log)
		var wg sync.WaitGroup
		wg.Add(1)
		go func() {
			defer wg.Done()
			exits(&log, round%2 == 0)
		}()
		wg.Wait()
		if round >= 298 {
			fmt.Printf("%q\n", log)
		}
	}
}
