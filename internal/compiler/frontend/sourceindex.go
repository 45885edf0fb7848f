package frontend

import (
	"fmt"
	"go/scanner"
	"go/token"
	"io/fs"
	"strings"
	"sync"

	"github.com/gpurepl/gpurepl/stdlib"
)

// A sourceIndex has the text of a package's declarations by name, with their directives. It relies on
// gofmt's layout instead of parsing. A constant in a group is a declaration of its own, so it must
// spell out its value.
type sourceIndex map[string]string

// libraryImports are the packages that the library's source may use.
var libraryImports = map[string]string{"math": "math", "bits": "math/bits", "fpu": fpuPath, "libdevice": stdlib.Libdevice}

func indexOnce(dir func() fs.FS) func() sourceIndex {
	return sync.OnceValue(func() sourceIndex {
		index := sourceIndex{}
		for _, name := range must(fs.Glob(dir(), "*.go")) {
			index.add(string(must(fs.ReadFile(dir(), name))))
		}
		return index
	})
}

func (x sourceIndex) add(src string) {
	var start, at int
	var open, group string // the declaration whose end is still to come, and the keyword of the group around it
	for line := range strings.Lines(src) {
		keyword, rest, _ := strings.Cut(line, " ")
		at += len(line)
		switch {
		case open != "":
			if line[0] == '}' {
				x[open], open = src[start:at], ""
			}
		case group != "":
			if line[0] == ')' {
				group = ""
			} else {
				x.addSpec(group, line[1:])
			}
		case strings.HasPrefix(line, "//gpu:"):
			continue
		case keyword == "const" && rest == "(\n":
			group = keyword
		case keyword == "const":
			x.addSpec(keyword, rest)
		case keyword == "func" || keyword == "var" || keyword == "type":
			name := rest[:strings.IndexAny(rest, " ([")]
			if x[name] = src[start:at]; strings.HasSuffix(line, "{\n") {
				open = name
			}
		}
		if open == "" {
			start = at
		}
	}
}

func (x sourceIndex) addSpec(keyword, spec string) {
	if names, _, ok := strings.Cut(spec, "="); ok && !strings.HasPrefix(spec, "//") {
		for name := range strings.SplitSeq(names, ",") {
			x[strings.Fields(name)[0]] = keyword + " " + spec
		}
	}
}

// extract returns a file with a declaration and those that it mentions, directly or not.
func (x sourceIndex) extract(pkg, name string) string {
	var imports, body strings.Builder
	seen := map[string]bool{x[name]: true}
	for work := []string{x[name]}; len(work) > 0; work = work[1:] {
		body.WriteString(work[0])
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(work[0])), []byte(work[0]), nil, 0)
		for previous := token.ILLEGAL; previous != token.EOF; {
			_, tok, word := s.Scan()
			if tok == token.IDENT && previous != token.PERIOD {
				if path := libraryImports[word]; path != "" && !seen[path] {
					seen[path] = true
					fmt.Fprintf(&imports, "import %q\n", path)
				} else if text := x[word]; text != "" && !seen[text] {
					seen[text] = true
					work = append(work, text)
				}
			}
			previous = tok
		}
	}
	return "package " + pkg + "\n" + imports.String() + body.String()
}
