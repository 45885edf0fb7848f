package load

import (
	"cmp"
	"errors"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Module is a directory of packages.
type Module struct {
	Path      string
	Dir       string
	GoVersion string // as in go.mod
}

// Language returns the version of Go that a module's go line asks for. Without one it is 1.16.
func Language(goLine string) string { return version.Lang("go" + cmp.Or(goLine, "1.16")) }

// Vendored returns the modules in a vendor directory, or none if there is no such directory.
func Vendored(dir string) (modules []Module, err error) {
	text, err := os.ReadFile(filepath.Join(dir, "modules.txt"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.Lines(string(text)) {
		switch fields := strings.Fields(line); {
		case len(fields) > 2 && fields[0] == "#" && fields[2] != "=>":
			modules = append(modules, Module{fields[1], filepath.Join(dir, fields[1]), "1.16"})
		case len(fields) > 2 && fields[0] == "##" && fields[len(fields)-2] == "go" && len(modules) > 0:
			modules[len(modules)-1].GoVersion = fields[len(fields)-1]
		}
	}
	return modules, err
}
