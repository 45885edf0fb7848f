package build

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gpurepl/gpurepl/internal/build/rewrite"
	"github.com/gpurepl/gpurepl/internal/system/lazy"
)

// The cover tool reads the user's own files and not the overlay's, which is what makes its counts and
// positions theirs. So the go command runs its tools through this program, which rewrites what
// that tool has written on its way to the compiler.

const (
	toolCommand = "internal-go-tool"
	planFile    = "plan.json"
)

// A coverPlan has the options for each file, by its name.
type coverPlan map[string]rewrite.Options

func (j *job) rewriteAfterCover(files []*sourceFile) error {
	plan := coverPlan{}
	for _, f := range files {
		plan[f.name] = f.options
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	name := filepath.Join(j.scratch, planFile)
	// Of two such flags the last counts, and the user's own tool is run in turn.
	flag := "-toolexec=" + strings.Join([]string{quoted(self), toolCommand, quoted(name), j.values["toolexec"]}, " ")
	j.flags = append(j.flags, flag)
	return writeJSON(name, plan)
}

// quoted makes one word of a path, for the go command, which knows no escapes.
func quoted(path string) string {
	if strings.Contains(path, `"`) {
		return "'" + path + "'"
	}
	return `"` + path + `"`
}

// ServeTool runs one of Go's tools and exits, if the go command has started this process for that.
func ServeTool() {
	if len(os.Args) < 4 || os.Args[1] != toolCommand {
		return
	}
	err := rewriteCovered(os.Args[2], os.Args[3:])
	if err == nil {
		tool := exec.Command(os.Args[3], os.Args[4:]...)
		tool.Stdin, tool.Stdout, tool.Stderr = os.Stdin, os.Stdout, os.Stderr
		err = failure(tool.Run())
	}
	status, ran := errors.AsType[Failure](err)
	if err != nil && !ran {
		fmt.Fprintln(os.Stderr, "gpurepl:", err)
		status = 1
	}
	os.Exit(int(status))
}

var original = lazy.Regexp(`\A//line (.*):1:1\n`)

func rewriteCovered(planName string, args []string) error {
	var plan coverPlan
	for _, name := range args {
		if !strings.HasSuffix(name, ".cover.go") {
			continue
		}
		if plan == nil {
			if err := readJSON(planName, &plan); err != nil {
				return err
			}
		}
		if err := plan.rewrite(name); err != nil {
			return err
		}
	}
	return nil
}

func (plan coverPlan) rewrite(covered string) error {
	text, err := os.ReadFile(covered)
	match := original().FindSubmatch(text)
	if match == nil || rewrite.Rewritten(text) { // cgo reads the overlay
		return err
	}
	name := string(match[1])
	options, ok := plan[name]
	if !ok {
		return nil
	}
	source, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	parsed, err := rewrite.Parse(name, text)
	if err != nil {
		return err
	}
	return os.WriteFile(covered, parsed.Rewrite(source, options), 0o666)
}
