package simdriver

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	canShare  = true
	memfdName = "gpurepl-sim-ipc"
)

// newSharedFile makes a file that has no path, so that nothing is left when the process ends.
func newSharedFile(size int) (*sharedFile, error) {
	fd, err := unix.MemfdCreate(memfdName, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	s := &sharedFile{file: os.NewFile(uintptr(fd), memfdName)}
	var stat unix.Stat_t
	if err = errors.Join(s.file.Truncate(int64(size)), unix.Fstat(fd, &stat)); err == nil {
		s.name = ipcName{ipcMagic, uint64(os.Getpid()), uint64(fd), stat.Ino, uint64(size)}
		err = s.mapAll()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func openSharedFile(name ipcName) (*sharedFile, error) {
	errReused := errors.New("the handle now names another file")
	path := fmt.Sprintf("/proc/%d/fd/%d", name.PID, name.FD)
	target, err := os.Readlink(path)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(target, "memfd:"+memfdName) {
		return nil, errReused
	}
	s := &sharedFile{name: name}
	if s.file, err = os.OpenFile(path, os.O_RDWR, 0); err != nil {
		return nil, err
	}
	var stat unix.Stat_t
	if err = unix.Fstat(int(s.file.Fd()), &stat); err == nil && (stat.Ino != name.Inode ||
		uint64(stat.Size) != name.Size) {
		err = errReused
	}
	if err == nil {
		err = s.mapAll()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *sharedFile) mapAll() (err error) {
	s.mem, err = unix.Mmap(int(s.file.Fd()), 0, int(s.name.Size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return err
}

func (s *sharedFile) close() {
	_ = unix.Munmap(s.mem) // fails only where there is no mapping
	_ = s.file.Close()
}
