package main

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/lab"
	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/session/debug"
)

func init() { commands = append(commands, debugCommand) }

func debugCommand() *cobra.Command {
	options := gpurt.Options{Device: "sim"}
	cmd := &cobra.Command{
		Use:   "debug [flags] FILE.go|DIR [args...]",
		Short: "Step through a script's kernels",
		Long: `Run a script on the simulator under the kernel debugger, which reads its commands from standard input.
It stops at breakpoints, and by itself at a fault, a race, an uninitialized read or a divergent barrier.
Its command help lists the others.

The exit status is that of run, or 0 if you quit first.`,
		Example: `  gpurepl debug saxpy.go
  printf 'break 12 if i == 7\ncontinue\nlocals\n' | gpurepl debug saxpy.go`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("debug needs a Go file or a directory (see gpurepl debug --help)")
			}
			// Standard input has the commands, so the script's is empty.
			s, err := session.New(session.Config{Stdout: os.Stdout, Stderr: os.Stderr, Args: args, GPU: options})
			if err != nil {
				return err
			}
			pkg, err := s.Program.Path(args[0])
			if err != nil {
				return err
			}
			var config debug.Config
			if main := pkg.Func("main"); main != nil {
				config.File = s.Program.Fset.Position(main.Pos()).Filename
			}
			err = debug.InTerminal(cmd.Context(), s, config, func(ctx context.Context) error { return s.Run(ctx, pkg) })
			if errors.Is(err, debug.ErrQuit) {
				return nil
			}
			s.Warn(session.Describe(err))
			return status(s.Status(err))
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().Var(choice{&options.NoCheck, "on", "off"}, "check", "stop at races and uninitialized reads")
	return cmd
}

func labDebug() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "debug [DIR]",
		Short: "Step through the case that failed",
		Long: `Run one case under the kernel debugger, with the inputs of your last check if that failed.
The debugger's command help lists the others.`,
		Example: "  gpurepl lab debug map\n  gpurepl lab debug map --case 2 --seed 271828",
	}
	seed := cmd.Flags().Uint64("seed", 0, "the number from which all sizes and inputs follow (default that of the last check)")
	number := cmd.Flags().Int("case", 0, "debug case `N`, from 1 (default the first that fails, or else the first)")
	return inWorkspace(cmd, func(w *lab.Workspace) (string, error) {
		if !cmd.Flags().Changed("seed") {
			*seed = w.FailedSeed()
		}
		ok, err := w.Debug(cmd.Context(), os.Stdout, *seed, *number)
		if !ok {
			err = cmp.Or[error](err, status(1))
		}
		return "", err
	})
}
