package standard

// maxJoined is how deeply errors that wrap several others can nest.
const maxJoined = 16

// isComparable reports whether == works on the type that x holds. The compiler emits it.
func isComparable(x any) bool { panic("only in kernels") }

func ErrorsUnwrap(err error) error {
	if wrapper, ok := err.(interface{ Unwrap() error }); ok {
		return wrapper.Unwrap()
	}
	return nil
}

func ErrorsIs(err, target error) bool {
	if err == nil || target == nil {
		return err == target
	}
	var siblings [maxJoined][]error
	depth, joined := 0, false // without such errors, joined is a constant and siblings goes
	for {
		if isComparable(target) && err == target {
			return true
		}
		if custom, ok := err.(interface{ Is(error) bool }); ok && custom.Is(target) {
			return true
		}
		switch wrapper := err.(type) {
		case interface{ Unwrap() error }:
			err = wrapper.Unwrap()
			continue
		case interface{ Unwrap() []error }:
			if depth == maxJoined {
				panic("errors.Is: the joined errors nest too deeply for a kernel")
			}
			siblings[depth], joined = wrapper.Unwrap(), true
			depth++
		}
		if !joined {
			return false
		}
		for depth > 0 && len(siblings[depth-1]) == 0 {
			depth--
		}
		if depth == 0 {
			return false
		}
		err, siblings[depth-1] = siblings[depth-1][0], siblings[depth-1][1:]
	}
}
