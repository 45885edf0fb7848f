package rt

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/testkit/hsatest"
)

func TestLibraryErrorsSayWhereAndWhy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my hsa.so")
	t.Setenv("GPUREPL_HSA_LIBRARY", path)
	fails(t, errorOf(findLibrary()), ErrNoRuntime, path+" (not found)", "unset GPUREPL_HSA_LIBRARY")
	ok(t, os.WriteFile(path, []byte("text"), 0o644))
	fails(t, errorOf(findLibrary()), ErrNoRuntime, path+" (file too short)")
}

// A runtime with only two functions, which also show that their arguments arrive.
const finalizerOnly = `
#include <hsa/hsa_ext_finalize.h>
#include <string.h>

hsa_status_t hsa_ext_program_finalize(hsa_ext_program_t program, hsa_isa_t isa, int32_t convention,
    hsa_ext_control_directives_t d, const char *options, hsa_code_object_type_t type, hsa_code_object_t *object) {
  object->handle = d.required_grid_size[2];
  return program.handle == 1 && isa.handle == 2 && convention == -1 && d.control_directives_mask == 3 &&
      d.detect_exceptions_mask == 4 && d.required_workgroup_size.z == 5 && d.reserved2[74] == 6 &&
      !strcmp(options, "-O2") && type == 7 ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR;
}

hsa_status_t hsa_ext_program_iterate_modules(hsa_ext_program_t program,
    hsa_status_t (*visit)(hsa_ext_program_t, hsa_ext_module_t, void *), void *data) {
  return visit(program, (hsa_ext_module_t)"HSA BRIG", data);
}
`

func TestPartialRuntime(t *testing.T) {
	if !hsatest.InChild(t, func(t testing.TB) []string {
		root := t.TempDir()
		library := filepath.Join(root, "lib", soname)
		must(0, os.Mkdir(filepath.Dir(library), 0o755))
		hsatest.CC(t, finalizerOnly, "-shared", "-fPIC", "-xc", "-", "-o", library)
		return []string{"ROCM_PATH=" + root, "GPUREPL_HSA_LIBRARY="}
	}) {
		return
	}
	equal(t, must(Library()), filepath.Join(os.Getenv("ROCM_PATH"), "lib", soname))
	fails(t, Init(), errors.ErrUnsupported, "has no function hsa_init")
	fails(t, errorOf(SignalLoadRelaxed(1)), errors.ErrUnsupported, "hsa_signal_load_relaxed")

	d := ExtControlDirectives{ControlDirectivesMask: 3, DetectExceptionsMask: 4, RequiredWorkgroupSize: Dim3{Z: 5}}
	d.Reserved2[74], d.RequiredGridSize[2] = 6, 1<<40
	equal(t, must(ExtProgramFinalize(1, 2, int32(HSA_EXT_FINALIZER_CALL_CONVENTION_AUTO), d, "-O2", 7)), 1<<40)
	var magic string
	ok(t, ExtProgramIterateModules(1, func(_ ExtProgram, module unsafe.Pointer) error {
		magic = unsafe.String((*byte)(module), 8)
		return nil
	}))
	equal(t, magic, "HSA BRIG")
}
