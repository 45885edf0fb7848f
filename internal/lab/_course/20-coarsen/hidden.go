package main

import "lab"

func hidden(s *lab.Suite) {
	stars := s.Odd(15, 25)
	s.Sizes(func(c *lab.Case, n int) { try(c, n, stars) }, 1, 257)
}
