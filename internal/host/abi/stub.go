//go:build amd64 || arm64

package abi

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"sync"
	"unsafe"
)

// A method table holds bare code addresses, with no room for a closure. So each method takes a
// stub, which loads its Func from a table. Like types, stubs are never freed. The binary has
// enough for most processes; one that makes session after session maps more.
const (
	stubCount = 1 << 12 // as in stubs.h
	stubSize  = 16
)

var (
	stubFuncs   [stubCount]*Func
	mappedFuncs sync.Map // the code of a mapped stub to its *Func

	stubs = struct {
		sync.Mutex
		funcs *[stubCount]*Func
		code  unsafe.Pointer
		used  int
	}{funcs: &stubFuncs, code: firstStub}
)

// Code returns a code address that calls f.
func (f *Func) Code() (unsafe.Pointer, error) {
	stubs.Lock()
	defer stubs.Unlock()
	if stubs.used == stubCount {
		funcs := new([stubCount]*Func)
		code, err := mapCode(assembleStubs(funcs))
		if err != nil {
			const message = "the scripts of this process have more than %d methods, and room for more was refused: %w"
			return nil, fmt.Errorf(message, stubCount, err)
		}
		register(funcs)
		stubs.funcs, stubs.code, stubs.used = funcs, unsafe.Pointer(&code[0]), 0
	}
	code := stubs.code
	if stubs.funcs == &stubFuncs {
		code = unsafe.Add(code, stubs.used*stubSize)
	} else {
		code = unsafe.Add(code, stubs.used*mappedStubSize)
		mappedFuncs.Store(code, f)
	}
	stubs.funcs[stubs.used] = f
	stubs.used++
	return code, nil
}

// FuncAt returns the Func whose Code this is, or nil for compiled code.
func FuncAt(code unsafe.Pointer) *Func {
	if i := (uintptr(code) - uintptr(firstStub)) / stubSize; i < stubCount {
		return stubFuncs[i]
	}
	mapped, _ := mappedFuncs.Load(code)
	f, _ := mapped.(*Func)
	return f
}

// Stubs describes the stubs in the binary, so that native code can do what FuncAt does: there are
// count of them at code, each of that size, and funcs is the address of the array of their Funcs.
func Stubs() (code, size, count, funcs uintptr) {
	return uintptr(firstStub), stubSize, stubCount, uintptr(unsafe.Pointer(&stubFuncs))
}

const mappedStubSize = 24

// assembleStubs returns, for each element of funcs, machine code that calls it as a function value.
func assembleStubs(funcs *[stubCount]*Func) []byte {
	order, code := binary.LittleEndian, make([]byte, stubCount*mappedStubSize)
	for i := range funcs {
		stub, address := code[i*mappedStubSize:], uint64(uintptr(unsafe.Pointer(&funcs[i])))
		if runtime.GOARCH == "amd64" {
			copy(stub, "\x48\xba") // MOVQ $address, DX
			order.PutUint64(stub[2:], address)
			copy(stub[10:], "\x48\x8b\x12\xff\x22") // MOVQ (DX), DX; JMP (DX)
			continue
		}
		order.PutUint32(stub, 0x5800009a)      // MOVD 16(PC), R26
		order.PutUint32(stub[4:], 0xf940035a)  // MOVD (R26), R26
		order.PutUint32(stub[8:], 0xf9400350)  // MOVD (R26), R16
		order.PutUint32(stub[12:], 0xd61f0200) // JMP (R16)
		order.PutUint64(stub[16:], address)
	}
	return code
}
