package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpurepl/gpurepl/internal/build"
)

func init() { commands = append(commands, generateCommand) }

func generateCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "generate [PACKAGES]",
		Short: "Let the plain go command build a package's kernels",
		Long: `Write one Go file into each package, to be committed. With it plain go build, go test and go install
can launch the package's functions, methods, generic instances, and closures that capture nothing.

A program always runs the source that it was built from. Generate again when package-level
variables come or go; until then a launch that needs a new one says so.`,
		Example: `  gpurepl generate ./...
  gpurepl generate --check ./...`,
		RunE: func(cmd *cobra.Command, args []string) error {
			stale, err := build.Generate(cmd.Context(), ownStreams(), args, check)
			if err == nil && check && len(stale) > 0 {
				return fmt.Errorf("missing or out of date: %s; run gpurepl generate", strings.Join(stale, ", "))
			}
			for _, name := range stale {
				fmt.Println("wrote", name)
			}
			return goStatus(err)
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and fail if a file is missing or out of date")
	return cmd
}
