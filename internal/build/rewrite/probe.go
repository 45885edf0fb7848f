package rewrite

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/gpurt/registry"
)

// probes gives a probe to each literal, and to the generic declarations that are to have one.
// Package registry says how they work.
func (r *rewriter) probes() {
	onLine := map[int]int{}
	for _, decl := range r.syntax.Decls {
		var typeArgs []string
		changing := r.changing(decl)
		for node := range ast.Preorder(decl) {
			p := probe{}
			var body *ast.BlockStmt
			switch fn := node.(type) {
			case *ast.FuncDecl:
				typeArgs = r.typeArguments(fn)
				r.bindings(fn, typeArgs)
				if len(typeArgs) > 0 && slices.Contains(r.Probed, fn.Name.Name) {
					if body = fn.Body; fn.Recv != nil && body != nil {
						p.addCopy(registry.Receiver, r.parameterName(fn.Recv.List[0]))
					}
				}
			case *ast.FuncLit:
				body = fn.Body
				for _, v := range r.captured(fn) {
					if changing[v] {
						p.add("&"+v.Name, "&"+v.Name)
					} else {
						p.addCopy(v.Name, v.Name)
					}
				}
			default:
				continue
			}
			line := r.fset.Position(node.Pos()).Line
			if onLine[line]++; body == nil {
				continue
			}
			for _, name := range typeArgs {
				p.addType(name)
			}
			r.insert(body.Lbrace+1, p.text(r.Part, line, onLine[line]-1))
		}
	}
}

// bindings has the method values noted that a generic function makes of variables whose types are its parameters.
func (r *rewriter) bindings(fn *ast.FuncDecl, typeParams []string) {
	if len(typeParams) == 0 {
		return
	}
	ast.PreorderStack(fn, nil, func(n ast.Node, stack []ast.Node) bool {
		sel, ok := n.(*ast.SelectorExpr)
		if !ok {
			return true
		}
		call, _ := stack[len(stack)-1].(*ast.CallExpr)
		receiver, _ := sel.X.(*ast.Ident)
		if receiver == nil || call != nil && call.Fun == sel {
			return true
		}
		if t, ok := declaredType(declarationOf(receiver)).(*ast.Ident); ok && slices.Contains(typeParams, t.Name) {
			r.insert(sel.Pos(), "_gpurepl.Bound(")
			r.insert(sel.End(), fmt.Sprintf(", %s{}, %s, %q)", part(r.Part), receiver.Name, sel.Sel.Name))
		}
		return true
	})
}

type probe struct{ copies, names, values []string }

func (p *probe) add(name, value string) {
	p.names, p.values = append(p.names, name), append(p.values, value)
}

func (p *probe) addCopy(name, variable string) {
	own := fmt.Sprint("_gpurepl", len(p.copies))
	p.copies = append(p.copies, own+" := "+variable+"; ")
	p.add(name, "&"+own)
}

func (p *probe) addType(name string) {
	if name == "" {
		p.add("?", "nil")
	} else {
		p.add("*", "(*"+name+")(nil)")
	}
}

func (p *probe) text(file, line, nth int) string {
	return fmt.Sprintf("if _gpurepl.Asked() { %s_gpurepl.Answer(%s{}, %d, %d, %q, %s) };",
		strings.Join(p.copies, ""), part(file), line, nth, strings.Join(p.names, " "), strings.Join(p.values, ", "))
}

// parameterName returns the name of a function's only parameter or of its receiver, and gives it one if need be.
func (r *rewriter) parameterName(field *ast.Field) string {
	const given = "_gpureplParameter"
	switch {
	case len(field.Names) == 0:
		r.insert(field.Type.Pos(), given+" ")
	case field.Names[0].Name == "_":
		r.replace(field.Names[0], given)
	default:
		return field.Names[0].Name
	}
	return given
}

// typeArguments returns a name for each type parameter of a declaration. It is empty where the
// parameter's own name may be hidden.
func (r *rewriter) typeArguments(fn *ast.FuncDecl) (args []string) {
	for i, id := range typeParameters(fn) {
		name := id.Name
		if name == "_" {
			name = fmt.Sprint("_gpureplType", i)
			r.replace(id, name)
		} else if fn.Body != nil && declaresAgain(fn.Body, name) {
			name = ""
		}
		args = append(args, name)
	}
	return args
}

func declaresAgain(body *ast.BlockStmt, name string) bool {
	for node := range ast.Preorder(body) {
		id, ok := node.(*ast.Ident)
		if ok && id.Name == name && declarationOf(id) != nil && within(declarationOf(id).Pos(), body) {
			return true
		}
	}
	return false
}

// typeParameters returns those of a function, or of its receiver.
func typeParameters(fn *ast.FuncDecl) (params []*ast.Ident) {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return names(fn.Type.TypeParams)
	}
	for node := range ast.Preorder(fn.Recv.List[0].Type) {
		if id, ok := node.(*ast.Ident); ok {
			params = append(params, id)
		}
	}
	return params[min(1, len(params)):] // after the type's name
}
