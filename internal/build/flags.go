package build

import (
	"slices"
	"strings"
)

// A commandLine is the arguments of go build or go test, taken apart.
type commandLine struct {
	verb     string
	flags    []string          // those before the packages that are passed on
	patterns []string          // packages or files
	rest     []string          // the flags of a test that follow them
	values   map[string]string // of all the flags
}

// valueFlags are the flags of go build and go test that take a value. The others are booleans.
var valueFlags = strings.Fields(`C o p asmflags buildmode compiler covermode coverpkg gccgoflags gcflags installsuffix
	ldflags mod modfile overlay pgo pkgdir tags toolexec debug-actiongraph debug-runtime-trace debug-trace
	exec vet bench benchtime blockprofile blockprofilerate count coverprofile cpu cpuprofile fuzz fuzzminimizetime
	fuzztime list memprofile memprofilerate mutexprofile mutexprofilefraction outputdir parallel run shuffle skip
	timeout trace`)

var booleanFlags = strings.Fields(`a n race msan asan cover v work x buildvcs json linkshared modcacherw trimpath
	c artifacts benchmem failfast fullpath short`)

// ownFlags are those that a job acts on, and then gives the go command in a form of its own.
var ownFlags = []string{"C", "mod", "modfile", "overlay"}

// parseCommandLine follows the go command: flags come first, and for a test they may follow the packages too.
func parseCommandLine(verb string, args []string) commandLine {
	c := commandLine{verb: verb, values: map[string]string{}}
	out, listEnded := &c.flags, false
	for len(args) > 0 {
		arg := args[0]
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		name = strings.TrimPrefix(name, "test.")
		isFlag := strings.HasPrefix(arg, "-") && arg != "-"
		switch {
		case verb == "test" && (arg == "--" || isFlag && name == "args" || !isFlag && listEnded):
			c.rest = append(c.rest, args...)
			return c
		case verb != "test" && !isFlag:
			c.patterns = args
			return c
		case !isFlag:
			c.patterns, args, out = append(c.patterns, arg), args[1:], &c.rest
			continue
		}
		n := 1
		known := slices.Contains(valueFlags, name) || slices.Contains(booleanFlags, name)
		mayTakeNext := !hasValue && !slices.Contains(booleanFlags, name) && len(args) > 1
		if mayTakeNext && (known || !strings.HasPrefix(args[1], "-")) {
			value, n = args[1], 2
		} else if !hasValue {
			value = "true"
		}
		c.values[name] = value
		// After a flag of the test's own, the go command takes no more packages.
		if listEnded = listEnded || len(c.patterns) > 0 || !known; listEnded && verb == "test" {
			out = &c.rest
		}
		if !slices.Contains(ownFlags, name) {
			*out = append(*out, args[:n]...)
		}
		args = args[n:]
	}
	return c
}

// addDefaults adds the values of the flags in GOFLAGS.
func (c *commandLine) addDefaults(goflags string) {
	for name, value := range parseCommandLine("build", strings.Fields(goflags)).values {
		if _, given := c.values[name]; !given {
			c.values[name] = value
		}
	}
}

// selectingFlags returns those that decide which files are built.
func (c *commandLine) selectingFlags() (flags []string) {
	for _, name := range []string{"tags", "race", "msan", "asan", "compiler", "modcacherw"} {
		if value, ok := c.values[name]; ok {
			flags = append(flags, "-"+name+"="+value)
		}
	}
	return flags
}

func (c *commandLine) covers() bool {
	return slices.ContainsFunc([]string{"cover", "covermode", "coverpkg", "coverprofile"}, func(name string) bool {
		return c.values[name] != "" && c.values[name] != "false"
	})
}
