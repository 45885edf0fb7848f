package main

import "lab"

func hidden(s *lab.Suite) {
	s.Sizes(try, guests+1, s.Odd(500, 900))
}
