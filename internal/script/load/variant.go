package load

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

// pureSystems lists the ways to build a package, of which a later one may need no assembly: with the tags
// by which packages ask for that, and for a processor that is like ours but that few write assembly for.
func pureSystems(tags []string) []build.Context {
	plain := thisSystem()
	plain.BuildTags = tags
	tagged := plain
	tagged.BuildTags = slices.Concat(tags, []string{"purego", "noasm", "safe"})
	other := tagged
	other.GOARCH, other.ToolTags = "mips64le", nil
	return []build.Context{plain, tagged, other}
}

// variantInGo returns the files of the first variant of a package that needs no compiler, or why there is none.
func (d *directory) variantInGo(
	tags []string, parse func(paths []string) ([]*ast.File, error),
) (files []*ast.File, why string, err error) {
	for _, system := range pureSystems(tags) {
		if files, err = parse(d.matching(system, ".go")); err != nil {
			return nil, "", err
		}
		lacking, assembly := "", len(d.matching(system, ".s")) > 0
		for _, file := range files {
			lacking = cmp.Or(lacking, needsCompiler(file, assembly))
		}
		if why = cmp.Or(why, lacking); len(files) > 0 && lacking == "" {
			return files, "", nil
		} else if why == "" {
			return nil, "", fmt.Errorf("no Go files in %s", d.path)
		}
	}
	return nil, why, nil
}

// VariantInGo returns the paths of the files that a script would take for a package, or none if it would be refused.
func VariantInGo(dir string, tags []string) (paths []string) {
	d, err := openDirectory(dir)
	if err != nil {
		return nil
	}
	files, _, _ := d.variantInGo(tags, func(names []string) (files []*ast.File, err error) {
		paths = names
		for _, name := range names {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
		return files, nil
	})
	if len(files) == 0 {
		return nil
	}
	return paths
}

// needsCompiler says what a file has that only the go command can supply, or nothing.
func needsCompiler(file *ast.File, assembly bool) string {
	if slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }) {
		return "it uses cgo"
	}
	for _, decl := range file.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok || fn.Body != nil {
			continue
		}
		if assembly {
			return "its function " + fn.Name.Name + " is in assembly, with no variant in Go"
		}
		if HasDirective(file, "//go:linkname "+fn.Name.Name+" ") {
			return "its function " + fn.Name.Name + " comes through go:linkname"
		}
	}
	return ""
}

// HasDirective reports whether a comment of the file starts with a text.
func HasDirective(file *ast.File, prefix string) bool {
	return slices.ContainsFunc(file.Comments, func(group *ast.CommentGroup) bool {
		return slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, prefix) })
	})
}
