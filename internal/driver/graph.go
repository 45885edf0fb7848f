package driver

// CheckMemsetNode and CheckMemcpyNode give every driver the same rules for the sizes of a node.

// CheckMemsetNode returns why there can be no such fill in a graph, or nil.
func CheckMemsetNode(value uint32, elementSize, n int) *Error {
	if n < 1 || elementSize != 1 && elementSize != 2 && elementSize != 4 || uint64(value)>>(8*elementSize) != 0 {
		return Fail("", CUDA_ERROR_INVALID_VALUE,
			"a node sets one or more elements of 1, 2 or 4 bytes, to a value that fits them")
	}
	return nil
}

// CheckMemcpyNode returns why there can be no such copy in a graph, or nil.
func CheckMemcpyNode(bytes int) *Error {
	if bytes < 1 {
		return Fail("", CUDA_ERROR_INVALID_VALUE, "a node copies one byte or more")
	}
	return nil
}
