package main

import "lab"

func hidden(s *lab.Suite) {
	s.Sizes(func(c *lab.Case, n int) { try(c, n, 5, candidates-1) }, 321, s.Odd(1500, 2500))
}
