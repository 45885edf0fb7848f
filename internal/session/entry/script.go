package entry

import (
	"fmt"
	"go/format"
	"go/types"
	"slices"
	"strings"
)

// Script returns the session as a program that does what its entries did. Statements that failed are
// comments. An earlier definition that some statement used is kept, with a number after its name.
// The warnings, which also head the program, say where it may do something else.
func (s *Scope) Script() (program string, warnings []string) {
	w := &scriptWriter{naming: s.choose().name()}
	w.writeSwitches()
	for _, step := range s.steps {
		if step.failed {
			w.writeFailed(step)
		} else {
			w.writeStep(step)
		}
	}
	program = "package main\n\n" + w.importDeclaration() + w.declarations.String() +
		"\nfunc main() {\n" + w.main.String() + "}\n"
	program, fault := s.useUnused(program)
	if warnings = w.warnings(); fault != "" {
		warnings = append(warnings, "it does not compile: "+fault)
	}
	for _, warning := range slices.Backward(warnings) {
		program = comment("This script differs from its session: "+warning+".") + "\n" + program
	}
	if tidy, err := format.Source([]byte(program)); err == nil {
		program = string(tidy)
	}
	return program, warnings
}

func comment(text string) string { return "// " + strings.ReplaceAll(text, "\n", "\n// ") + "\n" }

// A scriptWriter puts each version at the package level or in main.
type scriptWriter struct {
	*naming
	declarations, main strings.Builder
	hasInit            bool // a func init is at the package level, so no later variable can be initialized there
}

func (w *scriptWriter) declare(format string, args ...any) {
	fmt.Fprintf(&w.declarations, "\n"+format+"\n", args...)
}

func (w *scriptWriter) run(format string, args ...any) { fmt.Fprintf(&w.main, format+"\n", args...) }

func (w *scriptWriter) writeFailed(step *Step) {
	for _, v := range step.versions {
		if v.kind == statementPiece {
			w.main.WriteString(comment("failed: " + v.text))
		}
	}
}

// writeStep keeps Go's order of initialization where that is the session's: until main has begun.
func (w *scriptWriter) writeStep(step *Step) {
	versions := slices.DeleteFunc(slices.Clone(step.versions), func(v *version) bool { return !w.needed[v] })
	for _, v := range versions {
		w.writeTurn(v)
	}
	inOrder := w.main.Len() == 0 && (!w.hasInit || len(step.initializers) == 0)
	for _, v := range versions {
		switch {
		case step.Runs > 0:
			w.writeLoop(v, step.Runs)
		case v.kind == statementPiece:
			w.writeStatement(v)
		case inOrder || !v.runs() || needsInference(v):
			w.declare("%s%s", keyword[v.kind], strings.TrimSpace(w.text(v, "")))
			w.hasInit = w.hasInit || v.isInit
		default:
			w.declareVariables(v)
		}
	}
	if inOrder {
		return
	}
	for _, i := range step.initializers {
		w.writeInitializer(i)
	}
	for _, v := range versions {
		if v.isInit {
			w.run("%s()", strings.TrimRight(w.text(v, "func() "), "; \t\r\n"))
		}
	}
}

func (w *scriptWriter) declareVariables(v *version) {
	for _, obj := range v.defines {
		w.shared[obj] = true
		w.declare("var %s %s", w.names[obj], w.spell(obj.Type()))
	}
}

func (w *scriptWriter) writeInitializer(i initializer) {
	var names []string
	for _, variable := range i.variables {
		names = append(names, w.nameOr(variable, "_"))
	}
	switch left, value := strings.Join(names, ", "), w.part(i.version, i.value, ""); {
	case needsInference(i.version):
	case left == "_":
		w.run("var _ %s = %s", w.spell(i.variables[0].Type()), value)
	default:
		w.run("%s = %s", left, value)
	}
}

// writeStatement keeps a statement's variables local to main where it can.
func (w *scriptWriter) writeStatement(v *version) {
	switch {
	case v.prints > 0:
		w.writeExpression(v)
	case len(v.defines) > 0 && !w.assignsShared(v):
		w.run("%s", w.text(v, ""))
	case needsInference(v):
		w.declare("var %s", w.text(v, " = "))
	case v.jumps:
		w.declareVariables(v)
		w.run("func() {\n%s\n}()", w.text(v, " = "))
	default:
		w.declareVariables(v)
		w.run("%s", w.text(v, " = "))
	}
}

func (w *scriptWriter) writeLoop(v *version, runs int) {
	body := strings.TrimSpace(w.text(v, ""))
	if v.prints > 0 {
		body = strings.Repeat("_, ", v.prints-1) + "_ = " + body
	} else if v.isBlock {
		body = "func() {\n" + body + "\n}()" // it may return or defer
	}
	w.run("for range %d {\n%s\n}", runs, body)
}

// writeExpression also fills the variable it, if something uses that.
func (w *scriptWriter) writeExpression(v *version) {
	values := w.text(v, "")
	if name := w.names[v.last]; name != "" {
		names := []string{name}
		for range v.prints - 1 {
			names = append(names, w.fresh("result"))
		}
		if w.shared[v.last] {
			w.declare("var %s %s", name, w.spell(v.last.Type()))
			names[0] = w.fresh("result")
			defer w.run("%s = %s", name, names[0])
		}
		w.run("%s := %s", strings.Join(names, ", "), values)
		values = strings.Join(names, ", ")
	}
	w.run("%s.Println(%s)", w.importName("fmt", "fmt"), values)
}

// needsInference reports whether v declares a variable of a type that another package does not
// export, as binary.LittleEndian has, from a value that no earlier statement affects.
func needsInference(v *version) bool {
	hidden := func(name *types.TypeName) bool { return name.Pkg() != nil && !name.Exported() && !isOurs(name) }
	earlier := func(r ref) bool {
		_, imported := r.object.(*types.PkgName)
		return !imported && !slices.Contains(v.defines, r.object)
	}
	hasHidden := func(obj types.Object) bool { return slices.ContainsFunc(mentionedTypes(obj.Type(), false), hidden) }
	return !v.jumps && !slices.ContainsFunc(v.refs, earlier) && slices.ContainsFunc(v.defines, hasHidden)
}

// assignsShared reports whether a := statement has a package-level variable on its left.
func (w *scriptWriter) assignsShared(v *version) bool {
	onTheLeft := func(r ref) bool { return r.offset < v.edits[0].start && w.shared[r.object] }
	return v.jumps || slices.ContainsFunc(v.refs, onTheLeft)
}
