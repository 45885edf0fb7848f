// Package race tells whether Go's race detector is on.
package race
