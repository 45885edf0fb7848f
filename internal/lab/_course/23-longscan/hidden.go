package main

import "lab"

func hidden(s *lab.Suite) {
	s.Sizes(try, 1, s.Odd(700, 900))
}
