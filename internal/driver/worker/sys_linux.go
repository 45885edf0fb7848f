package worker

import (
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Supported reports whether this system has a worker.
const Supported = true

func futexWait(word *atomic.Uint32, value uint32) {
	const wait = 0
	// Every outcome, an interruption too, sends the caller back to its condition.
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), wait, uintptr(value), 0, 0, 0)
}

func futexWake(word *atomic.Uint32) {
	const wake = 1
	_, _, _ = unix.Syscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), wake, 1)
}

func yield() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// createArena returns an empty file in memory, which has no path.
func createArena() (*os.File, error) {
	const name = "gpurepl-worker"
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), name), nil
}

// checkRoom refuses a size that cannot be pinned. The kernel would find out by killing a process.
func checkRoom(size int) error {
	var info unix.Sysinfo_t
	if err := unix.Sysinfo(&info); err != nil {
		return err
	}
	if total := uint64(info.Totalram) * uint64(info.Unit); uint64(size) > total {
		return fmt.Errorf("%d bytes wanted, and the host has %d", size, total)
	}
	return nil
}

func mapExtent(file *os.File, e extent) ([]byte, error) {
	return unix.Mmap(int(file.Fd()), int64(e.start), e.size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

func unmap(mem []byte) { _ = unix.Munmap(mem) }

// discard gives an extent's pages back to the system. If that fails they go with the file.
func discard(file *os.File, e extent) {
	_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE,
		int64(e.start), int64(e.size))
}

// selfCommand runs this binary again, even if its file has been replaced, out of reach of the
// terminal's Ctrl-C and of its job control.
func selfCommand() *exec.Cmd {
	return &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{"gpurepl-worker"}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
}
