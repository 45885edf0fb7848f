package main

import "lab"

func hidden(s *lab.Suite) {
	s.Sizes(try, blockSize+1, s.Odd(600, 1500))
}
