package judge

import "syscall"

// capMemory has the system refuse what is allocated too fast for the watch on memory to see.
func capMemory(bytes uint64) {
	// This fails if the limit is lower already.
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: bytes, Max: bytes})
}
