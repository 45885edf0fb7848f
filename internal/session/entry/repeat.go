package entry

import (
	"errors"
	"go/token"
	"slices"
)

// CheckRepeated compiles statements that are to run again and again. They define nothing, as in
// the body of a loop. The caller must call the step's one function, set its Runs, and call Settle.
func (s *Scope) CheckRepeated(filename, text string) (*Step, error) {
	pieces, err := split(filename, text)
	if err != nil {
		return nil, err
	}
	if len(pieces) == 0 || slices.ContainsFunc(pieces, (*piece).isOutsideFunctions) {
		return nil, errors.New("only statements and expressions can be repeated; declare functions and imports first")
	}
	body := pieces[0]
	if len(pieces) > 1 || !body.isExpression {
		body = &piece{kind: statementPiece, text: text, pos: token.Position{Filename: filename, Line: 1, Column: 1}}
		body.isBlock = true
	}
	step := &Step{}
	_, err = s.checkStatements(step, body, true, false)
	return step, err
}
