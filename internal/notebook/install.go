package notebook

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
)

// Name is the kernel's, for Jupyter.
const Name = "gpurepl"

const displayName = "Go (gpurepl)"

// parentVariable holds the server's process: its id, or on Windows a handle.
const parentVariable = "JPY_PARENT_PID"

// Install registers the kernel that command starts, given a connection file, and returns the directory
// of its description. That lies under prefix or, without one, among the user's own.
func Install(prefix string, command []string) (dir string, err error) {
	if dir = filepath.Join(prefix, "share", "jupyter"); prefix == "" {
		if dir, err = userData(); err != nil {
			return "", err
		}
	}
	dir = filepath.Join(dir, "kernels", Name)
	spec, err := json.MarshalIndent(object{
		"argv": append(command, "{connection_file}"), "display_name": displayName,
		"language": "go", "interrupt_mode": "message",
	}, "", " ")
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, "kernel.json"), append(spec, '\n'), 0o666)
}

// userData returns what "jupyter --data-dir" does.
func userData() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Jupyter"), err
	case "windows":
		return filepath.Join(cmp.Or(os.Getenv("APPDATA"), filepath.Join(home, "AppData", "Roaming")), "jupyter"), err
	}
	if data := os.Getenv("XDG_DATA_HOME"); data != "" {
		return filepath.Join(data, "jupyter"), nil
	}
	return filepath.Join(home, ".local", "share", "jupyter"), err
}
