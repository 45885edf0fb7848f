package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gpurepl/gpurepl/internal/notebook"
)

func init() { commands = append(commands, jupyterCommand) }

func jupyterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "jupyter",
		Short:   "Use gpurepl in Jupyter notebooks",
		Example: "  gpurepl jupyter install\n  gpurepl examples tutorial && jupyter lab tutorial/tutorial.ipynb",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(jupyterInstall(), jupyterKernel())
	return cmd
}

func jupyterInstall() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "install",
		Short:   "Register this binary with Jupyter, as the kernel gpurepl",
		Example: "  gpurepl jupyter install\n  gpurepl jupyter install --prefix \"$CONDA_PREFIX\"",
		Args:    cobra.NoArgs,
	}
	prefix := cmd.Flags().String("prefix", "", "install under `DIR`/share/jupyter, and not for this user alone")
	cmd.RunE = func(*cobra.Command, []string) error {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		dir, err := notebook.Install(*prefix, []string{self, "jupyter", "kernel"})
		if err == nil {
			fmt.Printf("installed the kernel %s in %s\n", notebook.Name, dir)
		}
		return err
	}
	return cmd
}

func jupyterKernel() *cobra.Command {
	config := notebook.Config{Log: os.Stderr}
	cmd := &cobra.Command{
		Use:     "kernel CONNECTION_FILE",
		Short:   "Run the kernel; Jupyter does this",
		Example: "  gpurepl jupyter kernel --device sim kernel-1234.json",
		// Some of Jupyter's commands pass on their own arguments.
		Args:               cobra.MinimumNArgs(1),
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
	}
	settle := addSessionFlags(cmd.Flags(), &config.GPU)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		settle()
		config.ConnectionFile, config.Version = args[0], ownVersion()
		return notebook.Run(config)
	}
	return cmd
}
