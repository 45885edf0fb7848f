package hostcopy

import (
	"math/bits"
	"runtime"
	"sync"
	"unsafe"
)

// Download brings back the numbers that differ from what was uploaded. It leaves the others alone,
// since other goroutines and launches may have written them meanwhile.
func (s *Set) Download(device Device) error {
	for _, p := range s.parcels {
		written := 0
		for written < len(p.runs) && p.runs[written].written {
			written++
		}
		if written == 0 {
			continue
		}
		after := buffers.get(p.runs[written-1].offset + p.runs[written-1].size)
		if err := device.Download(after, p.device); err != nil {
			return err
		}
		for _, r := range p.runs[:written] {
			s.merge(r, p.image[r.offset:], after[r.offset:])
		}
		buffers.put(after)
	}
	return nil
}

func (s *Set) merge(r *run, before, after []byte) {
	grain := uintptr(wordSize) | uintptr(r.start) | uintptr(r.size)
	for _, sp := range r.pieces {
		grain |= uintptr(s.pieces[sp.piece].memory.Grain)
	}
	inChunks(before, after, bytesAt(r.start, r.size), mergers[bits.TrailingZeros(uint(grain))])
}

// mergers has mergeAs for numbers of 1, 2, 4 and 8 bytes.
var mergers = [...]func(before, after, host []byte){mergeAs[uint8], mergeAs[uint16], mergeAs[uint32], mergeAs[uint64]}

func mergeAs[T uint8 | uint16 | uint32 | uint64](before, after, host []byte) {
	n := len(host) / int(unsafe.Sizeof(T(0)))
	numbers := func(b []byte) []T { return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), n) }
	old, to := numbers(before), numbers(host)
	for i, now := range numbers(after) {
		if now != old[i] {
			to[i] = now
		}
	}
}

// inChunks calls f for matching parts of host memory and of up to two buffers, in parallel if they are large.
func inChunks(first, second, host []byte, f func(first, second, host []byte)) {
	const least = 1 << 20
	if len(host) < 2*least {
		f(first, second, host)
		return
	}
	size := max(least, len(host)/runtime.GOMAXPROCS(0)&^(wordSize-1))
	var wg sync.WaitGroup
	for at := 0; at < len(host); at += size {
		wg.Go(func() { f(first[at:], second[min(at, len(second)):], host[at:min(at+size, len(host))]) })
	}
	wg.Wait()
}

// A bufferPool keeps the buffers of recent launches by their power of two, since fresh pages cost more
// than the copy.
type bufferPool [bits.UintSize]sync.Pool

var buffers bufferPool

// get returns n bytes, which is more than 0, with any contents.
func (pool *bufferPool) get(n int) []byte {
	if b, _ := pool[bits.Len(uint(n))].Get().(*[]byte); b != nil && cap(*b) >= n {
		return (*b)[:n]
	}
	return bytesAt(unsafe.Pointer(&make([]uint64, n/wordSize+1)[0]), n)
}

func (pool *bufferPool) put(b []byte) {
	if b != nil {
		pool[bits.Len(uint(cap(b)))].Put(&b)
	}
}
