package entry

import (
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gpurepl/gpurepl/internal/system/lazy"
	"github.com/gpurepl/gpurepl/stdlib"
)

// A naming gives each object of a script a name that nothing hides.
type naming struct {
	*choice
	names    map[types.Object]string
	taken    map[string]bool // at the package level, or in main
	spelled  map[string]bool // the words of the session, any of which may be a local name
	imported map[importSpec]string
}

// An importSpec is a package under one of the names that entries have used for it.
type importSpec struct{ path, name string }

// name gives packages their own names, then current definitions, then earlier ones.
func (c *choice) name() *naming {
	n := &naming{
		choice: c, names: map[types.Object]string{}, imported: map[importSpec]string{},
		taken: map[string]bool{"main": true, "init": true}, spelled: map[string]bool{},
	}
	var versions []*version
	for _, step := range c.steps {
		for _, v := range step.versions {
			if c.needed[v] && v.prints > 0 && step.Runs == 0 {
				n.importName("fmt", "fmt")
			}
			if c.needed[v] {
				versions = append(versions, v)
			}
			for word := range strings.FieldsFuncSeq(v.text, endsName) {
				n.spelled[word] = true
			}
		}
	}
	for _, v := range versions {
		n.nameImports(v)
	}
	for _, ch := range c.chains {
		n.nameChain(ch)
	}
	for _, current := range []bool{true, false} {
		for _, obj := range c.order {
			if n.names[obj] == "" && (!current || c.isCurrent(obj)) {
				n.names[obj] = n.unique(obj.Name())
			}
		}
	}
	return n
}

func (s *Scope) isCurrent(obj types.Object) bool {
	return s.objectOf(obj.Name()) == obj || s.lost[obj.Name()] == obj
}

func (n *naming) nameImports(v *version) {
	for _, r := range v.refs {
		if pkg, ok := r.object.(*types.PkgName); ok {
			n.importName(pkg.Imported().Path(), pkg.Name())
		}
	}
}

func (n *naming) nameChain(ch *chain) {
	last := ch.definitions[len(ch.definitions)-1]
	name, owner := last.Name(), ""
	switch {
	case receiverOf(last) != nil:
		ch.front, owner = name, receiverOf(last).Name()+"_"
	case n.isCurrent(last):
		ch.front = n.unique(name)
	default:
		ch.front = n.fresh(name)
	}
	ch.variable = n.fresh(owner + name + "_now")
	for _, obj := range ch.definitions {
		n.names[obj] = n.fresh(obj.Name())
	}
}

func endsName(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// leadingName returns the identifier that text starts with.
func leadingName(text string) string {
	return text[:strings.IndexFunc(text+" ", endsName)]
}

// unique returns name itself if it is free. A predeclared name is not: earlier entries may have used it.
func (n *naming) unique(name string) string {
	if n.taken[name] || types.Universe.Lookup(name) != nil {
		return n.fresh(name)
	}
	n.taken[name] = true
	return name
}

// fresh returns a name like base that the session has nowhere.
func (n *naming) fresh(base string) string {
	name := base
	for i := 1; n.taken[name] || n.spelled[name] || types.Universe.Lookup(name) != nil; i++ {
		name = base + "_" + strconv.Itoa(i)
	}
	n.taken[name] = true
	return name
}

func (n *naming) nameOr(obj types.Object, otherwise string) string {
	if name := n.names[obj]; name != "" {
		return name
	}
	return otherwise
}

func (n *naming) importName(path, wanted string) string {
	spec := importSpec{path, wanted}
	if n.imported[spec] == "" {
		n.imported[spec] = n.unique(wanted)
	}
	return n.imported[spec]
}

func (n *naming) importDeclaration() string {
	if len(n.imported) == 0 {
		return ""
	}
	short := map[string]string{}
	for _, path := range stdlib.Own() {
		canonical, _ := stdlib.Resolve(path)
		short[canonical] = path
	}
	var lines []string
	for spec, name := range n.imported {
		line := strconv.Quote(spec.path)
		if short[spec.path] != "" {
			line = strconv.Quote(short[spec.path])
		}
		if pkg, err := n.importer(spec.path); err != nil || pkg.Pkg.Name() != name {
			line = name + " " + line
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return "import (\n" + strings.Join(lines, "\n") + "\n)\n"
}

// text returns v's text with the script's names, and with the replacement, if there is one, in each of its edits.
func (n *naming) text(v *version, replacement string) string {
	return n.part(v, span{0, len(v.text)}, replacement)
}

// part is text for a part of v.
func (n *naming) part(v *version, part span, replacement string) string {
	type edit struct {
		span
		text string
	}
	var edits []edit
	for _, s := range v.edits {
		if replacement != "" {
			edits = append(edits, edit{s, replacement})
		}
	}
	for _, s := range v.blanked {
		edits = append(edits, edit{s, "_"})
	}
	for _, p := range v.promotions {
		if p.outdated() {
			edits = append(edits, edit{span{p.offset, p.offset}, n.path(p)})
		}
	}
	for _, r := range v.refs {
		edits = append(edits, edit{span{r.offset, r.offset + len(r.object.Name())}, n.refName(r)})
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })

	var out strings.Builder
	for _, e := range edits {
		if e.start >= part.start && e.end <= part.end {
			out.WriteString(v.text[part.start:e.start] + e.text)
			part.start = e.end
		}
	}
	return out.String() + v.text[part.start:part.end]
}

func (n *naming) refName(r ref) string {
	if pkg, ok := r.object.(*types.PkgName); ok {
		return n.importName(pkg.Imported().Path(), pkg.Name())
	} else if ch := n.chainOf[r.object]; ch != nil && !r.defining {
		return ch.front
	}
	return n.nameOr(r.object, r.object.Name())
}

// path spells the fields that a promotion leaves out, each with its dot.
func (n *naming) path(p promotion) (text string) {
	for _, field := range p.path() {
		text += n.nameOr(embeddedName(field), field.Name()) + "."
	}
	return text
}

var ownType = lazy.Regexp(`§(\d+)\.([\pL\pN_]+)`)

// spell writes a type with the script's names. TypeString lets a caller choose only the qualifier,
// so the session's packages are numbered there and replaced afterwards.
func (n *naming) spell(t types.Type) string {
	var steps []*types.Package
	text := types.TypeString(t, func(pkg *types.Package) string {
		if pkg.Path() != "main" {
			return n.importName(pkg.Path(), pkg.Name())
		}
		steps = append(steps, pkg)
		return "§" + strconv.Itoa(len(steps)-1)
	})
	return ownType().ReplaceAllStringFunc(text, func(match string) string {
		parts := ownType().FindStringSubmatch(match)
		if i, _ := strconv.Atoi(parts[1]); i < len(steps) {
			if name := n.names[steps[i].Scope().Lookup(parts[2])]; token.IsIdentifier(name) {
				return name
			}
		}
		return parts[2]
	})
}
