package main

import "lab"

func hidden(s *lab.Suite) {
	rod(s, 5, 1)
	rod(s, 33, 20)
}
