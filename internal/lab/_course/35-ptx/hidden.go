package main

import "lab"

func hidden(s *lab.Suite) {
	s.Sizes(try, 129, s.Odd(1000, 2000))
}
