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
	return fmt.Errorf("%s:%d:%d: the driver refuses the PTX of this line: %w", files[source.File], source.Line, source.Col, err)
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
