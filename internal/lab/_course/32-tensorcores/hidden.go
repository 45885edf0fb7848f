package main

import "lab"

func hidden(s *lab.Suite) {
	product(s, 1, 1, 1)
	product(s, s.Odd(3, 15), s.Odd(33, 47), s.Odd(17, 23))
}
