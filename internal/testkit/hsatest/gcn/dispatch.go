package main

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/sarchlab/mgpusim/v4/amd/emu"
	"github.com/sarchlab/mgpusim/v4/amd/emu/cdna3"
	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

const lanes = 64

// packet is the start of hsa_kernel_dispatch_packet_t.
type packet struct {
	Header, Setup            uint16
	Workgroup                [3]uint16
	_                        uint16
	Grid                     [3]uint32
	PrivateBytes, GroupBytes uint32
	Kernel, Kernarg          uint64
}

// descriptor is the start of an AMDHSA kernel descriptor.
type descriptor struct {
	_           [16]byte
	EntryOffset uint64
	_           [28]byte
	Rsrc2       uint32
	Properties  uint16
}

// A wave is MGPUSim's register file with the instruction that it executes.
type wave struct {
	*emu.Wavefront
	inst *insts.Inst
}

func (w *wave) Inst() *insts.Inst { return w.inst }

type computeUnit struct {
	memory  remote
	decoder *insts.Disassembler
	alu     *cdna3.ALU

	// The dispatch in progress.
	packetAddress uint64
	packet        packet
	descriptor    descriptor
	code          map[uint64]*insts.Inst
}

func newComputeUnit(memory remote) *computeUnit {
	decoder := insts.NewDisassembler()
	decoder.IsCDNA3 = true
	return &computeUnit{memory: memory, decoder: decoder, alu: cdna3.NewALU(memory)}
}

func (u *computeUnit) load(address uint64, v any) {
	if _, err := binary.Decode(u.memory.Read(0, address, uint64(binary.Size(v))), binary.LittleEndian, v); err != nil {
		panic(err)
	}
}

func (u *computeUnit) dispatch(packetAddress uint64) (err error) {
	defer func() { // MGPUSim panics at an instruction that it does not know
		if v := recover(); v != nil {
			err = fmt.Errorf("%v", v)
		}
	}()
	u.packetAddress, u.code = packetAddress, map[uint64]*insts.Inst{}
	u.load(packetAddress, &u.packet)
	u.load(u.packet.Kernel, &u.descriptor)

	var groups [3]uint32
	for axis, size := range u.packet.Workgroup {
		groups[axis] = (u.packet.Grid[axis] + uint32(size) - 1) / uint32(size)
	}
	for i := range groups[0] * groups[1] * groups[2] {
		u.runWorkgroup(coordinates(i, groups))
	}
	return nil
}

// coordinates returns the position of element i in a box, with X fastest.
func coordinates(i uint32, box [3]uint32) [3]uint32 {
	return [3]uint32{i % box[0], i / box[0] % box[1], i / box[0] / box[1]}
}

func (u *computeUnit) runWorkgroup(id [3]uint32) {
	var size [3]uint32 // smaller at the edge of the grid
	for axis, full := range u.packet.Workgroup {
		size[axis] = min(uint32(full), u.packet.Grid[axis]-id[axis]*uint32(full))
	}
	var waves []*wave
	for i := range size[0] * size[1] * size[2] {
		if i%lanes == 0 {
			waves = append(waves, u.newWave(id))
		}
		w, lane, at := waves[i/lanes], int(i%lanes), coordinates(i, size)
		w.SetEXEC(w.EXEC() | 1<<lane)
		w.WriteReg(insts.VReg(0), 1, lane, insts.Uint32ToBytes(at[0]|at[1]<<10|at[2]<<20))
	}
	u.alu.SetLDS(make([]byte, u.packet.GroupBytes))
	for len(waves) > 0 {
		waves = slices.DeleteFunc(waves, u.runToBarrier)
	}
}

// newWave sets the scalar registers that the descriptor asks for, in the ABI's order.
func (u *computeUnit) newWave(group [3]uint32) *wave {
	w := &wave{Wavefront: emu.NewWavefront(nil)}
	w.SetPC(u.packet.Kernel + u.descriptor.EntryOffset)
	var registers []byte
	for bit, value := range [][]byte{
		make([]byte, 16), // private segment buffer
		insts.Uint64ToBytes(u.packetAddress),
		make([]byte, 8), // queue
		insts.Uint64ToBytes(u.packet.Kernarg),
		make([]byte, 8), // dispatch id
		make([]byte, 8), // flat scratch
		insts.Uint32ToBytes(u.packet.PrivateBytes),
	} {
		if u.descriptor.Properties>>bit&1 != 0 {
			registers = append(registers, value...)
		}
	}
	const workgroupIDBit = 7
	for axis, id := range group {
		if u.descriptor.Rsrc2>>(workgroupIDBit+axis)&1 != 0 {
			registers = binary.LittleEndian.AppendUint32(registers, id)
		}
	}
	copy(w.SRegFile, registers)
	return w
}

// runToBarrier runs w to its next barrier or its end, and reports whether it ended.
func (u *computeUnit) runToBarrier(w *wave) (ended bool) {
	const sEndpgm, sBarrier = 1, 10
	for {
		if u.code[w.PC()] == nil {
			inst, err := u.decoder.Decode(u.memory.Read(0, w.PC(), 8))
			if err != nil {
				panic(err)
			}
			u.code[w.PC()] = inst
		}
		w.inst = u.code[w.PC()]
		w.SetPC(w.PC() + uint64(w.inst.ByteSize))
		if w.inst.FormatType == insts.SOPP && (w.inst.Opcode == sEndpgm || w.inst.Opcode == sBarrier) {
			return w.inst.Opcode == sEndpgm
		}
		u.alu.Run(w)
	}
}
