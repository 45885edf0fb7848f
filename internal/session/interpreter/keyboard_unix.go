//go:build unix

package interpreter

// keyboardDevice is opened anew, and not inherited, so that its reads can be cancelled.
const keyboardDevice = "/dev/tty"
