// Package stdlib holds what the type checker needs to know about the packages that scripts import,
// so that no Go installation is needed at run time:
//
//	stdlib (type data, sources) -> internal/script/load -> go/ssa -> host code and kernels
//
// Compiled code cannot be instantiated with a script's types, so generic declarations are kept as
// source: all of a package of this module that has any, and a small generic layer for each such
// package of the standard library. A layer also replaces the few functions that do little but call back.
//
// The package lies outside internal/ only because it embeds the sources below it. It is not part of
// the public API, and may change in any release.
package stdlib

import (
	"embed"
	"io/fs"
	"strings"
)

//go:generate go run ./internal/gen

//go:embed typedata
var typeData embed.FS

//go:embed internal/generic
var layers embed.FS

// TypeData returns the export data of a package, without its generic declarations, and the
// packages whose generic declarations it mentions. The data is nil if there is none.
func TypeData(path string) (data []byte, needs []string) {
	file, err := typeData.ReadFile("typedata/" + FileName(path) + ".types")
	if err != nil {
		return nil, nil
	}
	header, _, _ := strings.Cut(string(file), "\n")
	return file[len(header)+1:], strings.Fields(header)
}

// Source returns the directory of the Go files that are embedded for a package, or nil.
// For a package of the standard library they are its generic layer.
func Source(path string) fs.FS {
	root, dir := layers, "internal/generic/"+path
	if rest, ok := strings.CutPrefix(path, Module+"/stdlib/"); ok {
		root, dir = sources, rest
		if _, err := fs.Stat(originals, "originals/"+FileName(path)); err == nil {
			root, dir = originals, "originals/"+FileName(path)
		}
	}
	sub, err := fs.Sub(root, dir)
	if err != nil {
		return nil
	}
	if files, _ := fs.Glob(sub, "*.go"); len(files) == 0 {
		return nil
	}
	return sub
}

// FileName returns the stem of the names of a package's generated files.
func FileName(path string) string {
	if rest, ok := strings.CutPrefix(path, Module+"/"); ok {
		path = "gpurepl/" + strings.TrimPrefix(rest, "stdlib/")
	}
	return strings.ReplaceAll(path, "/", "-")
}
