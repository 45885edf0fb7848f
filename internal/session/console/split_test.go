package console

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	got := split("\n\na := 1\r\nb := `\n:vars\n`\n :vars\n\n:time f(\n1)\n:sh (\nc")
	want := []part{{"\n\na := 1\nb := `\n:vars\n`\n", 0}, {" :vars\n", 6}, {":time f(\n1)\n", 8}, {":sh (\n", 10}, {"c\n", 11}}
	if !slices.Equal(got, want) {
		t.Errorf("got %#v", got)
	}
}
