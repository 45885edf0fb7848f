package abi

import (
	"reflect"
	"unsafe"
)

// These are the operations of package reflect, without its allocations.

//go:linkname chansend reflect.chansend0
//go:noescape
func chansend(channel, x unsafe.Pointer, noWait bool) bool

//go:linkname chanrecv reflect.chanrecv
//go:noescape
func chanrecv(channel unsafe.Pointer, noWait bool, x unsafe.Pointer) (done, open bool)

//go:linkname rselect reflect.rselect
//go:noescape
func rselect(cases []Case) (chosen int, open bool)

// A Case is a send or a receive, as the runtime takes it.
type Case struct {
	Dir     reflect.SelectDir
	_       *Type
	Channel unsafe.Pointer
	Value   unsafe.Pointer // the address of what is sent or received, which must not lie on the stack
}

// Try does c unless that must wait. open is true if it has received a value that was sent.
func (c *Case) Try() (done, open bool) {
	if c.Dir == reflect.SelectSend {
		return chansend(c.Channel, c.Value, true), false
	}
	return chanrecv(c.Channel, true, c.Value)
}

// Select is the statement.
func Select(cases []Case) (chosen int, open bool) { return rselect(cases) }
