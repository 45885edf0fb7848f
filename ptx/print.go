package ptx

import (
	"fmt"
	"strconv"
	"strings"
)

// String returns the module as PTX text, which [Parse] reads back to an equal
// tree but for positions and comments.
func (m *Module) String() string {
	b := fmt.Appendf(make([]byte, 0, 4096), ".version %s\n.target %s\n", m.Version, strings.Join(m.Target, ", "))
	if m.AddressSize != 0 {
		b = fmt.Appendf(b, ".address_size %d\n", m.AddressSize)
	}
	apart := true
	for _, d := range m.Decls {
		_, isFunc := d.(*Func)
		if apart || isFunc {
			b = append(b, '\n')
		}
		apart = isFunc
		b = appendDecl(b, d)
	}
	return string(b)
}

// String returns the version as .version takes it.
func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// String returns the function as PTX text.
func (f *Func) String() string { return string(f.appendTo(nil)) }

// String returns the declaration without its semicolon.
func (v *Var) String() string { return string(v.appendTo(nil)) }

// String returns the instruction with its semicolon.
func (in *Instr) String() string { return string(in.appendTo(nil)) }

func appendDecl(b []byte, d Decl) []byte {
	switch d := d.(type) {
	case *Func:
		return d.appendTo(b)
	case *File:
		b = appendString(fmt.Appendf(b, ".file %d ", d.Index), d.Name)
		if d.Time != 0 || d.Size != 0 {
			b = fmt.Appendf(b, ", %d, %d", d.Time, d.Size)
		}
		return append(b, '\n')
	case *Alias:
		return fmt.Appendf(b, ".alias %s, %s;\n", d.Name, d.Target)
	case *Section:
		b = fmt.Appendf(b, ".section %s\n{\n", d.Name)
		for _, line := range d.Lines {
			if line.Label != "" {
				b = append(append(b, line.Label...), ':')
			} else {
				b = appendOperands(append(appendDotted(b, line.Type), ' '), line.Values)
			}
			b = append(b, '\n')
		}
		return append(b, "}\n"...)
	}
	return appendStmt(b, d.(Stmt), 0)
}

func (f *Func) appendTo(b []byte) []byte {
	b = appendLinkage(b, f.Linkage)
	if f.Entry {
		b = append(b, ".entry"...)
	} else {
		b = append(b, ".func"...)
	}
	b = append(appendAttribute(b, f.Attribute), ' ')
	b = appendSignature(b, f.Results, f.Name, f.Params, "\n\t")
	for _, d := range f.Directives {
		b = d.appendTo(append(b, '\n'))
	}
	if f.Body == nil {
		return append(b, ";\n"...)
	}
	return appendStmt(append(b, '\n'), f.Body, 0)
}

// appendSignature writes "(results) name(params)" with gap before each parameter.
func appendSignature(b []byte, results []*Var, name string, params []*Var, gap string) []byte {
	if len(results) > 0 {
		b = append(appendParams(b, results, ""), ' ')
	}
	return appendParams(append(b, name...), params, gap)
}

func appendParams(b []byte, params []*Var, gap string) []byte {
	b = append(b, '(')
	for i, p := range params {
		if i > 0 {
			b = append(b, ',')
			if gap == "" {
				b = append(b, ' ')
			}
		}
		b = p.appendTo(append(b, gap...))
	}
	return append(b, ')')
}

func (d Directive) appendTo(b []byte) []byte {
	if d.Name == "pragma" {
		return appendPragma(b, d.Text)
	}
	b = appendDotted(b, d.Name)
	for i, n := range d.Args {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendInt(append(b, ' '), n)
	}
	return b
}

func (v *Var) appendTo(b []byte) []byte {
	if v.Hidden {
		b = append(b, ".hidden "...)
	}
	b = appendDotted(appendLinkage(b, v.Linkage), v.Space)
	b = appendAlign(appendAttribute(b, v.Attribute), v.Align)
	if v.Vector != 0 {
		b = appendInt(append(b, " .v"...), v.Vector)
	}
	b = appendDotted(append(b, ' '), v.Type)
	if v.Ptr != nil {
		b = append(b, " .ptr"...)
		if v.Ptr.Space != "" {
			b = appendDotted(append(b, ' '), v.Ptr.Space)
		}
		b = appendAlign(b, v.Ptr.Align)
	}
	b = append(append(b, ' '), v.Name...)
	if v.Count != 0 {
		b = append(appendInt(append(b, '<'), v.Count), '>')
	}
	for _, n := range v.Dims {
		b = append(b, '[')
		if n != 0 {
			b = strconv.AppendInt(b, n, 10)
		}
		b = append(b, ']')
	}
	if v.Init != nil {
		b = v.Init.appendTo(append(b, " = "...))
	}
	return b
}

