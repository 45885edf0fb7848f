package main

import "lab"

func hidden(s *lab.Suite) {
	s.Shapes(try, 1, 70, s.Odd(21, 31), s.Odd(35, 65))
}
