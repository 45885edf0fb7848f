package entry

import (
	"fmt"
	"go/format"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpurepl/gpurepl/stdlib"
)

// Script returns the session as a program that does what its entries did. Statements that failed are
// comments. An earlier definition that some statement used is kept, with a number after its name.
func (s *Scope) Script() string {
	w := &scriptWriter{
		Scope:    s,
		declared: map[types.Object]*version{},
		methods:  map[types.Object]map[string]*version{},
		needed:   map[*version]bool{},
		shared:   map[types.Object]bool{},
		stored:   map[types.Object]bool{},
		names:    map[types.Object]string{},
		taken:    map[string]bool{"main": true, "init": true},
		imported: map[string]string{},
	}
	w.choose()
	w.name()
	var declarations, main strings.Builder
	for _, step := range s.steps {
		if !step.failed && main.Len() > 0 {
			w.writeCaveats(&main, step)
		}
		for _, v := range step.versions {
			switch {
			case step.failed && v.kind == statementPiece:
				fmt.Fprintf(&main, "// %s\n", strings.ReplaceAll("failed: "+v.text, "\n", "\n// "))
			case !w.needed[v]:
			case v.kind == statementPiece || len(v.edits) > 0 && main.Len() > 0:
				w.writeStatement(&declarations, &main, v)
			default:
				fmt.Fprintf(&declarations, "\n%s%s\n", keyword[v.kind], strings.TrimSpace(w.text(v, nil, "")))
			}
		}
	}
	src := s.useUnused("package main\n\n" + w.importDeclaration() + declarations.String() + "\nfunc main() {\n" + main.String() + "}\n")
	if tidy, err := format.Source([]byte(src)); err == nil {
		return string(tidy)
	}
	return src
}

// A scriptWriter chooses and names the declarations of a script.
type scriptWriter struct {
	*Scope
	declared map[types.Object]*version
	methods  map[types.Object]map[string]*version // the latest of each, by type and name
	needed   map[*version]bool
	shared   map[types.Object]bool // used by a declaration, so it cannot be local to main
	stored   map[types.Object]bool // functions that a variable may hold or reach
	order    []types.Object        // of the needed objects
	names    map[types.Object]string
	taken    map[string]bool
	imported map[string]string // names by path
}

// choose finds the versions to write: all that ran, the current declarations, and what these refer to.
func (w *scriptWriter) choose() {
	var roots []*version
	for _, step := range w.steps {
		for _, v := range step.versions {
			if step.failed {
				continue
			}
			if v.kind == statementPiece || len(v.edits) > 0 {
				roots = append(roots, v)
			}
			for _, obj := range v.defines {
				w.declare(obj, v)
			}
		}
	}
	for _, v := range roots {
		w.need(v)
	}
	for _, name := range slices.Sorted(maps.Keys(w.bindings)) {
		w.needObject(w.bindings[name].object)
	}
}

func (w *scriptWriter) declare(obj types.Object, v *version) {
	if receiverOf(obj) == nil {
		w.declared[obj] = v
		return
	}
	owner := receiverOf(obj)
	if w.methods[owner] == nil {
		w.methods[owner] = map[string]*version{}
	}
	w.methods[owner][obj.Name()] = v
}

func (w *scriptWriter) needObject(obj types.Object) {
	if v := w.declared[obj]; v != nil {
		w.need(v)
	}
}

func (w *scriptWriter) need(v *version) {
	if w.needed[v] {
		return
	}
	w.needed[v] = true
	for _, obj := range v.defines {
		if w.declared[obj] == nil {
			continue // a method
		}
		w.order = append(w.order, obj)
		for _, name := range slices.Sorted(maps.Keys(w.methods[obj])) {
			w.need(w.methods[obj][name])
		}
		for _, name := range mentionedTypes(obj.Type(), false) {
			w.needObject(name)
		}
	}
	for _, r := range v.refs {
		w.needObject(r.object)
		// What a statement only passes to a call, as to gpu.Launch, is taken not to be kept.
		if r.stored && (v.isDeclaration() || v.assigns) {
			w.stored[r.object] = true
		}
		if v.isDeclaration() || v.jumps {
			w.shared[r.object] = true
		}
	}
}

// name gives packages their own names, then current definitions, then earlier ones.
func (w *scriptWriter) name() {
	for _, step := range w.steps {
		for _, v := range step.versions {
			if !w.needed[v] {
				continue
			}
			if v.prints {
				w.importName("fmt", "fmt")
			}
			for _, r := range v.refs {
				if pkg, ok := r.object.(*types.PkgName); ok {
					w.importName(pkg.Imported().Path(), pkg.Name())
				}
			}
		}
	}
	for _, current := range []bool{true, false} {
		for _, obj := range w.order {
			if w.names[obj] == "" && (!current || w.objectOf(obj.Name()) == obj || w.lost[obj.Name()] == obj) {
				w.names[obj] = w.unique(obj.Name())
			}
		}
	}
}

// unique also avoids predeclared names, which earlier entries may have used in their usual sense.
func (w *scriptWriter) unique(base string) string {
	name := base
	for n := 1; w.taken[name] || types.Universe.Lookup(name) != nil; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	w.taken[name] = true
	return name
}

