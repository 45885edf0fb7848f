package main

import "lab"

func hidden(s *lab.Suite) {
	lists(s, 0, 20)
	lists(s, 19, 0)
	lists(s, s.Odd(21, 41), s.Odd(300, 400))
}