func (in *Instr) appendTo(b []byte) []byte {
	if in.Guard != nil {
		b = append(in.Guard.appendTo(append(b, '@')), ' ')
	}
	b = in.appendOpcode(b)
	if len(in.Args) > 0 {
		b = appendOperands(append(b, ' '), in.Args)
	}
	return append(b, ';')
}

func (in *Instr) appendOpcode(b []byte) []byte {
	b = append(b, in.Op...)
	for _, m := range in.Mods {
		b = appendDotted(b, m)
	}
	return b
}

// appendStmt writes s on lines of its own, indented by depth tabs.
func appendStmt(b []byte, s Stmt, depth int) []byte {
	if _, isLabel := s.(*Label); !isLabel {
		b = appendIndent(b, depth)
	}
	switch s := s.(type) {
	case *Instr:
		b = s.appendTo(b)
	case *Label:
		b = append(append(b, s.Name...), ':')
	case *Var:
		b = append(s.appendTo(b), ';')
	case *Block:
		b = append(b, "{\n"...)
		for _, inner := range s.Stmts {
			b = appendStmt(b, inner, depth+1)
		}
		b = append(appendIndent(b, depth), '}')
	case *Loc:
		b = s.Source.appendTo(append(b, ".loc"...))
		if s.InlinedAt != nil {
			b = s.Function.appendTo(append(b, ", function_name "...))
			b = s.InlinedAt.appendTo(append(b, ", inlined_at"...))
		}
	case *Prototype:
		b = append(append(b, s.Name...), ": .callprototype "...)
		b = appendSignature(b, s.Results, "_ ", s.Params, "")
		for _, d := range s.Directives {
			b = d.appendTo(append(b, ' '))
		}
		b = append(b, ';')
	case *Targets:
		directive := "branchtargets"
		if s.Call {
			directive = "calltargets"
		}
		b = fmt.Appendf(b, "%s: .%s %s;", s.Name, directive, strings.Join(s.Names, ", "))
	case *Pragma:
		b = appendPragma(b, s.Text)
	case *Comment:
		for i, line := range strings.Split(s.Text, "\n") {
			if i > 0 {
				b = appendIndent(append(b, '\n'), depth)
			}
			b = appendEscaped(append(b, "// "...), line, "")
		}
	}
	return append(b, '\n')
}

func (p SourcePos) appendTo(b []byte) []byte {
	for _, n := range [...]int{p.File, p.Line, p.Col} {
		b = appendInt(append(b, ' '), n)
	}
	return b
}

func appendPragma(b []byte, text []string) []byte {
	b = append(b, ".pragma "...)
	for i, s := range text {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = appendString(b, s)
	}
	return append(b, ';')
}

func appendString(b []byte, s string) []byte {
	return append(appendEscaped(append(b, '"'), s, `"\`), '"')
}

// appendEscaped writes in octal the bytes in special and all that are not
// printable ASCII, which ptxas refuses even in a comment.
func appendEscaped(b []byte, s, special string) []byte {
	for _, c := range []byte(s) {
		if c < ' ' && c != '\t' || c > '~' || strings.IndexByte(special, c) >= 0 {
			b = append(b, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		} else {
			b = append(b, c)
		}
	}
	return b
}

func appendLinkage(b []byte, l Linkage) []byte {
	if l == "" {
		return b
	}
	return append(appendDotted(b, l), ' ')
}

func appendAttribute(b []byte, text string) []byte {
	if text == "" {
		return b
	}
	return fmt.Appendf(b, " .attribute(%s)", text)
}

func appendAlign(b []byte, align int) []byte {
	if align == 0 {
		return b
	}
	return appendInt(append(b, " .align "...), align)
}

func appendIndent(b []byte, depth int) []byte {
	for range depth {
		b = append(b, '\t')
	}
	return b
}

func appendDotted[S ~string](b []byte, word S) []byte { return append(append(b, '.'), word...) }

func appendInt(b []byte, n int) []byte { return strconv.AppendInt(b, int64(n), 10) }
