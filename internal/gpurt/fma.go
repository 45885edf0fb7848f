package gpurt

import (
	"cmp"
	"fmt"
	"os"
)

// fmaOff reports whether kernels must leave x*y + z as two operations.
func (o *Options) fmaOff() (bool, error) {
	setting := cmp.Or(o.FMA, os.Getenv("GPUREPL_FMA"), "on")
	if setting != "on" && setting != "off" {
		return false, fmt.Errorf("GPUREPL_FMA is %q, but it must be on or off", setting)
	}
	return setting == "off", nil
}
