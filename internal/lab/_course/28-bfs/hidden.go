package main

import "lab"

func hidden(s *lab.Suite) {
	roads(s, 1, 1)
	roads(s, s.Odd(21, 27), 3)
}
