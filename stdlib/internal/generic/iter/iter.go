// Package iter is the generic layer of the standard package.
package iter

import "runtime"

// Seq is an iterator over values.
type Seq[V any] func(yield func(V) bool)

// Seq2 is an iterator over pairs.
type Seq2[K, V any] func(yield func(K, V) bool)

// Pull turns seq into a function that returns its next value and one that ends it.
func Pull[V any](seq Seq[V]) (next func() (V, bool), stop func()) {
	pair, stop := Pull2(func(yield func(V, bool) bool) {
		seq(func(v V) bool { return yield(v, true) })
	})
	return func() (V, bool) {
		v, _, ok := pair()
		return v, ok
	}, stop
}

// Pull2 is Pull for pairs. The sequence runs in a goroutine that takes turns with the caller.
func Pull2[K, V any](seq Seq2[K, V]) (next func() (K, V, bool), stop func()) {
	type step struct {
		key     K
		value   V
		ok      bool
		failure any
		exits   bool // by runtime.Goexit
	}
	var started, ended bool
	resume, steps := make(chan struct{}), make(chan step)
	produce := func() {
		wanted, returned := true, false
		defer func() { steps <- step{failure: recover(), exits: !returned} }()
		seq(func(key K, value V) bool {
			if wanted {
				steps <- step{key: key, value: value, ok: true}
				_, wanted = <-resume
			}
			return wanted
		})
		returned = true
	}
	receive := func() step {
		s := <-steps
		ended = !s.ok
		if s.failure != nil {
			panic(s.failure)
		} else if s.exits {
			runtime.Goexit()
		}
		return s
	}
	next = func() (key K, value V, ok bool) {
		switch {
		case ended:
			return key, value, false
		case started:
			resume <- struct{}{}
		default:
			started = true
			go produce()
		}
		s := receive()
		return s.key, s.value, s.ok
	}
	stop = func() {
		if started && !ended {
			close(resume)
			receive()
		}
		ended = true
	}
	return next, stop
}
