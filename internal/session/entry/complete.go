package entry

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// Complete takes the text of an entry up to the cursor. It returns the part of a name that ends
// there, and the names that it may be the start of, sorted.
func (s *Scope) Complete(text string) (prefix string, names []string) {
	before := strings.TrimRightFunc(text, func(r rune) bool { return !endsName(r) })
	prefix = text[len(before):]
	for _, attempt := range completions(before) {
		if found, ok := s.visibleAtCursor(attempt); ok {
			names = found
			break
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		hidden := name == "_" || name == FuncName || name == cursor || strings.Contains(name, ".")
		return hidden || !strings.HasPrefix(name, prefix)
	})
	slices.Sort(names)
	return prefix, slices.Compact(names)
}

// cursor stands for the name that is being typed.
const cursor = "_cursor"

// completions returns guesses at a whole entry that starts with before, the most faithful first.
func completions(before string) []string {
	text := before + cursor
	lexemes, closers, _ := scan(text)
	if n := len(lexemes); n < 2 || lexemes[n-2].offset != len(before) {
		return nil // in a string, a comment or a number
	}
	owed := owedAtEachDepth(lexemes[:len(lexemes)-1], len(closers))
	var attempts []string
	for block := -1; block <= min(len(closers), 8); block++ {
		attempt := text
		for i := range len(closers) + 1 {
			if attempt += owed[len(closers)-i]; i == block {
				attempt += " {}" // the cursor may be in a literal, in the header of an if, for or switch
			}
			if i < len(closers) {
				attempt += closers[len(closers)-1-i].String()
			}
		}
		attempts = append(attempts, attempt)
	}
	operand := strings.LastIndexFunc(text, func(r rune) bool { return r != '.' && endsName(r) })
	return append(attempts, text[operand+1:])
}

// owedAtEachDepth returns what the statement that is open at each depth of brackets needs in order to end.
func owedAtEachDepth(lexemes []lexeme, deepest int) []string {
	const body, lastClause, call, colon = " {}", "; {}", "()", ":"
	owed, keywords := make([]string, deepest+1), make([]token.Token, deepest+1)
	for _, l := range lexemes {
		if l.depth < 0 || l.depth > deepest {
			continue
		}
		switch now := &owed[l.depth]; {
		case l.Token == token.IF || l.Token == token.FOR || l.Token == token.SWITCH:
			*now, keywords[l.depth] = body, l.Token
		case l.Token == token.GO || l.Token == token.DEFER:
			*now = call
		case l.Token == token.CASE:
			*now = colon
		case l.Token == token.SEMICOLON && *now == body && keywords[l.depth] == token.FOR:
			*now = lastClause
		case l.Token == token.SEMICOLON && *now == lastClause:
			*now = body
		case l.Token == token.LBRACE && *now == body, l.Token == token.COLON && *now == colon,
			l.Token == token.SEMICOLON && *now == call:
			*now = ""
		}
	}
	return owed
}

// visibleAtCursor returns the names that can stand for the cursor, if the entry parses.
func (s *Scope) visibleAtCursor(text string) (names []string, ok bool) {
	pieces, err := split("completion", text)
	if err != nil || len(pieces) == 0 {
		return nil, false
	}
	last := pieces[len(pieces)-1]
	if last.kind == importPiece {
		return nil, true
	}
	// Earlier statements of the entry may declare the operand.
	if !slices.ContainsFunc(pieces, (*piece).isOutsideFunctions) {
		last = &piece{kind: statementPiece, text: text}
	}
	p, err := last.parse(s.program.Fset)
	if err != nil {
		return nil, false
	}
	u := s.check(p)
	defer u.discard()
	for node := range ast.Preorder(p.file) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if node.Sel.Name == cursor {
				return members(u, node.X), true
			}
		case *ast.Ident:
			if node.Name == cursor {
				for scope := u.info.Scopes[p.file].Innermost(node.Pos()); scope != nil; scope = scope.Parent() {
					names = append(names, scope.Names()...)
				}
				names = slices.AppendSeq(names, maps.Keys(s.bindings))
				names = slices.AppendSeq(names, maps.Keys(s.imports))
				return slices.AppendSeq(names, maps.Keys(s.automatic())), true
			}
		}
	}
	return nil, false
}

// members returns the names that may follow operand and a dot.
func members(u *unit, operand ast.Expr) (names []string) {
	if name, ok := u.objectOf(operand).(*types.PkgName); ok {
		private := func(name string) bool { return !token.IsExported(name) }
		return slices.DeleteFunc(name.Imported().Scope().Names(), private)
	}
	t := u.info.TypeOf(operand)
	if t == nil {
		return nil
	}
	add := func(obj types.Object) {
		if obj.Exported() || isOurs(obj) {
			names = append(names, obj.Name())
		}
	}
	for _, receiver := range []types.Type{t, types.NewPointer(t)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			add(method.Obj())
		}
	}
	seen := map[types.Type]bool{}
	for queue := []types.Type{t}; len(queue) > 0; queue = queue[1:] {
		t := queue[0].Underlying()
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem().Underlying()
		}
		if st, ok := t.(*types.Struct); ok && !seen[st] {
			seen[st] = true
			for field := range st.Fields() {
				if add(field); field.Embedded() {
					queue = append(queue, field.Type())
				}
			}
		}
	}
	return names
}
