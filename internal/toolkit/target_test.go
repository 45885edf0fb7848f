package toolkit

import (
	"fmt"
	"strings"
	"testing"
)

// The versions are those of the table "PTX Release History" in the PTX manual.
func TestFit(t *testing.T) {
	const header = "// Cuda compilation tools, release 12.9, V12.9.41\n.version %s\n.target sm_90\n// .version 8.8\n"
	for release, want := range map[int]string{
		12000: "8.0", 12020: "8.2", 12050: "8.5", 12060: "8.5", 12080: "8.7", 12090: "8.8", 13000: "8.8",
	} {
		got, clash := Target{SM: 90, Driver: release}.Fit(fmt.Sprintf(header, "8.8"))
		if got != fmt.Sprintf(header, want) || (clash == nil) != (want == "8.8") {
			t.Errorf("for a driver of %d: %v and\n%s", release, clash, got)
		}
	}
	_, clash := Target{Driver: 12020}.Fit(fmt.Sprintf(header, "8.8"))
	if !strings.Contains(clash.Error(), "toolkit 12.9 is newer than the driver, which supports CUDA 12.2") {
		t.Error(clash)
	}
}

func TestArchitecture(t *testing.T) {
	for sm, want := range map[int]int{70: 0, 75: 75, 87: 86, 90: 90, 120: 90} {
		got, err := Target{SM: sm}.architecture("13.0", []int{75, 86, 90})
		if got != want || (err != nil) != (want == 0) {
			t.Errorf("sm_%d: got %d, %v", sm, got, err)
		}
	}
}
