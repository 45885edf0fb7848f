package notebook

import (
	"os"
	"strconv"

	"golang.org/x/sys/windows"
)

// awaitParent returns when the server that started this process has gone. Without one it never does.
func awaitParent() {
	if handle, err := strconv.ParseUint(os.Getenv(parentVariable), 10, 64); err == nil {
		if _, err := windows.WaitForSingleObject(windows.Handle(handle), windows.INFINITE); err == nil {
			return
		}
	}
	select {}
}

func interruptGroup() bool { return false }

func endGroup() {}
