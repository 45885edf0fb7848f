package main

import (
	"fmt"
	"iter"
	"runtime"
)

func fairness() {
	a, b, counts := make(chan int), make(chan string), [3]int{}
	var never chan int
	close(a)
	close(b)
	for range 3000 {
		select {
		case <-never:
			counts[0]++
		case never <- 1:
			counts[0]++
		case <-never:
			counts[0]++
		case n := <-a:
			counts[1+n]++
		case text, open := <-b:
			if text == "" && !open {
				counts[2]++
			}
		}
	}
	fmt.Println(counts[0], counts[1] > 1200, counts[2] > 1200)
}

type message struct {
	text string
	n    *int
}

func handOver() {
	messages, quit, total := make(chan message), make(chan struct{}), 0
	go func() {
		for i := range 1000 {
			select {
			case messages <- message{fmt.Sprint(i), &i}:
			case <-quit:
			}
		}
		close(messages)
	}()
	idle := make(chan message)
	for m := range messages {
		select {
		case <-quit:
		case idle <- m:
		default:
			total += len(m.text) + *m.n
		}
	}
	fmt.Println(total)
}

func exitInSequence() {
	done := make(chan bool)
	go func() {
		defer close(done)
		next, _ := iter.Pull(func(yield func(int) bool) {
			yield(1)
			runtime.Goexit()
		})
		fmt.Println(next())
		fmt.Println(next())
	}()
	<-done
}

func main() {
	fairness()
	handOver()
	exitInSequence()
}
