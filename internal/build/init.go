package build

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/lab/editor"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/stdlib"
)

// Init sets up a directory for editors and the go command. If that command cannot get the modules that
// ours needs, editors get declarations alone, and the first result says why.
func Init(dir string) (declaredOnly, err error) {
	if err := editor.Init(dir); err != nil {
		return nil, err
	}
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("the go command is not on the PATH"), nil
	}
	sumsName := filepath.Join(dir, "go.sum")
	sums, noSums := os.ReadFile(sumsName)
	if err := errors.Join(editor.Implement(dir, writeOwnModule), os.WriteFile(sumsName, withOwnSums(sums), 0o666)); err != nil {
		return nil, err
	}
	// Listing them adds to go.mod the requirements that it lacks, and upgrades nothing that it need not.
	if _, declaredOnly = load.RunGo(dir, slices.Concat(listFlags(dir), stdlib.Own())...); declaredOnly == nil {
		return nil, nil
	}
	if noSums == nil {
		err = os.WriteFile(sumsName, sums, 0o666)
	} else {
		err = os.Remove(sumsName)
	}
	return declaredOnly, errors.Join(err, editor.Init(dir))
}

func listFlags(dir string) []string {
	flags := []string{"list", "-deps"}
	if work, _ := load.RunGo(dir, "env", "GOWORK"); slices.Contains([]string{"", "off"}, strings.TrimSpace(string(work))) {
		flags = append(flags, "-mod=mod") // a workspace refuses that, and does without
	}
	return flags
}

// withOwnSums adds the checksums of the modules that ours needs, so that none has to be looked up.
func withOwnSums(sums []byte) []byte {
	have := strings.ReplaceAll(string(sums), "\r\n", "\n")
	lines := strings.FieldsFunc(have, func(r rune) bool { return r == '\n' })
	for line := range strings.Lines(string(ownFile("go.sum"))) {
		if key, _, _ := strings.Cut(line, " h1:"); !strings.Contains("\n"+have, "\n"+key+" h1:") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	slices.Sort(lines)
	return []byte(strings.Join(lines, "\n") + "\n")
}
