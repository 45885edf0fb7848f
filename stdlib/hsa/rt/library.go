package rt

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/gpurepl/gpurepl/internal/system/dynlib"
)

// ErrNoRuntime is wrapped by every call's error when the runtime cannot be loaded.
var ErrNoRuntime = errors.New("the HSA runtime is not installed")

const soname = "libhsa-runtime64.so.1"

var loadLibrary = sync.OnceValues(findLibrary)

// Library loads the runtime and returns the name under which it was found. It
// tries $ROCM_PATH/lib, the system's library path and /opt/rocm/lib, or only the
// file that $GPUREPL_HSA_LIBRARY names.
func Library() (string, error) {
	lib, err := loadLibrary()
	if err != nil {
		return "", err
	}
	return lib.Path, nil
}

func findLibrary() (*dynlib.Library, error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("%w: AMD makes it only for Linux", ErrNoRuntime)
	}
	names := []string{soname, "/opt/rocm/lib/" + soname}
	advice := "install ROCm (on Debian, libhsa-runtime64-1) or set ROCM_PATH"
	if name := os.Getenv("GPUREPL_HSA_LIBRARY"); name != "" {
		names, advice = []string{name}, "correct or unset GPUREPL_HSA_LIBRARY"
	} else if root := os.Getenv("ROCM_PATH"); root != "" {
		names = slices.Insert(names, 0, filepath.Join(root, "lib", soname))
	}
	var tried []string
	for _, name := range names {
		lib, err := dynlib.Open(name)
		if err == nil {
			return lib, nil
		}
		// The loader's message matters when the file is there, but damaged or short of a dependency.
		why := strings.TrimPrefix(err.Error(), name+": ")
		if strings.HasPrefix(why, "cannot open shared object file: No such file") {
			why = "not found"
		}
		if name == soname {
			name += " on the library path"
		}
		tried = append(tried, name+" ("+why+")")
	}
	return nil, fmt.Errorf("%w: tried %s; %s", ErrNoRuntime, strings.Join(tried, ", "), advice)
}
