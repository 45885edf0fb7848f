package build

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/script/load"
)

// A listed is a package as go list describes it.
type listed struct {
	ImportPath, Name, Dir, ForTest                       string
	Standard, DepOnly                                    bool
	GoFiles, CgoFiles, SFiles, TestGoFiles, XTestGoFiles []string
	Imports, TestImports, XTestImports                   []string
	Module                                               *listedModule
	Error                                                *struct{ Err string }
}

func (p *listed) allImports() []string {
	return slices.Concat(p.Imports, p.TestImports, p.XTestImports)
}

type listedModule struct {
	Path, Version, Sum, Dir, GoMod, GoVersion string
	Main                                      bool
	Replace                                   *listedModule
}

const listedFields = "ImportPath,Name,Dir,ForTest,Standard,DepOnly,GoFiles,CgoFiles,SFiles,TestGoFiles,XTestGoFiles," +
	"Imports,TestImports,XTestImports,Module,Error"

// survey sets up the workspace, and lists the packages that are named and all that they import, in that order of need.
func (j *job) survey() ([]*listed, *workspace, error) {
	if err := j.nameScript(); err != nil {
		return nil, nil, err
	}
	space, err := j.openWorkspace()
	if err != nil {
		return nil, nil, err
	}
	if err := j.cleanScripts(); err != nil {
		return nil, nil, err
	}
	flags := append(j.selectingFlags(), "-e", "-deps", "-buildvcs=false", "-json="+listedFields)
	if j.verb != "build" {
		flags = append(flags, "-test")
	}
	cmd, err := j.command("list", flags, j.patterns)
	if err != nil {
		return nil, nil, err
	}
	out, err := cmd.Output()
	if err != nil {
		return nil, nil, failure(err)
	}
	var packages []*listed
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		p := new(listed)
		if err := decoder.Decode(p); err != nil {
			return nil, nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		if p.Error != nil && load.IsOffline(p.Error.Err) { // the go command would say so for each import
			return nil, nil, fmt.Errorf("a module that the program or gpurepl's own packages need is not in the "+
				"module cache, and cannot be downloaded; %s once with a network: %s", j.verb, p.Error.Err)
		}
		packages = append(packages, p)
	}
	return packages, space, nil
}

// plainPath drops what go list adds to the path of a package that is compiled for a test.
func plainPath(importPath string) string {
	plain, _, _ := strings.Cut(importPath, " ")
	return plain
}
