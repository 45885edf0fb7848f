package stdlib

import (
	"go/constant"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"runtime"
)

// Purego is the one other module's package that is built in. Scripts could not run its assembly from source.
const Purego = "github.com/ebitengine/purego"

// DeclarePlatformConstants declares, in packages[path], the constants whose values depend on the system.
// Call it before decoding the package's type data, which is that of linux/amd64.
func DeclarePlatformConstants(packages map[string]*types.Package, path string) {
	declare := func(name string, kind types.BasicKind, v constant.Value) {
		if packages[path] == nil {
			packages[path] = types.NewPackage(path, filepath.Base(path))
		}
		packages[path].Scope().Insert(types.NewConst(token.NoPos, packages[path], name, types.Typ[kind], v))
	}
	number := func(name string, kind types.BasicKind, v int) {
		declare(name, kind, constant.MakeInt64(int64(v)))
	}
	text := func(name string, kind types.BasicKind, v string) {
		declare(name, kind, constant.MakeString(v))
	}
	switch path {
	case "os":
		number("O_APPEND", types.Int, os.O_APPEND)
		number("O_CREATE", types.Int, os.O_CREATE)
		number("O_EXCL", types.Int, os.O_EXCL)
		number("O_SYNC", types.Int, os.O_SYNC)
		number("O_TRUNC", types.Int, os.O_TRUNC)
		number("PathSeparator", types.UntypedRune, os.PathSeparator)
		number("PathListSeparator", types.UntypedRune, os.PathListSeparator)
		text("DevNull", types.UntypedString, os.DevNull)
	case "path/filepath":
		number("Separator", types.UntypedRune, os.PathSeparator)
		number("ListSeparator", types.UntypedRune, os.PathListSeparator)
	case Purego:
		if runtime.GOOS == "darwin" {
			declare("RTLD_DEFAULT", types.UntypedInt, constant.MakeUint64(1<<64-2))
			number("RTLD_LOCAL", types.UntypedInt, 0x4)
			number("RTLD_GLOBAL", types.UntypedInt, 0x8)
		}
	case "runtime":
		text("GOOS", types.String, runtime.GOOS)
		text("GOARCH", types.String, runtime.GOARCH)
	}
}
