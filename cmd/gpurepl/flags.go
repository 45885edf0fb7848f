package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/host/native"
	"github.com/gpurepl/gpurepl/internal/session"
)

// addDeviceFlags declares the flags that the prompt and run share.
func addDeviceFlags(flags *pflag.FlagSet, options *gpurt.Options) {
	flags.StringVar(&options.Device, "device", "",
		"where kernels run: `auto|sim|cuda[:N]` (default $GPUREPL_DEVICE, or else auto)")
	flags.Var(choice{&options.NoCheck, "on", "off"}, "check",
		"the simulator's checkers for races, barriers and uninitialized reads")
	flags.Var(choice{&options.NoBounds, "on", "off"}, "bounds", "index checks in kernels")
	flags.Var((*optionalSwitch)(&options.FMA), "fma", fmaUsage+" (default $GPUREPL_FMA, or else on)")
	flags.Var(environmentSwitch(native.Variable), "native", nativeUsage)
	flags.Var(choice{&options.NVIDIAMath, "builtin", "nvidia"}, "libdevice",
		"whose math functions kernels call; nvidia needs the CUDA toolkit")
	options.PrintLimit = 16 << 20
	flags.Var((*byteSize)(&options.PrintLimit), "print-limit", "how much of what its kernel prints one launch keeps")
}

// A choice is a flag with two values: the default, and another that sets a boolean.
type choice struct {
	isOther      *bool
	usual, other string
}

func (c choice) Type() string { return c.usual + "|" + c.other }

func (c choice) String() string {
	if *c.isOther {
		return c.other
	}
	return c.usual
}

func (c choice) Set(value string) error {
	if value != c.usual && value != c.other {
		return fmt.Errorf("it must be %s or %s", c.usual, c.other)
	}
	*c.isOther = value == c.other
	return nil
}

const fmaUsage = "fusing x*y + z in kernels"

// An optionalSwitch is on, off, or empty if the flag is not given.
type optionalSwitch string

func (*optionalSwitch) Type() string { return "on|off" }

func (s *optionalSwitch) String() string { return string(*s) }

func (s *optionalSwitch) Set(value string) error {
	*s = optionalSwitch(value)
	return choice{new(bool), "on", "off"}.Set(value)
}

const nativeUsage = "compiling hot host code (default $" + native.Variable + ", or else on, but off on macOS)"

// An environmentSwitch sets the variable that it names to on or off.
type environmentSwitch string

func (environmentSwitch) Type() string { return "on|off" }

func (environmentSwitch) String() string { return "" }

func (s environmentSwitch) Set(value string) error {
	if err := new(optionalSwitch).Set(value); err != nil {
		return err
	}
	return os.Setenv(string(s), value)
}

// A byteSize is a flag such as 4096, 64KiB or 1GiB.
type byteSize int

var sizeSuffixes = []string{"", "KiB", "MiB", "GiB"}

const maxByteSize = 4 << 30

func (*byteSize) Type() string { return "size" }

func (b *byteSize) String() string {
	n, unit := int(*b), 0
	for ; n >= 1024 && n%1024 == 0; n /= 1024 {
		unit++
	}
	return strconv.Itoa(n) + sizeSuffixes[unit]
}

func (b *byteSize) Set(value string) error {
	for unit, suffix := range sizeSuffixes {
		digits, found := strings.CutSuffix(value, suffix)
		if n, err := strconv.Atoi(digits); found && err == nil && n > 0 && n <= maxByteSize>>(10*unit) {
			*b = byteSize(n << (10 * unit))
			return nil
		}
	}
	return fmt.Errorf("it must be a size from 1 to 4GiB, such as 4096, 64KiB or 32MiB")
}

// newSession returns a session on the process's own streams. A device asked for by name is opened
// at once, so that nothing runs if it is missing.
func newSession(options gpurt.Options, args []string) (*session.Session, error) {
	s, err := session.New(session.Config{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Args: args, GPU: options,
	})
	if err != nil {
		return nil, err
	}
	device := options.Device
	if device == "" {
		device = os.Getenv("GPUREPL_DEVICE")
	}
	if strings.HasPrefix(device, "cuda") {
		err = s.GPU.Open()
	}
	return s, err
}
