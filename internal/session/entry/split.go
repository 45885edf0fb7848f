package entry

import (
	"errors"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/script/load"
)

type pieceKind int

const (
	importPiece pieceKind = iota
	statementPiece
	funcPiece
	constPiece // a whole group, because of iota
	typePiece  // one spec
	varPiece   // one spec
)

// A piece is one declaration or statement of an entry, as text, so that it can be checked again.
type piece struct {
	kind pieceKind
	text string
	pos  token.Position // of the start of text
	// jumps marks statements that need a function of their own: those from the first defer, return,
	// goto or label to the next function declaration.
	jumps        bool
	isExpression bool // the statement is one
	isBlock      bool // statements whose declarations stay local
	// imports holds the packages that it uses, by name. The first successful check fixes them.
	imports map[string]string
	// it is the last value that it uses, if any, which that check fixes too.
	it types.Object
}

func (p *piece) isDeclaration() bool { return p.kind > statementPiece }

// isOutsideFunctions reports whether p cannot stand in the body of one.
func (p *piece) isOutsideFunctions() bool { return p.kind == funcPiece || p.kind == importPiece }

// from returns the piece of the given kind that lies between two offsets of p.
func (p *piece) from(kind pieceKind, start, end int) *piece {
	return &piece{kind: kind, text: p.text[start:end], pos: p.position(start)}
}

// position returns the place of an offset into the text.
func (p *piece) position(offset int) token.Position {
	before := p.text[:max(0, min(offset, len(p.text)))]
	pos := p.pos
	pos.Column += len(before)
	if last := strings.LastIndexByte(before, '\n'); last >= 0 {
		pos.Line += strings.Count(before, "\n")
		pos.Column = len(before) - last
	}
	return pos
}

// cut splits p at an offset. Cutting from the front keeps the cost of positions linear.
func (p *piece) cut(kind pieceKind, offset int) (head, rest *piece) {
	return p.from(kind, 0, offset), p.from(p.kind, offset, len(p.text))
}

// A parsed piece is a file of its own.
type parsed struct {
	*piece
	file  *ast.File
	base  token.Pos // of the start of the text
	fresh bool      // part of the entry, and not an earlier declaration that depends on it
}

func (p parsed) offset(pos token.Pos) int { return int(pos - p.base) }

// body returns the statements of a statement piece.
func (p parsed) body() []ast.Stmt {
	return p.file.Decls[len(p.file.Decls)-1].(*ast.FuncDecl).Body.List
}

// FuncName is the function that holds a step's statements.
const FuncName = "_entry"

func (p *piece) parse(fset *token.FileSet) (parsed, error) {
	switch p.kind {
	case statementPiece:
		if p.isBlock {
			return p.parseBetween(fset, "func "+FuncName+"() {{", "\n}}")
		}
		return p.parseBetween(fset, "func "+FuncName+"() {", "\n}")
	case typePiece:
		return p.parseBetween(fset, "type ", "")
	case varPiece:
		return p.parseBetween(fset, "var ", "")
	}
	return p.parseBetween(fset, "", "")
}

func (p *piece) parseBetween(fset *token.FileSet, before, after string) (parsed, error) {
	before = "package main;" + before
	if p.kind == funcPiece {
		before += "\n" // a comment that follows code on its line is no doc comment
	}
	file, err := load.Parse(fset, p.pos.Filename, []byte(before+p.text+after))
	if list, ok := errors.AsType[load.Errors](err); ok {
		// After the first error the parser complains about the wrapping.
		return parsed{}, load.Errors{{Pos: p.position(list[0].Pos.Offset - len(before)), Msg: list[0].Msg}}
	}
	fset.File(file.FileStart).AddLineColumnInfo(len(before), p.pos.Filename, p.pos.Line, p.pos.Column)
	return parsed{piece: p, file: file, base: file.FileStart + token.Pos(len(before))}, err
}

// A lexeme is a token with its offset and the number of brackets around it.
type lexeme struct {
	token.Token
	offset, depth int
}

// scan returns the tokens of text and the closers that it lacks, innermost last.
// Unfinished reports a raw string or a comment that does not end.
func scan(text string) (lexemes []lexeme, closers []token.Token, unfinished bool) {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), func(_ token.Position, msg string) {
		unfinished = unfinished || msg == "comment not terminated" || msg == "raw string literal not terminated"
	}, 0)
	closerOf := map[token.Token]token.Token{
		token.LPAREN: token.RPAREN, token.LBRACK: token.RBRACK, token.LBRACE: token.RBRACE,
	}
	for {
		pos, tok, _ := s.Scan()
		depth := len(closers)
		switch tok {
		case token.EOF:
			return lexemes, closers, unfinished
		case token.LPAREN, token.LBRACK, token.LBRACE:
			closers = append(closers, closerOf[tok])
		case token.RPAREN, token.RBRACK, token.RBRACE:
			if depth == 0 || closers[depth-1] != tok {
				return append(lexemes, lexeme{tok, file.Offset(pos), -1}), nil, false
			}
			depth--
			closers = closers[:depth]
		}
		lexemes = append(lexemes, lexeme{tok, file.Offset(pos), depth})
	}
}

// Unfinished reports whether text is the start of an entry that needs more lines.
// Text that no further line can mend is finished, so that its error is shown.
func Unfinished(text string) bool {
	if len(text) > load.MaxBytes {
		return false
	}
	lexemes, closers, unfinished := scan(text + "\n")
	if unfinished {
		return true
	}
	if len(closers) > 0 {
		// A line cannot end an operand inside a call or an index. Deeper in an entry that is left for
		// the parser to say, since the lines that follow must not run on their own.
		ended := len(closers) == 1 && lexemes[len(lexemes)-1].Token == token.SEMICOLON
		return !ended || closers[0] == token.RBRACE || inGroup(lexemes)
	}
	if len(lexemes) == 0 {
		return false
	}
	last := lexemes[len(lexemes)-1]
	return last.depth == 0 && last.Token != token.SEMICOLON && last.Token != token.ILLEGAL
}

