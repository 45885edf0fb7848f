package rt

import (
	"os"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/testkit/hsatest"
)

func kernelsFile(t *testing.T) string { return hsatest.CodeObject(t, hsatest.Kernels) }

func (m machine) testCodeObjects(t *testing.T) {
	elf := must(os.ReadFile(kernelsFile(t)))
	object := must(CodeObjectDeserialize(elf, ""))
	equal(t, must(CodeObjectSerialize(object, "")), elf)
	// This call looks for both in notes that only versions 1 and 2 have.
	fails(t, CodeObjectGetInfo(object, HSA_CODE_OBJECT_INFO_VERSION, new([64]byte)), HSA_STATUS_ERROR_INVALID_CODE_OBJECT)
	fails(t, CodeObjectGetInfo(object, HSA_CODE_OBJECT_INFO_ISA, new(Isa)), HSA_STATUS_ERROR_INVALID_ISA_NAME)

	answer := must(CodeObjectGetSymbol(object, "answer"))
	has(t, CodeSymbolGetInfo, answer, HSA_CODE_SYMBOL_INFO_TYPE, HSA_SYMBOL_KIND_VARIABLE)
	has(t, CodeSymbolGetInfo, answer, HSA_CODE_SYMBOL_INFO_VARIABLE_SIZE, uint32(4))
	fails(t, errorOf(CodeObjectGetSymbol(object, "question")), HSA_STATUS_ERROR_INVALID_SYMBOL_NAME)
	var symbols []CodeSymbol
	ok(t, CodeObjectIterateSymbols(object, func(o CodeObject, s CodeSymbol) error {
		equal(t, o, object)
		symbols = append(symbols, s)
		return nil
	}))
	equal(t, slices.Contains(symbols, answer), true)
	ok(t, CodeObjectDestroy(object))
	fails(t, errorOf(CodeObjectDeserialize(nil, "")), HSA_STATUS_ERROR_INVALID_ARGUMENT)
}

func (m machine) testExecutables(t *testing.T) {
	object := must(CodeObjectDeserialize(must(os.ReadFile(kernelsFile(t))), ""))
	exe := must(ExecutableCreate(HSA_PROFILE_BASE, HSA_EXECUTABLE_STATE_UNFROZEN, ""))
	variable := must(AmdMemoryPoolAllocate(m.gpuRAM, 4, 0))
	for name, define := range map[string]func(string) error{
		"program":  func(name string) error { return ExecutableGlobalVariableDefine(exe, name, variable) },
		"agent":    func(name string) error { return ExecutableAgentGlobalVariableDefine(exe, m.gpu, name, variable) },
		"readonly": func(name string) error { return ExecutableReadonlyVariableDefine(exe, m.gpu, name, variable) },
	} {
		ok(t, define(name))
		fails(t, define(name), HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED)
	}
	ok(t, ExecutableLoadCodeObject(exe, m.gpu, object, ""))
	has(t, ExecutableGetInfo, exe, HSA_EXECUTABLE_INFO_STATE, HSA_EXECUTABLE_STATE_UNFROZEN)
	ok(t, ExecutableFreeze(exe, ""))
	has(t, ExecutableGetInfo, exe, HSA_EXECUTABLE_INFO_STATE, HSA_EXECUTABLE_STATE_FROZEN)
	fails(t, ExecutableLoadCodeObject(exe, m.gpu, object, ""), HSA_STATUS_ERROR_FROZEN_EXECUTABLE)
	equal(t, must(ExecutableValidate(exe)), 0)

	has(t, ExecutableSymbolGetInfo, must(ExecutableGetSymbol(exe, "", "agent", m.gpu, 0)), HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, uintptr(variable))
	kernel := must(ExecutableGetSymbol(exe, "", "increment.kd", m.gpu, 0))
	has(t, ExecutableSymbolGetInfo, kernel, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, HSA_SYMBOL_KIND_KERNEL)
	fails(t, errorOf(ExecutableGetSymbol(exe, "", "increment", m.gpu, 0)), HSA_STATUS_ERROR_INVALID_SYMBOL_NAME)
	found := false
	ok(t, ExecutableIterateSymbols(exe, func(e Executable, s ExecutableSymbol) error {
		found = found || e == exe && s == kernel
		return nil
	}))
	equal(t, found, true)
	ok(t, ExecutableDestroy(exe))
	fails(t, ExecutableDestroy(0), HSA_STATUS_ERROR_INVALID_EXECUTABLE)
	ok(t, CodeObjectDestroy(object))
	ok(t, AmdMemoryPoolFree(variable))
}

func (m machine) testReaders(t *testing.T) {
	file, elf := must(os.Open(kernelsFile(t))), must(os.ReadFile(kernelsFile(t)))
	readers := []CodeObjectReader{must(CodeObjectReaderCreateFromFile(int32(file.Fd()))), must(CodeObjectReaderCreateFromMemory(elf))}
	clear(elf)
	runtime.GC()
	for _, reader := range readers {
		exe := must(ExecutableCreateAlt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, ""))
		equal(t, must(ExecutableLoadAgentCodeObject(exe, m.gpu, reader, "")) != 0, true)
		ok(t, ExecutableFreeze(exe, ""))
		fails(t, errorOf(ExecutableLoadProgramCodeObject(exe, reader, "")), HSA_STATUS_ERROR_FROZEN_EXECUTABLE)

		var address unsafe.Pointer
		symbol := must(ExecutableGetSymbolByName(exe, "answer", &m.gpu))
		ok(t, ExecutableSymbolGetInfo(symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, &address))
		equal(t, fetch(t, address, 4), "\x2a\x00\x00\x00")
		ok(t, ExecutableDestroy(exe))
		ok(t, CodeObjectReaderDestroy(reader))
	}
	ok(t, file.Close())
	fails(t, errorOf(CodeObjectReaderCreateFromMemory(nil)), HSA_STATUS_ERROR_INVALID_ARGUMENT)
}

// ROCr keeps the finalizer's functions, and no finalizer.
func (m machine) testFinalizerIsGone(t *testing.T) {
	fails(t, SystemGetExtensionTable(HSA_EXTENSION_FINALIZER, 1, 0, new(ExtFinalizer100Pfn)), HSA_STATUS_ERROR)
	for _, err := range []error{
		errorOf(ExtProgramCreate(HSA_MACHINE_MODEL_LARGE, HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, "")),
		ExtProgramAddModule(1, nil),
		ExtProgramIterateModules(1, func(ExtProgram, unsafe.Pointer) error { return nil }),
		ExtProgramGetInfo(1, HSA_EXT_PROGRAM_INFO_PROFILE, new(Profile)),
		errorOf(ExtProgramFinalize(1, 0, 0, ExtControlDirectives{}, "", HSA_CODE_OBJECT_TYPE_PROGRAM)),
		ExtProgramDestroy(1),
	} {
		fails(t, err, HSA_STATUS_ERROR_NOT_INITIALIZED)
	}
}
