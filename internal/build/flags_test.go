package build

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestCommandLine(t *testing.T) {
	for line, want := range map[string]string{
		"build":                             "[] [] []",
		"build -o x -v a.go b.go":           "[-o x -v] [a.go b.go] []",
		"build -C d --tags=a -mod vendor .": "[--tags=a] [.] []",
		"build . -v":                        "[] [. -v] []",
		"test -run X -v ./... -count 1":     "[-run X -v] [./...] [-count 1]",
		"test a b -v c":                     "[] [a b] [-v c]",
		"test -own value . -v":              "[] [] [-own value . -v]",
		"test . -args -tags x":              "[] [.] [-args -tags x]",
		"test . -overlay o.json -short":     "[] [.] [-short]",
	} {
		words := strings.Fields(line)
		c := parseCommandLine(words[0], words[1:])
		if got := fmt.Sprint(c.flags, c.patterns, c.rest); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestGOFLAGS(t *testing.T) {
	c := parseCommandLine("test", []string{".", "-tags", "mine"})
	c.addDefaults("-tags=theirs -race -coverprofile=out")
	if got := c.selectingFlags(); !slices.Equal(got, []string{"-tags=mine", "-race=true"}) || !c.covers() {
		t.Errorf("got %q, and coverage %v", got, c.covers())
	}
}
