package ptx

import (
	"math"
	"math/bits"
	"strings"
)

func (p *parser) linkage() Linkage {
	switch p.tok.text {
	case ".visible", ".extern", ".weak", ".common":
		return Linkage(p.next().text[1:])
	}
	return ""
}

func (p *parser) atSpace() bool {
	switch p.tok.text {
	case ".reg", ".global", ".shared", ".local", ".const", ".param", ".tex":
		return true
	}
	return false
}

// vars parses a declaration of one name or more, up to its semicolon.
func (p *parser) vars(pos Pos, linkage Linkage) []*Var {
	common := p.varType(pos)
	common.Linkage = linkage
	vars := commaList(p, func() *Var {
		v := p.declarator(common)
		if p.accept("=") {
			v.Init = p.initialiser()
		}
		return v
	})
	p.expect(";")
	return vars
}

// params parses a parameter list, if one follows.
func (p *parser) params() []*Var {
	if p.tok.text != "(" {
		return nil
	}
	return enclosedList(p, "(", ")", func() *Var {
		pos, hidden := p.tok.pos, p.accept(".hidden")
		if p.tok.text != ".param" && p.tok.text != ".reg" {
			p.unexpected(".param or .reg")
		}
		v := p.declarator(p.varType(pos))
		v.Hidden = hidden
		return v
	})
}

// varType parses from the state space up to the name.
func (p *parser) varType(pos Pos) Var {
	v := Var{Pos: pos, Space: Space(p.next().text[1:])}
	for p.tok.kind == tokDotted {
		switch t := Type(p.tok.text[1:]); {
		case t.Bits() != 0 && v.Type == "":
			p.next()
			v.Type = t
		case t == "v2" || t == "v4" || t == "v8":
			p.next()
			v.Vector = int(t[1] - '0')
		case p.accept(".align"):
			v.Align = p.alignment()
		case p.accept(".attribute"):
			v.Attribute = p.attribute()
		case p.accept(".ptr"):
			v.Ptr = new(Pointer)
			if p.atSpace() {
				v.Ptr.Space = Space(p.next().text[1:])
			}
			if p.accept(".align") {
				v.Ptr.Align = p.alignment()
			}
		case v.Type == "":
			p.unexpected("a type")
		default:
			p.unexpected("a name")
		}
	}
	if v.Type == "" {
		p.unexpected("a type")
	}
	return v
}

func (p *parser) alignment() int {
	pos := p.tok.pos
	n := p.count()
	if bits.OnesCount(uint(n)) != 1 {
		p.failAt(pos, "alignment %d is not a power of two", n)
	}
	return n
}

// attribute parses "(.managed)" or "(.unified(1, 2))" and returns what is inside.
func (p *parser) attribute() string {
	return strings.Join(enclosedList(p, "(", ")", func() string {
		text := p.take(tokDotted, "an attribute")
		if p.tok.text == "(" {
			args := enclosedList(p, "(", ")", func() string { return p.take(tokNumber, "a number") })
			text += "(" + strings.Join(args, ", ") + ")"
		}
		return text
	}), ", ")
}

// declarator parses a name with its count or dimensions into a copy of v.
func (p *parser) declarator(v Var) *Var {
	v.Name = p.name()
	if p.accept("<") {
		pos := p.tok.pos
		if v.Count = p.count(); v.Count == 0 {
			p.failAt(pos, "%s<0> declares nothing", v.Name)
		}
		p.expect(">")
	}
	for p.accept("[") {
		var n int64
		if pos := p.tok.pos; p.tok.text != "]" {
			if n = p.integer(); n < 0 {
				p.failAt(pos, "an array's length must be from 0 to %d", int64(math.MaxInt64))
			}
		}
		v.Dims = append(v.Dims, n)
		p.expect("]")
	}
	return &v
}

func (p *parser) initialiser() Operand {
	switch {
	case p.tok.text == "{":
		return Vector(enclosedList(p, "{", "}", p.initialiser))
	case p.atName():
		name := Name(p.name())
		if p.accept("=") { // a field of a texture or sampler: filter_mode = nearest
			if p.tok.kind != tokName && p.tok.kind != tokNumber {
				p.unexpected("a value")
			}
			return name + "=" + Name(p.next().text)
		}
		return p.reference(name).simplify()
	}
	c := p.expr()
	if pos := p.tok.pos; c.integer() && p.accept("(") {
		shift := bits.TrailingZeros64(c.bits)
		if c.bits>>shift != 0xff || shift%8 != 0 {
			p.failAt(pos, "a mask must select one byte")
		}
		var o Operand
		if p.atName() {
			ref := p.reference(Name(p.name()))
			ref.Mask = c.bits
			o = ref
		} else {
			o = Int(uint64(p.integer()) >> shift & 0xff)
		}
		p.expect(")")
		return o
	}
	return c.operand()
}

// reference parses the rest of "name+offset" or "generic(name)+offset".
func (p *parser) reference(name Name) Ref {
	ref := Ref{Name: name}
	if name == "generic" && p.accept("(") {
		ref.Name, ref.Generic = Name(p.name()), true
		p.expect(")")
	}
	ref.Offset = p.offsetTerm()
	return ref
}

func (r Ref) simplify() Operand {
	if r == (Ref{Name: r.Name}) {
		return r.Name
	}
	return r
}
