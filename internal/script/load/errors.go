package load

import (
	"cmp"
	"errors"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// An Error is one fault in the source.
type Error struct {
	Pos token.Position
	Msg string
}

func (e Error) Error() string { return e.Pos.String() + ": " + e.Msg }

// Errors holds the faults of a source, in order.
type Errors []Error

// maxErrors is how many faults are printed, as by the Go compiler.
const maxErrors = 10

func (list Errors) Error() string {
	var lines []string
	for _, e := range list[:min(len(list), maxErrors)] {
		lines = append(lines, e.Error())
	}
	if len(list) > maxErrors {
		lines = append(lines, Error{list[maxErrors].Pos, "too many errors"}.Error())
	}
	return strings.Join(lines, "\n")
}

// Report turns what Check found into Errors.
func (p *Program) Report(errs []types.Error) Errors {
	var list Errors
	for _, e := range errs {
		next := Error{p.Fset.Position(e.Pos), e.Msg + hintFor(e.Msg)}
		if detail, ok := strings.CutPrefix(e.Msg, "\t"); ok && len(list) > 0 {
			next.Msg = detail
			list[len(list)-1].Msg += "\n\t" + next.Error()
			continue
		}
		list = append(list, next)
	}
	slices.SortStableFunc(list, func(a, b Error) int {
		return cmp.Or(cmp.Compare(a.Pos.Filename, b.Pos.Filename), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	return slices.Compact(list)
}

// SyntaxErrors turns an error of go/parser into Errors, one a line of source.
func SyntaxErrors(err error) error {
	found, ok := errors.AsType[scanner.ErrorList](err)
	if !ok {
		return err
	}
	found.RemoveMultiples()
	var list Errors
	for _, e := range found {
		list = append(list, Error{e.Pos, "syntax error: " + e.Msg})
	}
	return list
}