// inGroup reports whether the outermost open bracket starts a group of declarations.
func inGroup(lexemes []lexeme) bool {
	for i, l := range slices.Backward(lexemes) {
		if l.depth == 0 {
			return l.Token == token.LPAREN && i > 0 &&
				slices.Contains([]token.Token{token.IMPORT, token.CONST, token.TYPE, token.VAR}, lexemes[i-1].Token)
		}
	}
	return false
}

// split takes an entry apart. Only what cannot stand in a function body is found by its tokens;
// the rest is left to the parser.
func split(filename, text string) ([]*piece, error) {
	clean, err := load.Clean(filename, []byte(text))
	if err != nil {
		return nil, err
	}
	origin := token.Position{Filename: filename, Line: 1, Column: 1}
	rest := &piece{kind: statementPiece, text: string(clean), pos: origin}
	lexemes, _, _ := scan(rest.text)
	if n := len(lexemes); n > 0 && lexemes[n-1].depth < 0 {
		last := lexemes[n-1]
		return nil, load.Errors{{Pos: rest.position(last.offset), Msg: "syntax error: unexpected " + last.String()}}
	}
	for i, l := range lexemes {
		if l.Token == token.IDENT && i+1 < len(lexemes) &&
			strings.TrimSpace(rest.text[l.offset:lexemes[i+1].offset]) == FuncName {
			const message = "the name " + FuncName + " is reserved at the prompt"
			return nil, load.Errors{{Pos: rest.position(l.offset), Msg: message}}
		}
	}
	top := slices.DeleteFunc(lexemes, func(l lexeme) bool { return l.depth > 0 })

	var pieces []*piece
	size := len(rest.text)
	take := func(kind pieceKind, end int) (head *piece) {
		head, rest = rest.cut(kind, end-(size-len(rest.text)))
		return head
	}
	addStatements := func(end int) error {
		more, err := splitStatements(take(statementPiece, end))
		pieces = append(pieces, more...)
		return err
	}
	for start := 0; len(top) > 0; {
		n, end := len(top), size
		if i := slices.IndexFunc(top, func(l lexeme) bool { return l.Token == token.SEMICOLON }); i >= 0 {
			n, end = i+1, min(top[i].offset+1, size)
		}
		if first := top[0].Token; first == token.PACKAGE || first == token.IMPORT || declaresFunc(top) {
			if err := addStatements(start); err != nil {
				return nil, err
			}
			switch first {
			case token.PACKAGE:
				take(importPiece, end)
			case token.IMPORT:
				pieces = append(pieces, take(importPiece, end))
			default:
				pieces = append(pieces, take(funcPiece, end))
			}
		}
		start, top = end, top[n:]
	}
	if err := addStatements(size); err != nil {
		return nil, err
	}
	return pieces, nil
}

// declaresFunc tells a function or method declaration from a statement that starts with a function literal.
func declaresFunc(top []lexeme) bool {
	startsWith := func(tokens ...token.Token) bool {
		return slices.EqualFunc(top[:min(len(top), len(tokens))], tokens, func(l lexeme, t token.Token) bool {
			return l.Token == t
		})
	}
	return startsWith(token.FUNC, token.IDENT) ||
		startsWith(token.FUNC, token.LPAREN, token.RPAREN, token.IDENT, token.LPAREN)
}

func splitStatements(whole *piece) ([]*piece, error) {
	if strings.TrimSpace(whole.text) == "" {
		return nil, nil
	}
	p, err := whole.parse(token.NewFileSet())
	if err != nil {
		return nil, err
	}
	var pieces []*piece
	rest := whole
	add := func(kind pieceKind, start, end token.Pos) {
		_, rest = rest.cut(kind, p.offset(start)-(len(whole.text)-len(rest.text)))
		pieces = append(pieces, rest.from(kind, 0, min(int(end-start), len(rest.text))))
	}
	list := p.body()
	for _, stmt := range list {
		if jumps(stmt) {
			add(statementPiece, stmt.Pos(), list[len(list)-1].End())
			pieces[len(pieces)-1].jumps = true
			break
		}
		switch stmt := stmt.(type) {
		case *ast.EmptyStmt:
		case *ast.DeclStmt:
			decl := stmt.Decl.(*ast.GenDecl)
			if decl.Tok == token.CONST {
				add(constPiece, decl.Pos(), decl.End())
				break
			}
			for _, spec := range decl.Specs {
				kind := map[token.Token]pieceKind{token.TYPE: typePiece, token.VAR: varPiece}[decl.Tok]
				add(kind, spec.Pos(), spec.End())
			}
		default:
			add(statementPiece, stmt.Pos(), stmt.End())
			_, pieces[len(pieces)-1].isExpression = stmt.(*ast.ExprStmt)
		}
	}
	return pieces, nil
}

// jumps reports whether stmt affects the statements after it other than through variables.
func jumps(stmt ast.Stmt) bool {
	_, found := stmt.(*ast.LabeledStmt)
	ast.Inspect(stmt, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.DeferStmt, *ast.ReturnStmt:
			found = true
		case *ast.BranchStmt:
			found = found || n.Tok == token.GOTO
		}
		return !found
	})
	return found
}
