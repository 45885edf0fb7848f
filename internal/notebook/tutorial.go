package notebook

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/system/lazy"
)

// tutorialOpening takes the place of what the page has before its first section, which is about files.
const tutorialOpening = "# Tutorial\n\nRun each cell with Shift-Enter, then change it and run it again. " +
	"Imports are automatic, anything can be defined again, and `:help` lists the commands. " +
	"With no GPU the cells run on the simulator."

// Tutorial returns the manual's tutorial as a notebook. Each program becomes a cell of its
// declarations and the statements of its main function. The blocks of expected output are left out.
func Tutorial(page string) ([]byte, error) {
	cells := []object{markdownCell(tutorialOpening)}
	_, sections, _ := strings.Cut(strings.ReplaceAll(page, "\r\n", "\n"), "\n## ")
	for i, block := range strings.Split("## "+sections, "\n```") {
		language, code, _ := strings.Cut(block, "\n")
		if text := strings.TrimSpace(block); i%2 == 0 && text != "" {
			cells = append(cells, markdownCell(pageLink().ReplaceAllString(text, "$1 (`docs/$2`)")))
		} else if i%2 == 1 && language == "go" {
			c, err := codeCell(code + "\n")
			if err != nil {
				return nil, err
			}
			cells = append(cells, c)
		}
	}
	for i, c := range cells {
		c["id"] = fmt.Sprint("cell-", i+1)
	}
	return json.MarshalIndent(object{
		"nbformat": 4, "nbformat_minor": 5, "cells": cells,
		"metadata": object{
			"kernelspec":    object{"name": Name, "display_name": displayName, "language": "go"},
			"language_info": object{"name": "go"},
		},
	}, "", " ")
}

var (
	pageLink = lazy.Regexp(`\[([^\]]+)\]\((\w+\.md)[^)]*\)`)
	// exitComment marks a program that shows a failure. Status 2 is a panic.
	exitComment = lazy.Regexp(` *// exit status (\d+)`)
)

func sourceLines(text string) []string { return slices.Collect(strings.Lines(strings.TrimSpace(text))) }

func markdownCell(text string) object {
	return object{"cell_type": "markdown", "metadata": object{}, "source": sourceLines(text)}
}

func codeCell(program string) (object, error) {
	metadata := object{}
	if status := exitComment().FindStringSubmatch(program); status != nil && status[1] == "2" {
		metadata["tags"] = []string{"raises-exception"} // "Run All" goes on after it
	}
	program = exitComment().ReplaceAllString(program, "")
	file, err := parser.ParseFile(token.NewFileSet(), "tutorial", program, 0)
	if err != nil {
		return nil, err
	}
	between := func(from, to token.Pos) string { return program[from-file.FileStart : to-file.FileStart] }
	var code strings.Builder
	done := file.Name.End()
	for _, decl := range file.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.IMPORT {
			done = decl.End()
		} else if fn, ok := decl.(*ast.FuncDecl); ok && fn.Name.Name == "main" {
			body := strings.ReplaceAll(between(fn.Body.Lbrace+1, fn.Body.Rbrace), "\n\t", "\n")
			code.WriteString(between(done, fn.Pos()) + strings.TrimSpace(body))
			done = decl.End()
		}
	}
	code.WriteString(between(done, file.FileEnd))
	return object{
		"cell_type": "code", "metadata": metadata, "source": sourceLines(code.String()),
		"execution_count": nil, "outputs": []object{},
	}, nil
}
