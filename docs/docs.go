// Package docs embeds the page of the manual from which "gpurepl examples" makes a notebook.
//
// The package is not part of the public API, and may change in any release.
package docs

import _ "embed"

// Tutorial is the text of tutorial.md.
//
//go:embed tutorial.md
var Tutorial string
