package lab

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"
)

// results is Gradescope's results.json. Every format in it is "text", so that no output is taken for HTML.
type results struct {
	Score            float64      `json:"score"`
	Output           string       `json:"output"`
	OutputFormat     string       `json:"output_format"`
	TestOutputFormat string       `json:"test_output_format"`
	TestNameFormat   string       `json:"test_name_format"`
	StdoutVisibility string       `json:"stdout_visibility"`
	Tests            []testResult `json:"tests"`
	Extra            extraData    `json:"extra_data"`
}

type testResult struct {
	Name       string  `json:"name"`
	Score      float64 `json:"score"`
	MaxScore   float64 `json:"max_score"`
	Status     string  `json:"status"`
	Output     string  `json:"output"`
	Visibility string  `json:"visibility"`
}

const extraFormat = 1

type extraData struct {
	Format     int    `json:"format"`
	Submission string `json:"submission"`
	Seed       string `json:"seed"` // as a number, JSON's readers would round it
}

func (g *Grade) results() results {
	r := results{
		OutputFormat: "text", TestOutputFormat: "text", TestNameFormat: "text", StdoutVisibility: "hidden",
		Extra: extraData{extraFormat, g.Name, strconv.FormatUint(g.Seed, 10)},
	}
	r.Score, _ = g.Score()
	visible, passed := 0, 0
	for _, o := range g.Cases {
		t := testResult{o.Name, 0, o.Points, "failed", printable(explain(o)), "after_published"}
		if o.Problem == nil {
			t.Score, t.Status = o.Points, "passed"
		}
		if !o.Hidden {
			t.Visibility = "visible"
			if visible++; o.Problem == nil {
				passed++
			}
		}
		r.Tests = append(r.Tests, t)
	}
	r.Output = fmt.Sprintf("%d of %d visible cases passed.", passed, visible)
	if len(g.Notes) > 0 {
		r.Output += printable("\n" + strings.Join(g.Notes, "\n"))
	}
	return r
}

// WriteGrades writes grades.csv into dir, and a results.json for each grade: into
// submissions/NAME for a class, or else beside it.
func WriteGrades(dir string, grades []*Grade, class bool) error {
	rows := [][]string{{"submission", "score", "max_score", "reason", "details", "seed"}}
	for _, o := range grades[0].Cases {
		rows[0] = append(rows[0], cell(o.Name))
	}
	rows[0] = append(rows[0], "id", "late", "files", "notes") // last, where they move no other column
	for _, g := range grades {
		own := dir
		if class {
			own = filepath.Join(dir, "submissions", g.Name)
		}
		if err := replaceJSON(filepath.Join(own, "results.json"), g.results()); err != nil {
			return err
		}
		rows = append(rows, g.row())
	}
	var table bytes.Buffer
	if err := csv.NewWriter(&table).WriteAll(rows); err != nil {
		return err
	}
	return replaceFile(filepath.Join(dir, "grades.csv"), table.Bytes())
}

func (g *Grade) row() []string {
	score, most := g.Score()
	reason, details := g.reason()
	row := []string{cell(g.Name), points(score), points(most), reason, cell(details), strconv.FormatUint(g.Seed, 10)}
	for _, t := range g.results().Tests {
		row = append(row, points(t.Score))
	}
	return append(row, cell(g.ID), g.Late, cell(strings.Join(g.Paths, "; ")), cell(strings.Join(g.Notes, "; ")))
}

// reason returns the kind and the first line of the first problem.
func (g *Grade) reason() (kind, details string) {
	const longest = 300
	p := g.Problem()
	if p == nil {
		return "passed", ""
	}
	details, _, _ = strings.Cut(p.Text, "\n")
	return string(p.Kind), fmt.Sprintf("%.*s", longest, details)
}

func points(n float64) string { return strconv.FormatFloat(n, 'g', 10, 64) }

// cell keeps a spreadsheet from taking text for a formula.
func cell(text string) string {
	text = oneLine(text)
	if start := strings.TrimSpace(text); start != "" && strings.Contains("=+-@", start[:1]) {
		return "'" + text
	}
	return text
}

func oneLine(text string) string {
	return strings.NewReplacer("\n", " ", "\t", " ").Replace(printable(text))
}

// Summarize lists the submissions that lost points, and counts the rest.
func Summarize(grades []*Grade) string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	full, noted := 0, 0
	for _, g := range grades {
		noted += min(len(g.Notes), 1)
		if g.Problem() == nil {
			full++
			continue
		}
		score, most := g.Score()
		reason, _ := g.reason()
		// A Builder takes every write.
		_, _ = fmt.Fprintf(table, "%s\t%s/%s\t%s\n", oneLine(g.Name), points(score), points(most), reason)
	}
	_ = table.Flush()
	if noted > 0 {
		fmt.Fprintf(&b, "%d with notes in grades.csv on which files were graded\n", noted)
	}
	return fmt.Sprintf("%s%d of %d with full marks (seed %d)\n", &b, full, len(grades), grades[0].Seed)
}
