package cudatest

import (
	"errors"
	"runtime"
	"testing"
)

// outcome records how a test was ended.
type outcome struct {
	testing.TB
	how string
}

func (o *outcome) end(how string)        { o.how = how; runtime.Goexit() }
func (o *outcome) Fatalf(string, ...any) { o.end("failed") }
func (o *outcome) Skipf(string, ...any)  { o.end("skipped") }

func TestSwitches(t *testing.T) {
	for variable, missing := range map[string]func(testing.TB, error){
		"GPUREPL_REQUIRE_CUDA": MissingTool, "GPUREPL_REQUIRE_GPU": MissingGPU,
	} {
		for setting, want := range map[string]string{"": "skipped", "1": "failed"} {
			t.Setenv(variable, setting)
			o, ended := &outcome{TB: t}, make(chan struct{})
			go func() {
				defer close(ended)
				missing(o, errors.New("absent"))
			}()
			if <-ended; o.how != want {
				t.Errorf("with %s=%q the test %s", variable, setting, o.how)
			}
		}
	}
}
