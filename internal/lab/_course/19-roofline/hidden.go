package main

import "lab"

func hidden(s *lab.Suite) {
	s.Sizes(try, 1, s.Odd(200, 400))
}
