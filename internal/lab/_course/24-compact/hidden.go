package main

import "lab"

func hidden(s *lab.Suite) {
	s.Case("all to keep", 1, func(c *lab.Case) { try(c, 129, 1, 99) })
	s.Case("one element", 1, func(c *lab.Case) { try(c, 1, 1, 9) })
}
