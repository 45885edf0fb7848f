package symbols

import (
	"errors"
	"flag"
	"fmt"
	"os"
)

func (p *Process) flagSymbols() map[string]any {
	newSet := func(name string, handling flag.ErrorHandling) *flag.FlagSet {
		set := flag.NewFlagSet(name, handling)
		set.SetOutput(p.Stderr)
		return set
	}
	commandLine := newSet(p.Args[0], flag.ExitOnError)
	usage := func() {
		_, _ = fmt.Fprintf(commandLine.Output(), "Usage of %s:\n", p.Args[0])
		commandLine.PrintDefaults()
	}
	commandLine.Usage = func() { usage() }

	symbols := forwardTo("flag", func() *flag.FlagSet { return commandLine })
	symbols["CommandLine"] = &commandLine
	symbols["Usage"] = &usage
	symbols["NewFlagSet"] = newSet
	symbols["FlagSet.Parse"] = p.parseFlags
	symbols["Parse"] = func() { _ = p.parseFlags(commandLine, p.Args[1:]) } // like flag.Parse
	return symbols
}

// parseFlags is FlagSet.Parse, which would end the real process on an error.
func (p *Process) parseFlags(set *flag.FlagSet, args []string) error {
	if set.Output() == os.Stderr {
		set.SetOutput(p.Stderr)
	}
	if set.ErrorHandling() != flag.ExitOnError {
		return set.Parse(args)
	}
	set.Init(set.Name(), flag.ContinueOnError)
	defer set.Init(set.Name(), flag.ExitOnError)
	switch err := set.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		p.Exit(0)
	case err != nil:
		p.Exit(2)
	}
	return nil
}
