package ptx

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	maxSourceSize = 256 << 20
	maxNesting    = 200 // of blocks, lists and expressions together
)

// Parse reads a PTX module. It checks syntax only, and stops at the first
// mistake, which it returns as an [*Error] that carries filename.
//
// It refuses text of over 256 MiB and nesting over 200 deep.
func Parse(filename, src string) (*Module, error) {
	var m *Module
	err := parse(filename, src, func(p *parser) { m = p.module() })
	return m, err
}

// ParseStmts reads statements as they stand in a function's body, such as the
// text of inline assembly. The placeholders %0, %1, ... are ordinary names.
func ParseStmts(src string) ([]Stmt, error) {
	var stmts []Stmt
	err := parse("", src, func(p *parser) {
		list := p.stmts()
		if p.tok.kind != tokEOF {
			p.unexpected("a statement")
		}
		stmts = list
	})
	return stmts, err
}

type parser struct {
	scanner
	depth    int
	expanded int // bytes of names made from the shorthand L<n>
}

func parse(filename, src string, rule func(*parser)) (err error) {
	if len(src) > maxSourceSize {
		return &Error{File: filename, Msg: fmt.Sprintf("PTX of %d bytes is over the limit of %d MiB", len(src), maxSourceSize>>20)}
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			err = r
		default:
			panic(r)
		}
	}()
	// Compilers hand out PTX as a C string, and editors add a byte order mark.
	src = strings.TrimPrefix(strings.TrimRight(src, "\x00"), "\ufeff")
	p := &parser{scanner: scanner{file: filename, src: src, line: 1}}
	p.next()
	rule(p)
	return nil
}

func (p *parser) unexpected(want string) {
	p.failAt(p.tok.pos, "expected %s, found %s", want, p.tok)
}

// accept consumes the current token if it reads text.
func (p *parser) accept(text string) bool {
	if p.tok.text != text {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(strconv.Quote(text))
	}
}

func (p *parser) take(kind tokenKind, what string) string {
	if p.tok.kind != kind {
		p.unexpected(what)
	}
	return p.next().text
}

func (p *parser) name() string { return p.take(tokName, "a name") }

// enter counts a level of nesting, which the caller undoes with leave.
func (p *parser) enter() {
	if p.depth++; p.depth > maxNesting {
		p.failAt(p.tok.pos, "nesting is over the limit of %d levels", maxNesting)
	}
}

func (p *parser) leave() { p.depth-- }

// commaList parses one item or more.
func commaList[T any](p *parser, item func() T) []T {
	list := append(make([]T, 0, 4), item())
	for p.accept(",") {
		list = append(list, item())
	}
	return list
}

// enclosedList parses any number of items between open and closing.
func enclosedList[T any](p *parser, open, closing string, item func() T) []T {
	p.enter()
	defer p.leave()
	p.expect(open)
	if p.accept(closing) {
		return nil
	}
	list := commaList(p, item)
	if !p.accept(closing) {
		p.unexpected(fmt.Sprintf(`"," or %q`, closing))
	}
	return list
}

// size parses a literal from 0 to limit.
func (p *parser) size(limit int64) int64 {
	if p.tok.kind != tokNumber {
		p.unexpected("a number")
	}
	tok := p.tok
	c := p.literal()
	if !c.integer() || c.bits > uint64(limit) {
		p.failAt(tok.pos, "expected an integer from 0 to %d, found %s", limit, tok)
	}
	return int64(c.bits)
}

func (p *parser) count() int { return int(p.size(math.MaxInt32)) }

// str parses a string. A backslash that starts no C escape stands for itself,
// as it does in the Windows paths of hand-written files.
func (p *parser) str() string {
	text := p.take(tokString, "a string")
	if s, err := strconv.Unquote(text); err == nil {
		return s
	}
	return text[1 : len(text)-1]
}

func (p *parser) module() *Module {
	m := &Module{Pos: p.tok.pos}
	if !p.accept(".version") {
		p.unexpected(".version, which starts a PTX module")
	}
	major, minor, _ := strings.Cut(p.tok.text, ".")
	var errMajor, errMinor error
	m.Version.Major, errMajor = strconv.Atoi(major)
	m.Version.Minor, errMinor = strconv.Atoi(minor)
	if errMajor != nil || errMinor != nil {
		p.unexpected("a version such as 8.0")
	}
	p.next()
	p.expect(".target")
	m.Target = commaList(p, p.name)
	for p.tok.kind != tokEOF {
		switch pos := p.tok.pos; {
		case p.accept(".target"):
			m.Target = commaList(p, p.name)
		case p.accept(".address_size"):
			if m.AddressSize = p.count(); m.AddressSize != 32 && m.AddressSize != 64 {
				p.failAt(pos, "the address size must be 32 or 64, not %d", m.AddressSize)
			}
		default:
			m.Decls = p.decl(m.Decls)
		}
	}
	return m
}

// decl appends the declarations of one directive to decls.
func (p *parser) decl(decls []Decl) []Decl {
	pos := p.tok.pos
	switch {
	case p.accept(";"):
		return decls
	case p.accept(".file"):
		return append(decls, p.sourceFile(pos))
	case p.accept(".section"):
		return append(decls, p.section(pos))
	case p.accept(".pragma"):
		return append(decls, &Pragma{pos, p.pragmaText()})
	case p.accept(".alias"):
		a := &Alias{Pos: pos, Name: p.name()}
		p.expect(",")
		a.Target = p.name()
		p.expect(";")
		return append(decls, a)
	}
	linkage := p.linkage()
	if p.tok.text == ".entry" || p.tok.text == ".func" {
		return append(decls, p.function(pos, linkage))
	}
	if !p.atSpace() {
		p.unexpected("a function, a variable or a directive")
	}
	for _, v := range p.vars(pos, linkage) {
		decls = append(decls, v)
	}
	return decls
}

