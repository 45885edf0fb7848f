package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/stdlib"
)

// writeSymbols writes the tables of compiled symbols. The standard library's are a package of their
// own, which a change to this module does not recompile.
func (w *world) writeSymbols(out output) error {
	var imports, tables []string
	for _, path := range slices.Concat(w.standard, w.support, w.own) {
		if strings.HasPrefix(path, stdlib.Module+"/stdlib/") && strings.Contains(path, "/internal/") {
			continue // package symbols may not import it, so generic code must not call it
		}
		if isOwn(path) {
			header := []string{"package symbols", fmt.Sprintf("import p %q", path), fmt.Sprintf("func init() {\nown[%q] = table{", path)}
			rows := w.rows(path, "p")
			lines := slices.Concat(header, rows, []string{"}}"})
			if len(rows) == 0 || stdlib.Interpreted(path) {
				lines = []string{header[0], header[2], "}}"} // the empty table marks it as a library
			}
			if err := out.addGo("internal/script/symbols/"+stdlib.FileName(path)+"_gen.go", lines...); err != nil {
				return err
			}
			continue
		}
		alias := strings.NewReplacer("/", "_", ".", "_").Replace(path)
		rows := w.rows(path, alias)
		if len(rows) > 0 {
			imports = append(imports, fmt.Sprintf("%s %q", alias, path))
		} else if path == "time/tzdata" {
			imports = append(imports, fmt.Sprintf("_ %q", path))
		}
		tables = slices.Concat(tables, []string{fmt.Sprintf("%q: {", path)}, rows, []string{"},"})
	}
	return out.addGo("internal/script/symbols/std/tables_gen.go", slices.Concat(
		[]string{"package std", "import ("}, imports, []string{")", "// Tables holds the symbols of each package.", "var Tables = map[string]Table{"}, tables, []string{"}"})...)
}

// rows returns a package's table: each function, the address of each variable, a nil pointer to each type.
func (w *world) rows(path, alias string) []string {
	if path == "unsafe" {
		return nil
	}
	var rows []string
	for _, obj := range w.compiled(path) {
		if path == stdlib.Purego && !slices.Contains(portablePurego, obj.Name()) {
			continue
		}
		value := alias + "." + obj.Name()
		switch obj.(type) {
		case *types.Const:
			continue
		case *types.Var:
			value = "&" + value
		case *types.TypeName:
			if iface, ok := obj.Type().Underlying().(*types.Interface); ok && !iface.IsMethodSet() {
				continue
			}
			value = "(*" + value + ")(nil)"
		}
		rows = append(rows, fmt.Sprintf("{%q, %s},", obj.Name(), value))
	}
	return rows
}
