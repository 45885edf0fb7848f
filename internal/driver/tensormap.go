package driver

// MaxTensorRank is the most axes that a tensor map has.
const MaxTensorRank = 5

// CheckTensorLists checks the lengths of TensorMapEncodeTiled's lists, for which C has one rank.
func CheckTensorLists(sizes, strides, box, steps []int) error {
	const call = "cuTensorMapEncodeTiled"
	switch rank := len(sizes); {
	case rank < 1 || rank > MaxTensorRank:
		return Fail(call, CUDA_ERROR_INVALID_VALUE, "a tensor has 1 to %d sizes, not %d", MaxTensorRank, rank)
	case len(strides) != rank-1 || len(box) != rank || len(steps) != rank:
		return Fail(call, CUDA_ERROR_INVALID_VALUE,
			"with %d sizes, strides, box and steps need %d, %[1]d and %[1]d numbers, not %[3]d, %d and %d",
			rank, rank-1, len(strides), len(box), len(steps))
	}
	return nil
}
