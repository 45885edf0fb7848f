package ir

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Parse reads and verifies a function in the text form that Dump writes:
//
//	func clear
//	param x ptr global
//	param n i64 length
//	var tile shared size 128 align 4
//	entry:
//		i = zext.i64 %thread.x
//		inside = ltu.bool i $n
//		branch inside to body done
//	body:
//		p = index.ptr[1] $x i
//		store[u8] p 0:i32
//		jump to done
//	done: from entry body
//		return
//
// An instruction is op.type[Int]{Aux}, its arguments and its !flags. An argument is a value, a $parameter, a
// %register, a &variable or a constant: 7 is an I64, and the others are written true, nil, 7:i32, 0.5:f32, or as
// bits, #7fc00000:f32. "from" orders the arguments of a block's phis; without it they follow the edges in the text.
//
// Values and blocks may have any names, and are numbered as they appear. Positions are not part of the text,
// and an Aux other than a Count comes back as a Text.
func Parse(text string) (f *Func, err error) {
	p := &parser{f: &Func{}, operands: map[string]*Value{}, blocks: map[string]*Block{}}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case syntaxError:
			f, err = nil, fmt.Errorf("line %d: %s", p.number, string(r))
		default:
			panic(r)
		}
	}()
	for i, text := range strings.Split(text, "\n") {
		if p.line = (line{i + 1, field.FindAllString(text, -1)}); p.more() && !strings.HasPrefix(p.fields[0], "//") {
			p.statement()
		}
	}
	for _, steps := range [][]postponed{p.arguments, p.predecessors} {
		for _, step := range steps {
			p.line = step.line
			step.run()
		}
	}
	if p.f.Name == "" {
		p.fail("no func")
	}
	if err := p.f.Verify(); err != nil {
		return nil, err
	}
	return p.f, nil
}

