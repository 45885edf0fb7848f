// Package gpurepl holds the module's own source. The module is published nowhere, so an installed
// binary brings what "gpurepl build" and "gpurepl init" compile programs against.
//
// It lies here only because it embeds what is below it. It is not part of the public API.
package gpurepl

import "embed"

// Source has the packages that programs can import, and all that those import.
//
//go:embed go.mod go.sum LICENSE NOTICE internal interp ptx stdlib
var Source embed.FS
