package ansi

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func enable() bool { return ask(windows.Stdout) && obeys() }

func ask(console windows.Handle) bool {
	const wanted = windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil && windows.SetConsoleMode(console, mode|wanted) == nil
}

// obeys tries a sequence on a screen that is not shown. Wine accepts the mode, and prints the sequence.
func obeys() bool {
	const textMode = 1
	create := windows.NewLazySystemDLL("kernel32.dll").NewProc("CreateConsoleScreenBuffer")
	created, _, _ := create.Call(windows.GENERIC_READ|windows.GENERIC_WRITE, 0, 0, textMode, 0)
	screen := windows.Handle(created)
	if screen == windows.InvalidHandle {
		return false
	}
	defer windows.CloseHandle(screen) //nolint:errcheck // nothing depends on it
	plain := []uint16{'\x1b', '[', '0', 'm'}
	var written uint32
	var after windows.ConsoleScreenBufferInfo
	return ask(screen) &&
		windows.WriteConsole(screen, unsafe.SliceData(plain), uint32(len(plain)), &written, nil) == nil &&
		windows.GetConsoleScreenBufferInfo(screen, &after) == nil && after.CursorPosition.X == 0
}
