package bug

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func followNil(p *int) int { return *p }

func caught() (err *Error) {
	defer func() { err = New("the test", recover()) }()
	followNil(nil)
	return nil
}

func TestStackIsShownOnRequest(t *testing.T) {
	err := caught()
	for setting, wantStack := range map[string]bool{"": false, "1": true} {
		t.Setenv(TracebackVariable, setting)
		message := err.Error()
		if !strings.HasPrefix(message, "internal error in the test: runtime error") ||
			strings.Contains(message, "bug.followNil") != wantStack ||
			strings.Contains(message, TracebackVariable) == wantStack {
			t.Errorf("with %s=%q:\n%s", TracebackVariable, setting, message)
		}
	}
	if cause := runtime.Error(nil); !errors.As(err, &cause) {
		t.Error("the cause is lost")
	}
}

func TestFirstReportIsKept(t *testing.T) {
	first := caught()
	if again := New("a caller", fmt.Errorf("wrapped: %w", first)); again != first {
		t.Errorf("got %v", again)
	}
}
