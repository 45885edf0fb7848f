package libcuda

import (
	"bytes"
	"debug/elf"
	"encoding/binary"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// checkImage refuses a cubin or a fatbin that is shorter than its own header says. The library
// is not told an image's size, and would read past its end.
func checkImage(p proc, image []byte) error {
	if !complete(image) {
		return driver.Fail(procs[p].name, driver.CUDA_ERROR_INVALID_IMAGE,
			"the image is cut short at %d bytes", len(image))
	}
	return nil
}

func complete(image []byte) bool {
	size := uint64(len(image))
	within := func(offset, n uint64) bool { return offset <= size && n <= size-offset }
	switch {
	case bytes.HasPrefix(image, []byte(elf.ELFMAG)):
		var h elf.Header64
		_, err := binary.Decode(image, binary.LittleEndian, &h)
		return err == nil && within(h.Shoff, uint64(h.Shnum)*uint64(h.Shentsize)) &&
			within(h.Phoff, uint64(h.Phnum)*uint64(h.Phentsize))
	case bytes.HasPrefix(image, []byte(driver.FatbinMagic)):
		var h struct {
			Magic               uint32
			Version, HeaderSize uint16
			Size                uint64
		}
		_, err := binary.Decode(image, binary.LittleEndian, &h)
		return err == nil && within(uint64(h.HeaderSize), h.Size)
	}
	return true
}