var (
	field         = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|\S)+`)
	mnemonicParts = regexp.MustCompile(`^(\w+)(?:\.(\w+))?(?:\[([^\]]+)\])?(?:\{(.+)\})?$`)
)

type syntaxError string

// A line holds the fields that have not been read yet.
type line struct {
	number int
	fields []string
}

// postponed reads the rest of a line once all names are known.
type postponed struct {
	line
	run func()
}

type parser struct {
	line
	f                       *Func
	operands                map[string]*Value
	blocks                  map[string]*Block
	arguments, predecessors []postponed
}

func (p *parser) fail(format string, args ...any) { panic(syntaxError(fmt.Sprintf(format, args...))) }

func (p *parser) more() bool { return len(p.fields) > 0 }

func (p *parser) next() string {
	if !p.more() {
		p.fail("the line ends too soon")
	}
	first := p.fields[0]
	p.fields = p.fields[1:]
	return first
}

func (p *parser) accept(keyword string) bool {
	return p.more() && p.fields[0] == keyword && p.next() != ""
}

func (p *parser) expect(keyword string) {
	if got := p.next(); got != keyword {
		p.fail("want %s, not %s", keyword, got)
	}
}

// acceptName reads a member of an enumeration, if one is next. Otherwise it returns 0.
func (p *parser) acceptName(list names) int64 {
	return int64(max(0, slices.IndexFunc(list, p.accept)))
}

func (p *parser) numberOf(list names, name string) int64 {
	n, ok := list.number(name)
	if !ok {
		p.fail("%s is neither a number nor a name that is known here", name)
	}
	return n
}

func (p *parser) postpone(list *[]postponed, run func()) {
	*list = append(*list, postponed{p.line, run})
	p.fields = nil
}

func (p *parser) statement() {
	switch {
	case p.f.Name == "":
		p.expect("func")
		p.f.Name, p.f.KeepLoads = p.next(), p.accept("keeploads")
	case strings.HasSuffix(p.fields[0], ":"):
		p.label()
	case len(p.f.Blocks) > 0:
		p.instruction(p.f.Blocks[len(p.f.Blocks)-1])
	case p.accept("param"):
		param, i := p.parameter(), len(p.f.Params)
		p.f.Params = append(p.f.Params, param)
		p.declare("$"+param.Name, func() *Value { return p.f.Param(i) })
	case p.accept("result"):
		p.f.Results = append(p.f.Results, p.parameter())
	case p.accept("var"):
		p.variable()
	}
	if p.more() {
		p.fail("unexpected %s", p.next())
	}
}

func (p *parser) define(name string, v *Value) {
	if p.operands[name] != nil {
		p.fail("%s is defined twice", name)
	}
	p.operands[name] = v
}

// declare defines a leaf once the instructions have their numbers, which thus do not depend on the declarations.
func (p *parser) declare(name string, leaf func() *Value) {
	p.arguments = append(p.arguments, postponed{line{number: p.number}, func() { p.define(name, leaf()) }})
}

func (p *parser) typeNamed(name string) Type {
	t := slices.Index(typeNames[:], name)
	if t < 0 {
		p.fail("unknown type %s", name)
	}
	return Type(t)
}

func (p *parser) parameter() Parameter {
	return Parameter{
		Name: p.next(), Type: p.typeNamed(p.next()),
		Width: Width(p.acceptName(widthNames)), Space: Space(p.acceptName(spaceNames)), Length: p.accept("length"),
	}
}

func (p *parser) variable() {
	v := &Var{Name: p.next(), Space: Space(p.numberOf(spaceNames, p.next()))}
	p.expect("size")
	v.Size = p.numberOf(nil, p.next())
	p.expect("align")
	v.Align = p.numberOf(nil, p.next())
	v.Dynamic = p.accept("dynamic")
	if p.accept("data") {
		var err error
		if v.Data, err = hex.DecodeString(p.next()); err != nil {
			p.fail("%v", err)
		}
	}
	p.declare("&"+v.Name, func() *Value { return p.f.At(nil).Address(v) })
}

func (p *parser) label() {
	name := strings.TrimSuffix(p.next(), ":")
	if p.blocks[name] != nil {
		p.fail("block %s is defined twice", name)
	}
	b := p.f.NewBlock()
	p.blocks[name], b.Rolled = b, p.accept("rolled")
	if !p.accept("from") {
		return
	}
	p.postpone(&p.predecessors, func() {
		preds := p.blockList()
		byID := func(a, b *Block) int { return a.ID - b.ID }
		if !slices.Equal(slices.SortedFunc(slices.Values(preds), byID), b.Preds) {
			p.fail("these are not the blocks that lead to %s", name)
		}
		b.Preds = preds
	})
}

func (p *parser) blockList() (list []*Block) {
	for p.more() {
		name := p.next()
		if p.blocks[name] == nil {
			p.fail("unknown block %s", name)
		}
		list = append(list, p.blocks[name])
	}
	return list
}

func (p *parser) instruction(b *Block) {
	v := p.f.NewValue(Invalid, Void)
	if len(p.fields) > 1 && p.fields[1] == "=" {
		p.define(p.next(), v)
		p.next()
	}
	if p.mnemonic(p.next(), v); v.Op.IsLeaf() {
		p.fail("%v belongs in no block", v.Op)
	}
	if v.Block = b; v.Op == Phi && len(b.Values) == 0 {
		b.Phis = append(b.Phis, v)
	} else {
		b.Values = append(b.Values, v)
	}
	p.postpone(&p.arguments, func() {
		for p.more() && !p.accept("to") {
			p.argumentOrFlag(v)
		}
		for _, s := range p.blockList() {
			b.AddEdge(s)
		}
	})
}

func (p *parser) mnemonic(text string, v *Value) {
	parts := mnemonicParts.FindStringSubmatch(text)
	if parts == nil {
		p.fail("cannot read %s", text)
	}
	name, typ, number, aux := parts[1], parts[2], parts[3], parts[4]
	if v.Op = opNamed(name); v.Op == Invalid {
		p.fail("unknown name %s", name)
	}
	if typ != "" {
		v.Type = p.typeNamed(typ)
	}
	if number != "" {
		v.Int = p.numberOf(intNames[v.Op], number)
	}
	if count, ok := strings.CutPrefix(aux, "x"); ok {
		v.Aux = Count(p.numberOf(nil, count))
	} else if quoted, err := strconv.Unquote(aux); err == nil {
		v.Aux = Text(quoted)
	} else if aux != "" {
		p.fail("cannot read {%s}", aux)
	}
}

func (p *parser) argumentOrFlag(v *Value) {
	text := p.next()
	name, isFlag := strings.CutPrefix(text, "!")
	if !isFlag {
		v.Args = append(v.Args, p.operand(text))
		return
	}
	bit := p.numberOf(flagNames, name)
	if bit < 0 || bit >= flagBits {
		p.fail("unknown flag %s", text)
	}
	v.Flags |= 1 << bit
}

func (p *parser) operand(text string) *Value {
	if v := p.operands[text]; v != nil {
		return v
	}
	switch first := text[0]; {
	case text == "true", text == "false":
		return p.f.Const(Bool, bit(text == "true"))
	case text == "nil":
		return p.f.Const(Ptr, 0)
	case first == '%':
		return p.f.At(nil).Register(Register(p.numberOf(registerNames, text[1:])))
	case strings.ContainsRune("0123456789+-#", rune(first)):
		return p.constant(text)
	}
	var leaf Value
	if p.mnemonic(text, &leaf); leaf.Op != Input && leaf.Op != Outer {
		p.fail("unknown value %s", text)
	}
	return p.f.Leaf(leaf.Op, leaf.Type, leaf.Int, leaf.Aux)
}

func (p *parser) constant(text string) *Value {
	number, typ, typed := strings.Cut(text, ":")
	t := I64
	if typed {
		t = p.typeNamed(typ)
	}
	if digits, ok := strings.CutPrefix(number, "#"); ok {
		bits, err := strconv.ParseUint(digits, 16, 64)
		if err != nil {
			p.fail("%v", err)
		}
		return p.f.Const(t, int64(bits))
	}
	if !t.IsFloat() {
		return p.f.Const(t, p.numberOf(nil, number))
	}
	x, err := strconv.ParseFloat(number, int(t.Bits()))
	if err != nil {
		p.fail("%v", err)
	}
	return p.f.At(nil).Float(t, x)
}
