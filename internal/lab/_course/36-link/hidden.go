package main

import "lab"

func hidden(s *lab.Suite) {
	s.Sizes(func(c *lab.Case, n int) { try(c, n, build) }, s.Odd(500, 900))
}
