package main

import "lab"

func hidden(s *lab.Suite) {
	smears(s, 1, 1, 2)
	smears(s, s.Odd(25, 31), s.Odd(9, 15), 5)
}
