package lab

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestPicturesOpenOnTheMistake draws a typical mistake of each kind, for a terminal and as a page.
func TestPicturesOpenOnTheMistake(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ lab, attempt, title, shows string }{
		{"guards", "off by one", "What each thread of add wrote", "8 9 10 11 12 X!"},
		{"grid2d", "column-major", "The answer in out", "row 1"},
		{"stencil", "no left halo", "Shared memory of block 0", "[0] 0! 0 1 2"},
		{"reduce", "interleaved-divergent", "Who is at work", "after barrier 2 #+++#+++"},
		{"coalesce", "starter", "Transactions of transpose", "6 moved, 1 needed"},
		{"banks", "starter", "Banks of transpose", "pass 6 5! . ."},
		{"race", "starter", "The race for seats[1]", "thread 1 of block 0 . RW! R!"},
		{"streams", "no event", "Timeline", "stream 2 . #2 square ! #4 add"},
		{"occupancy", "one warp a block", "One multiprocessor", "64 warps " + strings.Repeat("#", 32) + "!"},
		{"roofline", "starter", "Roofline", "multiply: 64 operations on 768 bytes"},
		{"registers", "starter", "Shared reads of each thread", "y = 7 256! 256!"},
		{"bfs", "starter", "Global reads of each element", "launches"},
	} {
		t.Run(c.lab, func(t *testing.T) {
			t.Parallel()
			w := &Workspace{t.TempDir(), builtIn(c.lab)}
			all := attempts(t, w.Lab)
			must(t, createFile(w.path(workFile), []byte(all[slices.IndexFunc(all, func(a attempt) bool { return a.name == c.attempt })].source)))
			text, err := w.Picture(t.Context(), 1, 0, "")
			must(t, err)
			if first := strings.Split(text, "\n")[2]; !strings.HasPrefix(first, c.title) {
				t.Errorf("it opens on %q, not %q", first, c.title)
			}
			wantText(t, strings.Join(strings.Fields(text), " "), c.shows)
			if full() {
				page := filepath.Join(w.Dir, "page.html")
				_, err = w.Picture(t.Context(), 1, 0, page)
				must(t, err)
				wantText(t, readText(t, page), "<h2>"+c.title, `<td class="`)
			}
		})
	}
}
