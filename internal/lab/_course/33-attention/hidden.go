package main

import "lab"

func hidden(s *lab.Suite) {
	s.Sizes(try, 1, tile+1)
}
