package main

import "lab"

func hidden(s *lab.Suite) {
	add(s, shape{1, 1, 1, 3, 3})
	add(s, shape{3, 1, 4, s.Odd(11, 15), 4})
}
