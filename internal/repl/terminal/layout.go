package terminal

import (
	"fmt"
	"go/scanner"
	"go/token"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

const tabWidth = 4

// glyph returns what stands for r on the screen, and how wide that is.
func glyph(r rune) (text string, columns int) {
	switch kind := width.LookupRune(r).Kind(); {
	case r == '\t':
		return strings.Repeat(" ", tabWidth), tabWidth
	case unicode.In(r, unicode.Cc, unicode.Cf):
		return "\uFFFD", 1
	case unicode.In(r, unicode.Mn, unicode.Me):
		return string(r), 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return string(r), 2
	}
	return string(r), 1
}

func textWidth(text string) (total int) {
	for _, r := range text {
		_, columns := glyph(r)
		total += columns
	}
	return total
}

// clip returns as much of one line of text as fits.
func clip(text string, room int) string {
	var fitted strings.Builder
	for _, r := range text {
		shown, columns := glyph(r)
		if room -= columns; room < 0 {
			break
		}
		fitted.WriteString(shown)
	}
	return fitted.String()
}

// Point returns a line of source, and below it a mark at a column that counts bytes from 1.
// It returns "" for a line that is too long for that.
func (s *Screen) Point(line string, column int) string {
	const indent = "    "
	columns, _ := s.size()
	if column < 1 || column > len(line)+1 || textWidth(indent+line) >= columns {
		return ""
	}
	mark := strings.Repeat(" ", textWidth(indent+line[:column-1])) + s.Paint(Failure, "^")
	return clip(indent+line, columns) + "\n" + mark + "\n"
}

// highlight returns the style of each byte of Go source.
func highlight(text string) []Style {
	styles := make([]Style, len(text))
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), nil, scanner.ScanComments)
	for {
		pos, tok, literal := s.Scan()
		style := Plain
		switch {
		case tok == token.EOF:
			return styles
		case tok == token.COLON && file.Offset(pos) == 0:
			style = Bold
			literal, _, _ = strings.Cut(text, " ")
			defer fill(styles[:len(literal)], style) // over the tokens of a command's name
		case tok.IsKeyword():
			style = keywordStyle
		case tok == token.COMMENT:
			style = Faint
		case tok == token.STRING || tok == token.CHAR:
			style = stringStyle
		case tok.IsLiteral() && tok != token.IDENT:
			style = numberStyle
		}
		if start := file.Offset(pos); style != Plain {
			fill(styles[start:min(start+len(literal), len(text))], style)
		}
	}
}

func fill(styles []Style, style Style) {
	for i := range styles {
		styles[i] = style
	}
}

// layout breaks an entry into rows of at most so many columns. The cursor is an offset in bytes.
func (s *Screen) layout(prompt, text string, styles []Style, cursor, columns int) (a area) {
	var row, run strings.Builder
	style, margin := Plain, textWidth(prompt)
	endRun := func() {
		row.WriteString(s.Paint(style, run.String()))
		run.Reset()
	}
	endRow := func() {
		endRun()
		a.rows = append(a.rows, row.String())
		row.Reset()
	}
	row.WriteString(s.Paint(promptStyle, prompt))
	column := margin
	for i, r := range text + "\n" {
		shown, wide := glyph(r)
		if r != '\n' && column+wide >= columns {
			endRow()
			column = 0
		}
		if i == cursor {
			a.row, a.column = len(a.rows), column
		}
		if r == '\n' {
			endRow()
			row.WriteString(s.Paint(Faint, fmt.Sprintf("%*s", margin, "... ")))
			column = margin
			continue
		}
		if styles[i] != style {
			endRun()
			style = styles[i]
		}
		run.WriteString(shown)
		column += wide
	}
	return a
}

// window keeps the rows around the cursor that fit a height, moving as little as it can from top.
func (a *area) window(top, height int) (newTop int) {
	top = max(min(top, a.row, len(a.rows)-height), a.row-height+1, 0)
	a.rows, a.row = a.rows[top:min(top+height, len(a.rows))], a.row-top
	return top
}

// table arranges names in columns, and counts those that do not fit.
func table(names []string, columns, height int) (rows []string) {
	wide := 0
	for _, name := range names {
		wide = max(wide, textWidth(name)+2)
	}
	across := max((columns-1)/max(wide, 1), 1)
	shown := names
	if len(names) > across*height {
		shown = names[:across*(height-1)]
	}
	rows = make([]string, (len(shown)+across-1)/across)
	for i, name := range shown {
		rows[i%len(rows)] += name + strings.Repeat(" ", wide-textWidth(name))
	}
	if len(shown) < len(names) {
		rows = append(rows, fmt.Sprintf("and %d more", len(names)-len(shown)))
	}
	return rows
}
