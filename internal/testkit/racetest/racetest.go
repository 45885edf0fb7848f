// Package racetest tells tests whether Go's race detector is on, which a few of them cannot run under.
package racetest

import (
	"runtime/debug"
	"slices"
)

// Enabled reports whether the program was built with -race.
func Enabled() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
