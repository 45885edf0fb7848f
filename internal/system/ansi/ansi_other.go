//go:build !windows

package ansi

func enable() bool { return true }
