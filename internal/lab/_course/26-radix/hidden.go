package main

import "lab"

func hidden(s *lab.Suite) {
	sorts(s, 1, 2)
	sorts(s, 129, 1)
}
