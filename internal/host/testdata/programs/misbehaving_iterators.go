package main

import (
	"fmt"
	"runtime"
)

func try(f func()) {
	defer func() { fmt.Println(recover().(runtime.Error)) }()
	f()
}

func twice(yield func() bool) { yield(); yield() }

func swallow(yield func() bool) {
	defer func() { recover() }()
	yield()
}

func main() {
	n := 0
	try(func() {
		for range twice {
			n++
			break
		}
	})
	try(func() {
		for range swallow {
			panic(n)
		}
	})
	try(func() {
		for range func(yield func() bool) { swallow(yield); yield() } {
			panic(n)
		}
	})
	try(func() {
		var saved func() bool
		for range func(yield func() bool) { saved = yield } {
			n++
		}
		saved()
	})
}
