package libcuda

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/system/dynlib"
)

// Places returns where the library is looked for, in order. A bare name is the system loader's
// to find.
func Places() []string {
	switch runtime.GOOS {
	case "linux":
		// WSL mounts the Windows driver's library here, and container runtimes there.
		return []string{"libcuda.so.1", "/usr/lib/wsl/lib/libcuda.so.1", "/usr/local/nvidia/lib64/libcuda.so.1"}
	case "windows":
		return []string{"nvcuda.dll"}
	}
	return nil
}

// Open loads and starts the driver, once for the process. Its error is an *driver.UnavailableError.
func Open() (*Library, error) { return opened() }

var opened = sync.OnceValues(func() (*Library, error) { return open(Places()) })

// Path returns the name under which the library was loaded.
func (l *Library) Path() string { return l.path }

// open returns the first of these libraries that works, or else why the first that is there does not.
func open(places []string) (*Library, error) {
	if len(places) == 0 {
		return nil, unavailable("NVIDIA has no CUDA driver for "+runtime.GOOS, "use the simulator")
	}
	var first error
	for _, place := range places {
		lib, err := dynlib.Open(place)
		if err == nil {
			l := bind(lib)
			if err = l.start(); err == nil {
				return l, nil
			}
		} else if isAbsent(place, err) {
			continue
		} else {
			err = unavailable("the NVIDIA driver does not load: "+err.Error(), "install the NVIDIA driver again")
		}
		if first == nil {
			first = err
		}
	}
	if first != nil {
		return nil, first
	}
	advice := "install NVIDIA's driver, release 525 or later; " +
		"a container must be started with access to the GPU (docker run --gpus all)"
	if os.Getenv("WSL_DISTRO_NAME") != "" {
		advice = "install NVIDIA's driver in Windows, not in WSL, and use WSL 2"
	}
	return nil, unavailable("no NVIDIA driver is installed ("+places[0]+" not found)", advice)
}

// isAbsent tells a library that is not there from one that is there and does not load.
func isAbsent(place string, err error) bool {
	if filepath.IsAbs(place) {
		_, err = os.Stat(place)
		return err != nil
	}
	// The loader's message names the directory of a file that it found.
	return !strings.Contains(err.Error(), string(filepath.Separator)+place)
}

func (l *Library) start() error {
	version, err := l.DriverGetVersion()
	if err == nil && version < driver.MinVersion {
		return unavailable(
			fmt.Sprintf("the NVIDIA driver is too old: it supports CUDA %s, and %s is needed",
				driver.Release(version), driver.Release(driver.MinVersion)),
			"update the driver to release 525 or later",
		)
	}
	if err == nil {
		err = l.Init(0)
	}
	count := 0
	if err == nil {
		count, err = l.DeviceGetCount()
	}
	if count > 0 {
		return nil
	}
	return l.explain(err)
}

// explain says why the library gave no device. The error is nil if it merely counted none.
func (l *Library) explain(err error) *driver.UnavailableError {
	visible, limited := os.LookupEnv("CUDA_VISIBLE_DEVICES")
	switch code := driver.CodeOf(err); {
	case code == driver.CUDA_ERROR_STUB_LIBRARY:
		return unavailable(
			l.path+" is the CUDA toolkit's stub library, which serves only for linking",
			"take the stubs directory out of LD_LIBRARY_PATH and the loader's configuration, "+
				"and install the NVIDIA driver",
		)
	case limited && (err == nil || code == driver.CUDA_ERROR_NO_DEVICE || code == driver.CUDA_ERROR_INVALID_DEVICE):
		return unavailable(
			fmt.Sprintf("CUDA_VISIBLE_DEVICES=%q hides every GPU", visible),
			"unset CUDA_VISIBLE_DEVICES, or set it to a number that nvidia-smi -L lists",
		)
	case err == nil || code == driver.CUDA_ERROR_NO_DEVICE:
		return unavailable("the NVIDIA driver finds no GPU",
			"see whether nvidia-smi lists one, and whether this user may open /dev/nvidia*")
	case code == driver.CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
		return unavailable("the NVIDIA driver's library and its kernel module are of different releases",
			"restart the machine, which finishes an update of the driver")
	}
	return unavailable("the NVIDIA driver does not start: "+err.Error(), "run nvidia-smi, which may say more")
}

func unavailable(reason, advice string) *driver.UnavailableError {
	return &driver.UnavailableError{Reason: reason, Advice: advice}
}
