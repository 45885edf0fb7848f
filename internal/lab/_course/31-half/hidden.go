package main

import "lab"

func hidden(s *lab.Suite) {
	s.Shapes(try, 1, 1, s.Odd(9, 13), s.Odd(33, 63))
}
