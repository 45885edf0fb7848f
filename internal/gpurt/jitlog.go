package gpurt

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/ptx"
)

// ptxLine finds the line that the JIT or the simulator complains of.
var ptxLine = regexp.MustCompile(`\bline (\d+)|\b(\d+):\d+: `)

// atGoLine gives the driver's refusal of a Go kernel's PTX the place in the Go source, if it has one.
// The compiler checks inline PTX, but not for everything.
func atGoLine(code *kernel.Code, err error) error {
	match := ptxLine.FindStringSubmatch(err.Error())
	if code == nil || match == nil {
		return err
	}
	line, _ := strconv.Atoi(match[1] + match[2])
	module, parseErr := ptx.Parse("", code.PTX)
	if parseErr != nil {
		return err
	}
	files := map[int]string{}
	var source ptx.SourcePos
	for _, decl := range module.Decls {
		switch decl := decl.(type) {
		case *ptx.File:
			files[decl.Index] = decl.Name
		case *ptx.Func:
			if decl.Body != nil && decl.Position().Line <= line {
				source = sourceOf(decl.Body, line)
			}
		}
	}
	if source.Line == 0 {
		return err
	}
	return fmt.Errorf("%s:%d:%d: the driver refuses the PTX of this line: %w",
		files[source.File], source.Line, source.Col, err)
}

// sourceOf returns the place that a line of a function's PTX comes from.
func sourceOf(body *ptx.Block, line int) (source ptx.SourcePos) {
	for _, stmt := range body.Stmts {
		if loc, ok := stmt.(*ptx.Loc); ok && loc.Position().Line < line {
			source = loc.Source
		}
	}
	return source
}

// serialized finds the JIT's note that it has put a wait after every wgmma, and its reason.
var serialized = regexp.MustCompile(`\((C75\d\d)\).*?serialized due to (.*?)(?: in (?:the )?function .*|\.?)(?:\n|$)`)

// serialization returns what to tell the user about such a note in a log, or "".
func serialization(log string) string {
	match := serialized.FindStringSubmatch(log)
	if match == nil {
		return ""
	}
	advice := map[string]string{
		"C7509": ": do without recursion", "C7510": ": do without calls of external functions",
		"C7511": ": use a smaller tiles.Matrix, or more threads",
	}
	return fmt.Sprintf("the driver runs the tensor cores' instructions one at a time, "+
		"which is slower, due to %s (%s)%s",
		match[2], match[1], advice[match[1]])
}
