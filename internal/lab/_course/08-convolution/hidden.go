package main

import "lab"

func hidden(s *lab.Suite) {
	s.Shapes(try, 1, 9, s.Odd(21, 29), s.Odd(9, 19))
}
