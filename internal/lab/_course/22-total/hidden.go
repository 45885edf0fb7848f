package main

import "lab"

func hidden(s *lab.Suite) {
	s.Sizes(try, 1, 129)
}
