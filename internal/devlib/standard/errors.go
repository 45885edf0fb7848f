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

// assignTo stores err where target points if it has that type, and reports whether. The compiler emits it.
func assignTo(target any, err error) bool { panic("only in kernels") }

func ErrorsIs(err, target error) bool {
	if err == nil || target == nil {
		return err == target
	}
	return anyCause(err, func(err error) bool {
		if isComparable(target) && err == target {
			return true
		}
		custom, ok := err.(interface{ Is(error) bool })
		return ok && custom.Is(target)
	})
}

func ErrorsAs(err error, target any) bool {
	return err != nil && anyCause(err, func(err error) bool {
		if assignTo(target, err) {
			return true
		}
		custom, ok := err.(interface{ As(any) bool })
		return ok && custom.As(target)
	})
}

// anyCause tries err and all that it wraps, depth first.
func anyCause(err error, matches func(error) bool) bool {
	var siblings [maxJoined][]error
	depth, joined := 0, false // without such errors, joined is a constant and siblings goes
	for {
		if matches(err) {
			return true
		}
		switch wrapper := err.(type) {
		case interface{ Unwrap() error }:
			err = wrapper.Unwrap()
			continue
		case interface{ Unwrap() []error }:
			if depth == maxJoined {
				panic("the joined errors nest too deeply for a kernel")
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
