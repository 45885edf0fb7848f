package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/repl"
)

func rootCommand() *cobra.Command {
	var options gpurt.Options
	cmd := &cobra.Command{
		Use:   "gpurepl",
		Short: "GPU programming in plain Go, at a prompt or in a script",
		Long: `GPU programming in plain Go, at a prompt or in a script.

Without a command, gpurepl starts the interactive session; there :help says what to type.
With piped input it prints no prompt, goes on after an error, and exits 1 if there was one.`,
		Example: `  gpurepl
  gpurepl --device sim
  echo 'gpu.Current().Name()' | gpurepl`,
	}
	settle := addSessionFlags(cmd.Flags(), &options)
	cmd.RunE = func(*cobra.Command, []string) error {
		settle()
		code, err := repl.Run(options)
		if err != nil {
			return err
		}
		return status(code)
	}
	return cmd
}

// addSessionFlags declares the flags of a supervised session. Call settle once they are parsed.
func addSessionFlags(flags *pflag.FlagSet, options *gpurt.Options) (settle func()) {
	var noWorker bool
	addDeviceFlags(flags, options)
	flags.Var(choice{&noWorker, "on", "off"}, "worker",
		"keep the GPU's driver in a process of its own, so that no kernel can end the session")
	return func() { options.Worker = !noWorker }
}
