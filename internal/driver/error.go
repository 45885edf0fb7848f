package driver

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// ErrLost is in the chain of every error of a Restarter whose process has ended.
var ErrLost = errors.New("the worker process that held the device has ended")

// An UnavailableError says why no GPU can be used.
type UnavailableError struct {
	Reason string // one line
	Advice string // what to do about it
}

func (e *UnavailableError) Error() string { return e.Reason }

// An Error is a failed call.
type Error struct {
	Call        string // such as "cuMemAlloc"
	Code        Result
	Description string // the driver's words for Code
	Cause       error  // what more is known, such as the compiler's log or the simulator's fault
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%s: %v", e.Call, e.Code)
	if e.Description != "" {
		text += " (" + e.Description + ")"
	}
	if e.Cause != nil {
		text += ": " + e.Cause.Error()
	}
	return text
}

func (e *Error) Unwrap() error { return e.Cause }

// Is matches package cu's constant for e.Code, which this package cannot name.
func (e *Error) Is(target error) bool {
	code, ok := target.(fmt.Stringer)
	return ok && code.String() == e.Code.String()
}

// CodeOf returns the code of an error of a Driver: CUDA_SUCCESS for nil, CUDA_ERROR_UNKNOWN
// for an error from elsewhere.
func CodeOf(err error) Result {
	if err == nil {
		return CUDA_SUCCESS
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return CUDA_ERROR_UNKNOWN
}

// Fatal reports whether err is a fault after which every call in the process's contexts fails,
// or the loss of the worker.
func Fatal(err error) bool {
	switch CodeOf(err) {
	case CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_LAUNCH_TIMEOUT, CUDA_ERROR_ASSERT,
		CUDA_ERROR_HARDWARE_STACK_ERROR, CUDA_ERROR_ILLEGAL_INSTRUCTION, CUDA_ERROR_MISALIGNED_ADDRESS,
		CUDA_ERROR_INVALID_ADDRESS_SPACE, CUDA_ERROR_INVALID_PC, CUDA_ERROR_LAUNCH_FAILED,
		CUDA_ERROR_ECC_UNCORRECTABLE, CUDA_ERROR_CONTAINED, CUDA_ERROR_TENSOR_MEMORY_LEAK,
		CUDA_ERROR_EXTERNAL_DEVICE, CUDA_ERROR_MPS_CLIENT_TERMINATED:
		return true
	}
	return errors.Is(err, ErrLost)
}

// Fail returns the error of a call that was refused outside NVIDIA's library.
// The format, which may be empty, gives the cause.
func Fail(call string, code Result, format string, args ...any) *Error {
	e := &Error{Call: call, Code: code, Description: Describe(code)}
	if format != "" {
		e.Cause = fmt.Errorf(format, args...)
	}
	return e
}

// Describe returns words for a code where NVIDIA's library is not there to give them.
func Describe(code Result) string {
	switch {
	case code == CUDA_SUCCESS:
		return "no error"
	case !code.Named():
		return ""
	}
	words := strings.ReplaceAll(strings.TrimPrefix(code.String(), "CUDA_ERROR_"), "_", " ")
	return strings.ReplaceAll(strings.ToLower(words), "ptx", "PTX")
}

// Check refuses what is no numeric setting, and a value that C's unsigned int does not hold.
func (o JITOptions) Check(call string) error {
	for option, value := range o {
		switch {
		case !option.Named():
			return Fail(call, CUDA_ERROR_INVALID_VALUE, "%v is not a known option", option)
		case option == CU_JIT_INFO_LOG_BUFFER || option == CU_JIT_ERROR_LOG_BUFFER || option == CU_JIT_WALL_TIME:
			return Fail(call, CUDA_ERROR_INVALID_VALUE,
				"%v takes no number; the logs and the time are always returned", option)
		case value < 0 || value > math.MaxInt32:
			return Fail(call, CUDA_ERROR_INVALID_VALUE, "%v is %d", option, value)
		}
	}
	return nil
}
