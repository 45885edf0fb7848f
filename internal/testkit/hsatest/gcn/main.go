// Gcn executes gfx90a kernels for the libhsakmt stand-in, on the instruction
// decoder and ALUs of MGPUSim. It is a module of its own, so that the product
// does not depend on them.
//
// It speaks in little-endian 64-bit words over its standard input and output.
// It receives the address of a dispatch packet, and sends messages of three
// words (operation, address, size) until the kernel ends. A write is followed by
// its bytes, and a read is answered with them.
package main

import (
	"bufio"
	"encoding/binary"
	"io"
	"log"
	"os"

	"github.com/sarchlab/akita/v4/mem/vm"
)

const (
	opFinish = iota
	opRead
	opWrite
	opReject
)

// remote is the memory of the process that dispatched the kernel.
type remote struct{ out *bufio.Writer }

func (r remote) send(op, address, size uint64) {
	exitOn(binary.Write(r.out, binary.LittleEndian, []uint64{op, address, size}))
	if op != opWrite {
		exitOn(r.out.Flush())
	}
}

func (r remote) Read(_ vm.PID, address, size uint64) []byte {
	r.send(opRead, address, size)
	return receive(size)
}

func (r remote) Write(_ vm.PID, address uint64, data []byte) {
	r.send(opWrite, address, uint64(len(data)))
	_, err := r.out.Write(data)
	exitOn(err)
}

func receive(size uint64) []byte {
	data := make([]byte, size)
	_, err := io.ReadFull(os.Stdin, data)
	exitOn(err)
	return data
}

// exitOn ends the emulator when the other process has gone.
func exitOn(err error) {
	if err != nil {
		os.Exit(0)
	}
}

func main() {
	memory := remote{bufio.NewWriter(os.Stdout)}
	unit := newComputeUnit(memory)
	for {
		end := uint64(opFinish)
		if err := unit.dispatch(binary.LittleEndian.Uint64(receive(8))); err != nil {
			log.Print("gcn: ", err)
			end = opReject
		}
		memory.send(end, 0, 0)
	}
}
