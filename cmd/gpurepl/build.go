package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gpurepl/gpurepl/internal/build"
)

func init() { commands = append(commands, buildCommand, testCommand) }

func buildCommand() *cobra.Command {
	return goCommand(&cobra.Command{
		Use:   "build [go's flags] [FILE.go|PACKAGES]",
		Short: "Compile a script or a Go program that launches kernels",
		Long: `Run go build so that every function, closure and generic instance can be a kernel.
A script builds unchanged, with or without a go.mod, and none of your files is changed. It needs Go.

The program holds its source, and needs only the driver. It reads GPUREPL_DEVICE, GPUREPL_CHECK,
GPUREPL_BOUNDS, GPUREPL_FMA and GPUREPL_LIBDEVICE, and has the exit statuses of gpurepl run.`,
		Example: `  gpurepl build saxpy.go
  GOOS=windows gpurepl build -o bin/ ./...`,
	})
}

func testCommand() *cobra.Command {
	return goCommand(&cobra.Command{
		Use:   "test [go's flags] [PACKAGES]",
		Short: "Test Go packages that launch kernels",
		Long: `Run go test so that every function, closure and generic instance can be a kernel. It needs Go.

A test fails if a kernel that it has launched faults, or the simulator's checkers report one,
unless it expects that with gpu.Try or gpu.Reports.`,
		Example: `  gpurepl test ./...
  GPUREPL_DEVICE=sim gpurepl test -run Blur -cover`,
	})
}

// goCommand makes cmd pass its arguments to the go command of the same name.
func goCommand(cmd *cobra.Command) *cobra.Command {
	cmd.DisableFlagParsing, cmd.DisableFlagsInUseLine = true, true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 && slices.Contains([]string{"-h", "-help", "--help"}, args[0]) {
			return cmd.Help()
		}
		return goStatus(build.Go(cmd.Context(), ownStreams(), cmd.Name(), args))
	}
	return cmd
}

func ownStreams() build.Streams {
	return build.Streams{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
}

// goStatus keeps quiet about a failure that the go command has explained.
func goStatus(err error) error {
	if code, ok := errors.AsType[build.Failure](err); ok {
		return status(code)
	}
	return err
}
