package entry

import (
	"go/token"
	"strings"
)

// Carry shortens unfinished text, which ends with a newline, to what later lines must close:
// Unfinished(Carry(text)+more) is Unfinished(text+more). A reader of lines thus scans each once.
func Carry(text string) string {
	lexemes, closers, unfinished := scan(text)
	openerOf := map[token.Token]string{token.RPAREN: "(", token.RBRACK: "[", token.RBRACE: "{"}
	var open strings.Builder
	if inGroup(lexemes) {
		open.WriteString("var")
	}
	for _, closer := range closers {
		open.WriteString(openerOf[closer])
	}
	if !unfinished {
		return open.String() + "+\n"
	}
	if _, _, inComment := scan(text + "`"); !inComment {
		return open.String() + "`\n"
	}
	if len(closers) == 0 && !Unfinished(text+"*/") {
		return "/*\n"
	}
	if ended, _, _ := scan(text + "*/"); len(closers) > 0 && ended[len(ended)-1].Token == token.SEMICOLON {
		return open.String() + ";/*\n"
	}
	return open.String() + "+/*\n"
}
