package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gpurepl/gpurepl/internal/build"
	"github.com/gpurepl/gpurepl/internal/lab/editor"
)

func init() { commands = append(commands, initCommand) }

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Set up a directory for editors and the go command",
		Long: `Write a go.mod, and under .gpurepl the source of "gpu" and the other packages that come with gpurepl,
so that gopls, go vet and go build resolve them. The go command downloads the few modules that they need;
if it cannot, editors get declarations alone. An existing go.mod keeps what it has.
Run it again after upgrading gpurepl.`,
		Example: `  gpurepl init
  gpurepl init experiments`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := argumentOr(args, 0, ".")
			declaredOnly, err := build.Init(cmd.Context(), dir)
			if err != nil {
				return err
			}
			if declaredOnly != nil {
				const note = "gpurepl: wrote declarations alone, which serve editors but do not run:"
				fmt.Fprintln(os.Stderr, note, declaredOnly)
			}
			fmt.Printf("set up %s and %s; editors now resolve \"gpu\" there\n",
				filepath.Join(dir, "go.mod"), filepath.Join(dir, editor.Dir))
			return nil
		},
	}
}
