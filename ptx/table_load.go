package ptx

import (
	_ "embed"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

//go:embed instructions.txt
var tableText string

// A Form does not tell apart what is older than these.
const oldestSM = 70

var oldestVersion = Version{8, 0}

type instructionTable struct {
	rows      map[string][]*row // by the instruction's name
	modifiers map[string]needs
}

var table = sync.OnceValue(func() instructionTable {
	t := instructionTable{map[string][]*row{}, map[string]needs{}}
	macros := map[string]string{}
	macro := regexp.MustCompile(`\$\w+`)
	expand := func(s string) string {
		return macro.ReplaceAllStringFunc(s, func(name string) string { return macros[name] })
	}
	for line := range strings.Lines(tableText) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if line[0] == '$' {
			name, words, _ := strings.Cut(line, "=")
			macros[strings.TrimSpace(name)] = expand(strings.TrimSpace(words))
			continue
		}
		columns := append(strings.Split(line, " :"), "")
		words := strings.Fields(expand(columns[0]))
		if mods, ok := strings.CutPrefix(words[0], "."); ok {
			for mod := range strings.SplitSeq(mods, "|") {
				t.modifiers[mod] = parseNeeds(columns[1])
			}
			continue
		}
		r := parseRow(words[1:], strings.Fields(columns[1]))
		r.needs = parseNeeds(columns[2])
		for op := range strings.SplitSeq(words[0], "|") {
			t.rows[op] = append(t.rows[op], r)
		}
	}
	return t
})

func parseRow(mods, operands []string) *row {
	r := new(row)
	for _, word := range mods {
		if word == "*" {
			r.open = true
			continue
		}
		word, optional := strings.CutSuffix(word, "?")
		r.choices = append(r.choices, choice{alternatives(word), optional})
	}
	for _, word := range operands {
		r.slots = append(r.slots, parseSlot(word))
	}
	return r
}

// alternatives splits a choice, and spells out the shapes of wgmma.
func alternatives(word string) (mods []string) {
	if !strings.HasPrefix(word, "m64n") {
		return strings.Split(word, "|")
	}
	for n := 8; n <= 256; n += 8 {
		if word[4] == 'N' || n <= 24 || n%16 == 0 {
			mods = append(mods, word[:4]+strconv.Itoa(n)+word[5:])
		}
	}
	return mods
}

func parseNeeds(column string) needs {
	n := needs{sm: oldestSM}
	for word := range strings.FieldsSeq(column) {
		if sm, ok := strings.CutPrefix(word, "sm_"); ok {
			sm, n.specific = strings.CutSuffix(sm, "a")
			n.sm, _ = strconv.Atoi(sm)
		} else if word == "retired" {
			n.retired = true
		} else {
			n.version = Version{int(word[0] - '0'), int(word[2] - '0')}
		}
	}
	return n
}

func parseSlot(word string) (p slotPattern) {
	word, p.Optional = strings.CutSuffix(word, "?")
	word, p.Wider = strings.CutSuffix(word, "+")
	word, p.Paired = strings.CutSuffix(word, "|")
	word, p.Negatable = strings.CutPrefix(word, "!")
	if word[0] == '=' {
		word, p.Role = word[1:], RoleResult
	}
	if word[0] == '{' {
		if isDigit(word[1]) {
			p.Len = int(word[1] - '0')
		} else {
			p.lenPrefix = word[1:2]
		}
		word = word[3:]
	}
	switch {
	case word == "[]":
		p.Role = RoleAddress
	case word == "#":
		p.Role = RoleConstant
	case word == "label":
		p.Role = RoleLabel
	case word == "...":
		p.Role = RoleRest
	case isDigit(word[0]):
		p.nthType, p.doubled = int(word[0]-'0'), word[1:] == "w"
	case word[0] == 'i':
		p.Type, p.integer = Type("b"+word[1:]), true
	default:
		p.Type = Type(word)
	}
	return p
}
