package nvvm

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/toolkit"
)

func needToolkit(t *testing.T) {
	if _, err := load(); err != nil {
		cudatest.MissingTool(t, err)
	}
}

func TestDefinesOnlyWhatIsAsked(t *testing.T) {
	needToolkit(t)
	for _, sm := range []int{90, 990} { // the second is newer than any toolkit
		text, err := PTX([]string{"__nv_sin", "__nv_j0f", "__nv_sin"}, sm)
		if err != nil {
			t.Fatal(err)
		}
		visible := regexp.MustCompile(`\.visible \.func .*\) (\w+)\(`).FindAllStringSubmatch(text, -1)
		if len(visible) != 2 || visible[0][1] != "__nv_j0f" || visible[1][1] != "__nv_sin" {
			t.Errorf("sm_%d: the module defines %q", sm, visible)
		}
	}
}

func TestUnknownFunctionIsNamed(t *testing.T) {
	needToolkit(t)
	for _, name := range []string{"__nv_nothing", "expf", "__nv_é", "__nv_a()\n"} {
		_, err := PTX([]string{"__nv_expf", name}, 90)
		if err == nil || !strings.Contains(err.Error(), "has no function") || !strings.Contains(err.Error(), strings.TrimSpace(name)) {
			t.Errorf("%q: got error %v", name, err)
		}
	}
}

func TestMissingToolkitIsNamed(t *testing.T) {
	if _, err := load(); err == nil {
		t.Skip("the CUDA toolkit is installed")
	}
	_, err := PTX([]string{"__nv_expf"}, 90)
	var missing *toolkit.NotFoundError
	if !errors.As(err, &missing) || !strings.Contains(err.Error(), "__nv_expf") || !strings.Contains(err.Error(), missing.What) {
		t.Errorf("got error %v", err)
	}
}
