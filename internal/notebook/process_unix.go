//go:build unix

package notebook

import (
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

// firstParent is read before the parent has had time to go.
var firstParent = os.Getppid()

// awaitParent returns when the server that started this process has gone. Without one it never does.
func awaitParent() {
	server, err := strconv.Atoi(os.Getenv(parentVariable))
	if err != nil || server <= 0 {
		select {}
	}
	for os.Getppid() == firstParent && (server == firstParent || syscall.Kill(server, 0) != syscall.ESRCH) {
		time.Sleep(250 * time.Millisecond)
	}
}

// leadsGroup reports whether the process group is the kernel's own, as Jupyter arranges.
func leadsGroup() bool { return syscall.Getpgrp() == os.Getpid() }

// interruptGroup interrupts this process and all that it has started, and reports whether it could.
func interruptGroup() bool { return leadsGroup() && syscall.Kill(0, syscall.SIGINT) == nil }

// endGroup ends the programs that cells have left running.
func endGroup() {
	if leadsGroup() {
		signal.Ignore(syscall.SIGTERM)
		_ = syscall.Kill(0, syscall.SIGTERM) // those of another user stay
	}
}
