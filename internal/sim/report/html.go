package report

import (
	"fmt"
	"html"
	"strings"
)

// HTML returns what String does, for a notebook.
func (p *Profile) HTML() string {
	var b strings.Builder
	b.WriteString(`<div class="mathjax_ignore tex2jax_ignore">`) // dollar signs in names make no formula
	fmt.Fprintf(&b, `<div>%s</div><table style="margin: 0.5em 0">`, html.EscapeString(p.heading()))
	for i, row := range p.rows() {
		cell := "<td>%s</td>"
		if i == 0 {
			cell = "<th>%s</th>"
		}
		b.WriteString("<tr>")
		for text := range strings.SplitSeq(strings.TrimSuffix(row, "\t\n"), "\t") {
			fmt.Fprintf(&b, cell, html.EscapeString(text))
		}
		b.WriteString("</tr>")
	}
	b.WriteString("</table>")
	for line := range strings.Lines(p.footing()) {
		fmt.Fprintf(&b, "<div>%s</div>", html.EscapeString(line))
	}
	return b.String() + "</div>"
}
