package tests

import "testing"

// TestArrays runs programs that use tensors and package algo.
func TestArrays(t *testing.T) { eachScript(t, "testdata/cases/arrays/*.go", everyTarget, printsItsOut) }
