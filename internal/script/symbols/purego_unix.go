//go:build !windows

package symbols

import "github.com/ebitengine/purego"

var dlopen, dlsym, dlclose = purego.Dlopen, purego.Dlsym, purego.Dlclose
