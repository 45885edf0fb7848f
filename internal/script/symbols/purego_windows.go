package symbols

import "syscall"

// On Windows purego leaves these to package syscall, of which scripts have too little.

func dlopen(path string, _ int) (uintptr, error) {
	handle, err := syscall.LoadLibrary(path)
	return uintptr(handle), err
}

func dlsym(handle uintptr, name string) (uintptr, error) {
	return syscall.GetProcAddress(syscall.Handle(handle), name)
}

func dlclose(handle uintptr) error { return syscall.FreeLibrary(syscall.Handle(handle)) }
