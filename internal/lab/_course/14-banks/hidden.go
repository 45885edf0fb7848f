package main

import "lab"

func hidden(s *lab.Suite) {
	s.Shapes(try, 1, 33, s.Odd(47, 61), s.Odd(17, 31))
}
