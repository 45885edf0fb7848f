// Package codeobject checks an AMDGPU code object and reads its kernels' metadata.
// Package hsa passes each file through it first, because the runtime's loader
// trusts the offsets in the file and tells nothing about arguments.
//
// The format is described in LLVM's "User Guide for AMDGPU Backend".
package codeobject

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/shamaton/msgpack/v3"
)

// MaxKernargSize is the limit on the bytes of a kernel's arguments.
const MaxKernargSize = 1 << 20

// Metadata describes a code object of version 3 or later.
type Metadata struct {
	Target  string   `msgpack:"amdhsa.target"` // empty in version 3
	Kernels []Kernel `msgpack:"amdhsa.kernels"`
}

// A Kernel is one entry point.
type Kernel struct {
	Name              string `msgpack:".name"`
	Symbol            string `msgpack:".symbol"`
	Args              []Arg  `msgpack:".args"`
	KernargSize       int    `msgpack:".kernarg_segment_size"`
	MaxWorkgroupSize  int    `msgpack:".max_flat_workgroup_size"`
	RequiredWorkgroup []int  `msgpack:".reqd_workgroup_size"`
	UniformWorkgroups int    `msgpack:".uniform_work_group_size"`
	UsesDynamicStack  bool   `msgpack:".uses_dynamic_stack"`
}

// An Arg is one argument, declared or hidden.
type Arg struct {
	Name         string `msgpack:".name"`      // optional
	TypeName     string `msgpack:".type_name"` // optional
	Kind         string `msgpack:".value_kind"`
	Offset       int    `msgpack:".offset"`
	Size         int    `msgpack:".size"`
	PointeeAlign int    `msgpack:".pointee_align"`
}

// Parse returns the metadata of a linked code object.
func Parse(data []byte) (*Metadata, error) {
	f, err := open(data)
	if err != nil {
		return nil, err
	}
	for _, s := range f.Sections {
		if s.Type != elf.SHT_NOTE {
			continue
		}
		if note := metadataNote(data[s.Offset:][:s.FileSize]); note != nil {
			return decode(note)
		}
	}
	return nil, errors.New("the code object has no kernel metadata; build it as version 3 or later")
}

// metadataNote returns the contents of the NT_AMDGPU_METADATA note among notes, or nil.
func metadataNote(notes []byte) []byte {
	const headerSize, ntAMDGPUMetadata = 12, 32
	word := func(i int) uint64 { return uint64(binary.LittleEndian.Uint32(notes[4*i:])) }
	padded := func(n uint64) uint64 { return (n + 3) &^ 3 }
	for len(notes) >= headerSize {
		nameSize, size, kind := word(0), word(1), word(2)
		start := headerSize + padded(nameSize)
		if start+size > uint64(len(notes)) {
			break
		}
		if kind == ntAMDGPUMetadata && string(notes[headerSize:][:nameSize]) == "AMDGPU\x00" {
			return notes[start:][:size]
		}
		notes = notes[min(start+padded(size), uint64(len(notes))):]
	}
	return nil
}

func decode(note []byte) (*Metadata, error) {
	// The library limits the nesting of what it decodes, but not of the fields that it skips.
	m := new(Metadata)
	for _, into := range []any{new(any), m} {
		if err := msgpack.Unmarshal(note, into); err != nil {
			return nil, fmt.Errorf("the code object's metadata is damaged: %w", err)
		}
	}
	for _, k := range m.Kernels {
		if k.KernargSize < 0 || k.KernargSize > MaxKernargSize {
			return nil, fmt.Errorf("kernel %s has %d bytes of arguments; the limit is %d",
				k.Name, k.KernargSize, MaxKernargSize)
		}
		for i, a := range k.Args {
			if a.Offset < 0 || a.Size < 0 || a.Offset > k.KernargSize || a.Size > k.KernargSize-a.Offset {
				return nil, fmt.Errorf("the code object's metadata is damaged: argument %d of %s lies outside its %d bytes", i+1, k.Name, k.KernargSize)
			}
		}
	}
	return m, nil
}
