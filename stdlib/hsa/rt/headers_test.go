package rt

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/hsatest"
)

func TestEveryRequiredFunctionIsBound(t *testing.T) {
	list, err := os.ReadFile("testdata/required.txt")
	if err != nil {
		t.Fatal(err)
	}
	names := strings.Fields(string(list))
	if len(names) != 124 {
		t.Errorf("the list has %d names, want 124", len(names))
	}
	for _, name := range names {
		if !slices.Contains(functionNames[:], name) {
			t.Errorf("%s is not bound", name)
		}
	}
}

// emptyImporter serves files whose declarations use only package unsafe.
type emptyImporter struct{}

func (emptyImporter) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	pkg := types.NewPackage(path, path)
	pkg.MarkComplete()
	return pkg, nil
}

// Go's type checker gives our values and layouts, and the C compiler judges them.
func TestConstantsAndLayoutsMatchHeaders(t *testing.T) {
	hsatest.RequireHeaders(t)
	fset := token.NewFileSet()
	var files []*ast.File
	for _, name := range []string{"zconstants.go", "ztypes.go"} {
		f, err := parser.ParseFile(fset, name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, f)
	}
	sizes := types.SizesFor("gc", runtime.GOARCH)
	pkg, err := (&types.Config{Importer: emptyImporter{}, Sizes: sizes, IgnoreFuncBodies: true}).Check("rt", fset, files, nil)
	if err != nil {
		t.Fatal(err)
	}

	var checks []string
	equal := func(c string, value any) {
		checks = append(checks, fmt.Sprintf("_Static_assert(%s == %v, \"Go has %[2]v\");", c, value))
	}
	for _, name := range pkg.Scope().Names() {
		if c, ok := pkg.Scope().Lookup(name).(*types.Const); ok {
			equal("(uint32_t)"+name, "(uint32_t)"+c.Val().String())
		}
	}
	for _, decl := range slices.Concat(files[0].Decls, files[1].Decls) {
		d, ok := decl.(*ast.GenDecl)
		if !ok || d.Tok != token.TYPE {
			continue
		}
		spec := d.Specs[0].(*ast.TypeSpec)
		cType := strings.TrimSuffix(strings.Fields(d.Doc.Text())[2], ".")
		if cType == "hsa_extension_t" {
			cType = "uint16_t"
		}
		typ := pkg.Scope().Lookup(spec.Name.Name).Type().Underlying()
		equal("sizeof("+cType+")", sizes.Sizeof(typ))
		equal("_Alignof("+cType+")", sizes.Alignof(typ))
		if s, ok := typ.(*types.Struct); ok {
			for i, offset := range sizes.Offsetsof(slices.Collect(s.Fields())) {
				field := strings.TrimSpace(spec.Type.(*ast.StructType).Fields.List[i].Comment.Text())
				equal(fmt.Sprintf("offsetof(%s, %s)", cType, field), offset)
				equal(fmt.Sprintf("sizeof(((%s *)0)->%s)", cType, field), sizes.Sizeof(s.Field(i).Type()))
			}
		}
	}
	if len(checks) < 600 {
		t.Fatalf("only %d facts were found to check", len(checks))
	}
	hsatest.CC(t, "#include <hsa/hsa_ext_amd.h>\n#include <hsa/hsa_ext_finalize.h>\n"+strings.Join(checks, "\n"), "-fsyntax-only", "-xc", "-")
	t.Logf("%d values, sizes and offsets agree", len(checks))
}

func TestConstantsPrintTheirNames(t *testing.T) {
	got := fmt.Sprint(HSA_DEVICE_TYPE_GPU, HSA_STATUS_ERROR_INVALID_ISA, HSA_EXTENSION_AMD_PROFILER, HSA_AMD_AGENT_INFO_UUID, Profile(7))
	want := "HSA_DEVICE_TYPE_GPU HSA_STATUS_ERROR_INVALID_ISA HSA_EXTENSION_AMD_PROFILER HSA_AMD_AGENT_INFO_UUID Profile(0x7)"
	if got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
