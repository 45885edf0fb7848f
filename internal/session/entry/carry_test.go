package entry

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestCarryKeepsWhatIsOpen(t *testing.T) {
	parts := []string{"(", ")", "{", "}", "[", "]", "`", "/*", "*/", "// `(", `"("`, "x", "+", ",", "return"}
	random := rand.New(rand.NewPCG(3, 4))
	for range 20000 {
		text, open := "", ""
		for {
			var line strings.Builder
			for range random.IntN(4) {
				line.WriteString(parts[random.IntN(len(parts))] + " ")
			}
			text, open = text+line.String()+"\n", open+line.String()+"\n"
			if got, want := Unfinished(open), Unfinished(text); got != want {
				t.Fatalf("%q, carried as %q: unfinished is %v, want %v", text, open, got, want)
			} else if !want {
				break
			}
			open = Carry(open)
		}
	}
}

func TestUnfinished(t *testing.T) {
	for text, want := range map[string]bool{
		"": false, "x": false, "// {": false, "x++": false, "f(]": false, "}": false, `"open`: false, "func f() {}": false, "#": false,
		"f(1": false, `f("a)`: false, "x[1": false, "var (\na = 1": true, "func f() {\ng(1": true, "f(func() {}": false,
		"func f() {": true, "x +": true, "f(1,": true, "`raw": true, "/* comment": true, "x.": true, "if x {\n} else": true, "x :=\n": true,
	} {
		if got := Unfinished(text); got != want {
			t.Errorf("Unfinished(%q) = %v", text, got)
		}
	}
}