func (p *parser) pragmaText() []string {
	text := commaList(p, p.str)
	p.expect(";")
	return text
}

func (p *parser) function(pos Pos, linkage Linkage) *Func {
	f := &Func{Pos: pos, Linkage: linkage, Entry: p.next().text == ".entry"}
	if p.accept(".attribute") {
		f.Attribute = p.attribute()
	}
	if !f.Entry {
		f.Results = p.params()
	}
	f.Name = p.name()
	f.Params = p.params()
	f.Directives = p.directives()
	switch {
	case p.tok.text == "{":
		f.Body = p.block()
	case p.accept(";"), p.tok.kind == tokDotted, p.tok.kind == tokEOF && linkage == Extern:
	default:
		p.unexpected(`"{" or ";"`)
	}
	return f
}

func (p *parser) directives() []Directive {
	var list []Directive
	for {
		switch p.tok.text {
		case ".pragma":
			list = append(list, Directive{Name: p.next().text[1:], Text: p.pragmaText()})
		case ".noreturn", ".explicitcluster", ".blocksareclusters":
			list = append(list, Directive{Name: p.next().text[1:]})
		case ".maxntid", ".reqntid", ".minnctapersm", ".maxnctapersm", ".maxnreg", ".reqnctapercluster",
			".maxclusterrank", ".abi_preserve", ".abi_preserve_control":
			list = append(list, Directive{Name: p.next().text[1:], Args: commaList(p, p.count)})
		default:
			return list
		}
	}
}

func (p *parser) block() *Block {
	p.enter()
	defer p.leave()
	b := &Block{Pos: p.next().pos, Stmts: p.stmts()}
	if !p.accept("}") {
		p.failAt(b.Pos, `this "{" is not closed`)
	}
	return b
}

// stmts parses up to a closing brace or the end of input.
func (p *parser) stmts() []Stmt {
	var list []Stmt
	for p.tok.text != "}" && p.tok.kind != tokEOF {
		switch pos := p.tok.pos; {
		case p.tok.kind == tokName:
			if name := p.name(); p.accept(":") {
				list = append(list, p.labelled(pos, name))
			} else {
				list = append(list, p.instr(pos, nil, name))
			}
		case p.accept("@"):
			var guard Operand
			if p.accept("!") {
				guard = Not(p.name())
			} else {
				guard = Name(p.name())
			}
			list = append(list, p.instr(pos, guard, p.take(tokName, "an instruction")))
		case p.tok.text == "{":
			list = append(list, p.block())
		case p.accept(";"):
		case p.accept(".loc"):
			list = append(list, p.loc(pos))
		case p.accept(".pragma"):
			list = append(list, &Pragma{pos, p.pragmaText()})
		default:
			linkage := p.linkage()
			if !p.atSpace() {
				p.unexpected("a statement")
			}
			for _, v := range p.vars(pos, linkage) {
				list = append(list, v)
			}
		}
	}
	return list
}

// labelled parses what follows "name:".
func (p *parser) labelled(pos Pos, name string) Stmt {
	switch p.tok.text {
	case ".callprototype":
		p.next()
		proto := &Prototype{Pos: pos, Name: name, Results: p.params()}
		p.expect("_")
		proto.Params, proto.Directives = p.params(), p.directives()
		p.expect(";")
		return proto
	case ".branchtargets", ".calltargets":
		t := &Targets{Pos: pos, Name: name, Call: p.next().text == ".calltargets"}
		for more := true; more; more = p.accept(",") {
			t.Names = p.target(t.Names)
		}
		p.expect(";")
		return t
	}
	return &Label{pos, name}
}

// target appends one name, or those that the shorthand L<n> stands for.
func (p *parser) target(names []string) []string {
	name := p.name()
	if !p.accept("<") {
		return append(names, name)
	}
	// Every label is also placed somewhere in the text, which bounds their number.
	pos := p.tok.pos
	n := p.count()
	if p.expanded += n * (len(name) + 1); n == 0 || p.expanded > 16*len(p.src) {
		p.failAt(pos, "%s<%d> does not name labels of this module", name, n)
	}
	p.expect(">")
	for i := range n {
		names = append(names, name+strconv.Itoa(i))
	}
	return names
}

func (p *parser) instr(pos Pos, guard Operand, op string) *Instr {
	in := &Instr{Pos: pos, Guard: guard, Op: op}
	if p.tok.kind == tokDotted {
		in.Mods = make([]string, 0, 3)
	}
	for p.tok.kind == tokDotted {
		in.Mods = append(in.Mods, p.next().text[1:])
	}
	if p.accept(";") {
		return in
	}
	if op == "call" {
		in.Args = commaList(p, p.callOperand)
	} else {
		in.Args = commaList(p, p.operand)
	}
	if !p.accept(";") {
		p.unexpected(fmt.Sprintf(`"," or ";" in the %.40s of line %d`, op, pos.Line))
	}
	return in
}
