package gpu

import (
	_ "unsafe" // for go:linkname

	"github.com/gpurepl/gpurepl/internal/gpurt"
)

// bound has the package's functions for one runtime.
type bound struct{ rt *gpurt.Runtime }

// process serves a compiled program.
var process = bound{gpurt.Default()}

// functionsFor returns, by name, the functions that depend on a runtime. A session links to it,
// so that the public API need not have it.
//
//go:linkname functionsFor
//nolint:unused // package symbols calls it
func functionsFor(rt *gpurt.Runtime) map[string]any {
	b := bound{rt}
	return map[string]any{
		"Capture":       b.capture,
		"Compile":       b.compile,
		"CompileCUDA":   b.compileCUDA,
		"CompileSource": b.compileSource,
		"Current":       b.current,
		"Devices":       b.devices,
		"FindDevice":    b.findDevice,
		"For":           rt.For,
		"For2":          rt.For2,
		"For3":          rt.For3,
		"Launch":        b.launch,
		"Load":          b.load,
		"LoadFile":      b.loadFile,
		"LoadPTX":       b.loadPTX,
		"NewLink":       b.newLink,
		"NewStream":     b.newStream,
		"Profile":       b.profile,
		"Reports":       rt.Reports,
		"StartProfiler": rt.StartProfiler,
		"StopProfiler":  rt.StopProfiler,
		"Sync":          rt.Sync,
		"Time":          rt.Time,
		"Try":           rt.Try,
		"Use":           b.use,
	}
}
