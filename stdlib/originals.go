package stdlib

import "embed"

// originals is empty, unless gpurepl build has replaced this file. That command rewrites some of the
// sources below, for go:embed as well as for the compiler, and then puts them here as they were.
var originals embed.FS