func (w *scriptWriter) importName(path, wanted string) string {
	if w.imported[path] == "" {
		w.imported[path] = w.unique(wanted)
	}
	return w.imported[path]
}

func (w *scriptWriter) importDeclaration() string {
	if len(w.imported) == 0 {
		return ""
	}
	short := map[string]string{}
	for _, path := range stdlib.Own() {
		canonical, _ := stdlib.Resolve(path)
		short[canonical] = path
	}
	text := "import (\n"
	for path, name := range w.imported {
		if pkg, err := w.importer(path); err != nil || pkg.Pkg.Name() != name {
			text += name + " "
		}
		if short[path] != "" {
			path = short[path]
		}
		text += strconv.Quote(path) + "\n"
	}
	return text + ")\n" // formatting sorts them
}

// text returns v's text with the script's names, and with the replacement in each of the spans.
func (w *scriptWriter) text(v *version, spans []span, replacement string) string {
	var out strings.Builder
	done := 0
	replace := func(s span, text string) {
		if s.start >= done {
			out.WriteString(v.text[done:s.start] + text)
			done = s.end
		}
	}
	for _, r := range v.refs {
		for ; len(spans) > 0 && spans[0].start <= r.offset; spans = spans[1:] {
			replace(spans[0], replacement)
		}
		name := w.names[r.object]
		if pkg, ok := r.object.(*types.PkgName); ok {
			name = w.imported[pkg.Imported().Path()]
		}
		if name != "" {
			replace(span{r.offset, r.offset + len(r.object.Name())}, name)
		}
	}
	for _, s := range spans {
		replace(s, replacement)
	}
	return out.String() + v.text[done:]
}

// writeCaveats marks the redefinitions that a script cannot express.
func (w *scriptWriter) writeCaveats(main *strings.Builder, step *Step) {
	for _, pair := range step.Redefined {
		old := pair.Old.Object()
		if owner := receiverOf(old); owner != nil {
			fmt.Fprintf(main, "// At the prompt %s.%s was defined again here. This script uses its last definition throughout.\n", w.names[owner], old.Name())
		} else if w.stored[old] {
			fmt.Fprintf(main, "// At the prompt, function values made above called the new %s from here on. In this script they keep %s.\n", old.Name(), w.names[old])
		}
	}
}

// writeStatement writes what must run at its turn. Its variables stay local to main where they can.
func (w *scriptWriter) writeStatement(declarations, main *strings.Builder, v *version) {
	switch {
	case v.isInit:
		fmt.Fprintf(main, "%s()\n", strings.TrimRight(w.text(v, v.edits, "func() "), "; \t\r\n"))
		return
	case v.prints:
		fmt.Fprintf(main, "%s.Println(%s)\n", w.imported["fmt"], w.text(v, nil, ""))
		return
	case v.kind == statementPiece && len(v.defines) > 0 && !w.assignsShared(v):
		fmt.Fprintln(main, w.text(v, nil, ""))
		return
	case needsInference(v):
		fmt.Fprintf(declarations, "\nvar %s\n", w.text(v, v.edits, " = "))
		return
	}
	for _, obj := range v.defines {
		fmt.Fprintf(declarations, "\nvar %s %s\n", w.names[obj], w.spell(obj.Type()))
	}
	if text := w.text(v, v.edits, " = "); v.jumps {
		fmt.Fprintf(main, "func() {\n%s\n}()\n", text)
	} else {
		fmt.Fprintln(main, text)
	}
}

// needsInference reports whether v declares a variable of a type that another package does not
// export, as binary.LittleEndian has, from a value that no earlier statement affects.
func needsInference(v *version) bool {
	hidden := func(name *types.TypeName) bool { return name.Pkg() != nil && !name.Exported() && !isOurs(name) }
	earlier := func(r ref) bool {
		_, imported := r.object.(*types.PkgName)
		return !imported && !slices.Contains(v.defines, r.object)
	}
	return !v.jumps && !slices.ContainsFunc(v.refs, earlier) && slices.ContainsFunc(v.defines, func(obj types.Object) bool {
		return slices.ContainsFunc(mentionedTypes(obj.Type(), false), hidden)
	})
}

// assignsShared reports whether a := statement has a package-level variable on its left.
func (w *scriptWriter) assignsShared(v *version) bool {
	return v.jumps || slices.ContainsFunc(v.refs, func(r ref) bool { return r.offset < v.edits[0].start && w.shared[r.object] })
}

var ownType = regexp.MustCompile(`§(\d+)\.([\pL\pN_]+)`)

// spell writes a type with the script's names. TypeString lets a caller choose only the qualifier,
// so the session's packages are numbered there and replaced afterwards.
func (w *scriptWriter) spell(t types.Type) string {
	var steps []*types.Package
	text := types.TypeString(t, func(pkg *types.Package) string {
		if pkg.Path() != "main" {
			return w.importName(pkg.Path(), pkg.Name())
		}
		steps = append(steps, pkg)
		return "§" + strconv.Itoa(len(steps)-1)
	})
	return ownType.ReplaceAllStringFunc(text, func(match string) string {
		parts := ownType.FindStringSubmatch(match)
		if i, _ := strconv.Atoi(parts[1]); i < len(steps) {
			if name := w.names[steps[i].Scope().Lookup(parts[2])]; token.IsIdentifier(name) {
				return name
			}
		}
		return parts[2]
	})
}
