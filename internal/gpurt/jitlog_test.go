package gpurt

import (
	"errors"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/kernel"
)

func TestRefusalGetsItsGoLine(t *testing.T) {
	code := &kernel.Code{PTX: `.version 8.0
.target sm_90
.address_size 64
.file 1 "k.go"
.visible .entry k() {
	.loc 1 7 2
	wmma.nonsense;
	.loc 1 9 1
	ret;
}`}
	err := atGoLine(code, errors.New("ptxas application ptx input, line 7; error   : Unknown modifier '.nonsense'"))
	if !strings.HasPrefix(err.Error(), "k.go:7:2: ") {
		t.Error(err)
	}
}

func TestSerializationIsExplained(t *testing.T) {
	const log = "ptxas info    : (C7510) Potential Performance Loss: wgmma.mma_async instructions are serialized " +
		"due to wgmma pipeline crossing function boundary at a function call in the function 'k'\n"
	const want = "due to wgmma pipeline crossing function boundary at a function call (C7510): " +
		"do without calls of external functions"
	if got := serialization(log); !strings.HasSuffix(got, want) {
		t.Errorf("got %q", got)
	}
	if got := serialization("ptxas info    : Used 30 registers"); got != "" {
		t.Errorf("got %q", got)
	}
}
