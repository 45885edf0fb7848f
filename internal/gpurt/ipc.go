package gpurt

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/gpurepl/gpurepl/internal/driver"
	"github.com/gpurepl/gpurepl/internal/gpurt/value"
)

// A handle is one word: the version of its format, the driver's handle, the view's offset in
// bytes, its length, the size of an element, and the element's type.
const (
	handlePrefix = "gpuipc1:"
	handleFormat = "%s %d %d %d %s"
)

var handleEncoding = base64.RawURLEncoding

func (e *element) signature() string {
	return handleEncoding.EncodeToString([]byte(value.Name(e.typ.Underlying())))
}

// Export waits for the device and returns a handle by which another process can open the array.
func (a *Array) Export() string {
	const op = "Export"
	c := a.open(op)
	block := a.mem.block
	if block == nil {
		c.rt.failf(op, "only an array that has elements and comes from Alloc, ToDevice or Clone can be exported")
	}
	c.wait(op)
	handle, err := c.drv.IpcGetMemHandle(c.handle, block.Ptr)
	c.check(op, err)
	c.pool.NeverReuse(block)
	text := fmt.Sprintf(handleFormat, handleEncoding.EncodeToString(handle[:]), a.ptr-block.Ptr, a.n, a.elem.size, a.elem.signature())
	return handlePrefix + strings.ReplaceAll(text, " ", ":")
}

// Import opens an exported array, whose elements must have the type that the slice like has.
func (rt *Runtime) Import(like any, text string) (*Array, error) {
	const op = "Import"
	elem, _, err := rt.slice(like)
	if err != nil {
		return nil, refused(op, err)
	}
	handle, offset, n, err := parseHandle(text, elem)
	if err != nil {
		return nil, refused(op, err)
	}
	c, err := rt.context(op)
	if err != nil {
		return nil, err
	}
	base, err := c.drv.IpcOpenMemHandle(c.handle, handle, driver.CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS)
	if err != nil {
		return nil, c.refuse(op, fmt.Errorf("the array must be alive in another process: %w", err))
	}
	a := &Array{mem: &memory{ctx: c}, elem: elem, ptr: base + driver.DevicePtr(offset), n: n}
	mapping := own(c, a.mem, func() error {
		return errors.Join(c.drv.CtxSynchronize(c.handle), c.drv.IpcCloseMemHandle(c.handle, base))
	})
	a.mem.release = func() error { return c.destroy(mapping) }
	if _, size, err := c.drv.MemGetAddressRange(c.handle, base); err == nil &&
		(offset > size || a.bytes() > size-offset) {
		return nil, refused(op, errors.Join(errors.New("the handle is damaged: it reaches past the exported memory"), c.destroy(mapping)))
	}
	return a, nil
}

func parseHandle(text string, elem *element) (handle driver.IpcMemHandle, offset, n int, err error) {
	var (
		encoded, signature string
		size               int
	)
	fields, ours := strings.CutPrefix(strings.TrimSpace(text), handlePrefix)
	_, scanErr := fmt.Sscanf(strings.ReplaceAll(fields, ":", " "), handleFormat, &encoded, &offset, &n, &size, &signature)
	raw, rawErr := handleEncoding.DecodeString(encoded)
	theirs, typeErr := handleEncoding.DecodeString(signature)
	_, sizeErr := elem.bytes(n)
	if !ours || errors.Join(scanErr, rawErr, typeErr, sizeErr) != nil || copy(handle[:], raw) != len(handle) || offset < 0 {
		return handle, 0, 0, fmt.Errorf("%.40q is not a handle from Array.Export", text)
	}
	if size != elem.size || signature != elem.signature() {
		return handle, 0, 0, fmt.Errorf("the exported array holds %s, not %s",
			theirs, value.Name(elem.typ.Underlying()))
	}
	return handle, offset, n, nil
}
