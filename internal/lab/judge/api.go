package judge

import (
	"embed"
	"io/fs"
)

//go:embed suite.go case.go measure.go
var api embed.FS

// API returns the source of what checks import as "lab", from which editors get its declarations.
func API() fs.FS { return api }

func symbols() map[string]any {
	all := map[string]any{
		"Suite": (*Suite)(nil), "Case": (*Case)(nil), "Data": (*Data)(nil), "Measure": (*Measure)(nil),
	}
	for m, measure := range measures {
		all[measure.symbol] = Measure(m)
	}
	return all
}
