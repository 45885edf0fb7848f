package display

import (
	"fmt"
	"image"
	"reflect"
	"slices"
	"strings"
	"testing"
)

type note string

func (n note) Markdown() string { return string(n) }
func (n note) SVG() string      { return "" }

func TestOf(t *testing.T) {
	for _, test := range []struct {
		value any
		want  string
	}{
		{nil, ""}, {"<b>", ""}, {(*note)(nil), ""}, {&image.Gray{}, ""},
		{note("*"), "text/markdown"},
		{image.NewGray(image.Rect(0, 0, 1, 1)), PNG},
		{image.Black, "pixels, and the limit is"},
		{note(strings.Repeat("x", MaxBytes+1)), "bytes, and the limit is"},
	} {
		b, err := Of(test.value)
		if err != nil && (test.want == "" || !strings.Contains(err.Error(), test.want)) ||
			err == nil && (len(b) != min(len(test.want), 1) || test.want != "" && b[test.want] == nil) {
			t.Errorf("%T: got %d forms and %v, want %q", test.value, len(b), err, test.want)
		}
	}
}

func TestTableReadsOnlyTheEnds(t *testing.T) {
	var read []string
	at := func(index ...int) string {
		read = append(read, fmt.Sprint(index))
		return "<"
	}
	table := string(tensor{"T", []int{3, 50, 1000, 2}, reflect.ValueOf(at)}.table())
	if len(read) != 4*12*2 || read[0] != "[0 0 0 0]" || !slices.Contains(read, "[2 48 994 1]") || strings.Contains(table, "<<") {
		t.Errorf("it read %v for\n%s", read, table)
	}
}
