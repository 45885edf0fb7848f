package tests

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/stdlib"
)

// importRules keeps the imports pointing down. Packages that match from must not depend, even
// indirectly, on those that match on, unless these match except. This module's paths start with "/".
var importRules = []struct{ from, on, except, why string }{
	{`^/(ptx|stdlib|internal/(host/abi|compiler/ir|kernel/status|system/\w+))$`, `^/`, ``, "they lie at the bottom"},
	{`^/internal/compiler/opt`, `^/`, `^/internal/compiler/ir`, "the passes know no target"},
	{`^/internal/compiler(/frontend)?$`, `^/(ptx|internal/compiler/ptxgen)`, ``, "only a back end knows PTX"},
	{`^/internal/compiler/frontend$`, `^/internal/compiler$`, ``, "variants come after translation"},
	{`^/internal/script/load$`, `^/`, `^/(stdlib|internal/script/statements)$`, "gpu.CompileSource uses it"},
	{`^/internal/compiler`, `^/(stdlib/gpu$|internal/(gpurt|driver|sim))`, ``, "the compiler knows intrinsics by name, and no device"},
	{`^/internal/sim`, `go/ssa|^/internal/(driver|compiler|gpurt)`, ``, "the simulator runs anyone's PTX"},
	{`^/internal/gpurt/`, `^/internal/gpurt$`, ``, "the runtime's parts are tested without it"},
	{`^/stdlib/gpu/libdevice$`, `^/`, `^/internal/devlib/fpu$`, "the kernel compiler compiles all of it"},
	{`^/stdlib/hsa`, `^/(internal/driver|stdlib/gpu)`, ``, "HSA is not shaped like CUDA"},
	{`^/(ptx|stdlib)`, `yaegi|^/(interp|internal/(host|script/symbols|session))`, `^/internal/host/abi$`, "compiled programs do not link the interpreter"},
	{`^/internal/(host|session/entry)`, `^/(stdlib/gpu|internal/(gpurt|script/symbols|session$))`, ``, "host code gets its symbols from the session"},
	{`^/internal/host$`, `yaegi|^/internal/host/(lower|native)`, ``, "the runtime of host code is given the ways to run it"},
	{`^/(interp|internal/session)`, `cobra|readline|^/internal/(repl|notebook|lab)`, ``, "a session does not know its front end"},
	{`^/internal/session/supervisor$`, `^/internal/session/interpreter`, ``, "the supervisor runs none of the user's code"},
	{`^/(cmd|interp|ptx|stdlib|scripts)`, `^/internal/(tools|testkit)`, ``, "generators and test helpers are not shipped"},
	{`^/`, `^runtime/cgo$`, ``, "the product has no cgo"},
}

func TestImportRules(t *testing.T) {
	needGo(t)
	t.Parallel()
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "../...")
	list.Env = append(os.Environ(), "CGO_ENABLED=0")
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range importRules {
		from, on, except := regexp.MustCompile(rule.from), regexp.MustCompile(rule.on), regexp.MustCompile(rule.except)
		applies := false
		for line := range strings.Lines(strings.ReplaceAll(string(out), stdlib.Module, "")) {
			paths := strings.Fields(line)
			if !from.MatchString(paths[0]) {
				continue
			}
			applies = true
			for _, dep := range paths[1:] {
				if on.MatchString(dep) && (rule.except == "" || !except.MatchString(dep)) {
					t.Errorf("%s depends on %s, but %s", paths[0], dep, rule.why)
				}
			}
		}
		if !applies {
			t.Errorf("no package matches %s", rule.from)
		}
	}
}
