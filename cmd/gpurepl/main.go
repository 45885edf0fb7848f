// Gpurepl runs Go, typed at a prompt or saved in a script, on an NVIDIA GPU or on a built-in simulator.
//
// This package holds flags and wiring only, one file a command.
package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gpurepl/gpurepl/internal/build"
	"github.com/gpurepl/gpurepl/internal/lab/judge"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/session/interpreter"
)

// commands makes the subcommands. Each adds itself in its own file.
var commands []func() *cobra.Command

// A status is the error of a command that has said all there is to say, and only needs to exit.
type status int

func (s status) Error() string { return "exit status " + strconv.Itoa(int(s)) }

func main() {
	build.ServeTool()
	paceCollector()
	interpreter.Serve()
	judge.Serve()
	os.Exit(exitStatus(newRoot().Execute()))
}

func newRoot() *cobra.Command {
	root := rootCommand()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	root.SuggestionsMinimumDistance = 2
	root.Args = refuseArguments
	for _, command := range commands {
		root.AddCommand(command())
	}
	addBuiltins(root)
	return root
}

func refuseArguments(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	hint := "see gpurepl --help"
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		hint = "did you mean " + near[0] + "?"
	} else if _, err := os.Stat(args[0]); err == nil {
		hint = "to run a script: gpurepl run " + args[0]
	}
	return fmt.Errorf("unknown command %q; %s", args[0], hint)
}

func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[status](err); ok {
		return int(code)
	}
	if _, placed := errors.AsType[load.Errors](err); !placed {
		err = fmt.Errorf("gpurepl: %w", err)
	}
	fmt.Fprintln(os.Stderr, err)
	return 1
}
