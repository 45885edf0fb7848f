package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/lab"
)

func init() { commands = append(commands, labCommand) }

func labCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "Learn GPU programming from labs that check themselves, or teach with them",
		Example: `  gpurepl lab list
  gpurepl lab start map
  gpurepl lab check map`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("lab has no command %q (see gpurepl lab --help)", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddGroup(&cobra.Group{ID: "learn", Title: "For students:"}, &cobra.Group{ID: "teach", Title: "For instructors:"})
	for group, subcommands := range map[string][]*cobra.Command{
		"learn": {labList(), labStart(), labCheck(), labHint(), labPicture(), labDebug(), labSolution()},
		"teach": {labNew(), labPack(), labGrade()},
	} {
		for _, sub := range subcommands {
			sub.GroupID = group
			cmd.AddCommand(sub)
		}
	}
	return cmd
}

// arguments accepts from least to most arguments, and answers any other number with the usage.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

func argumentOr(args []string, i int, otherwise string) string {
	if i < len(args) {
		return args[i]
	}
	return otherwise
}

// seedFlag declares --seed. The result gives its value, or else a fresh seed at each call.
func seedFlag(cmd *cobra.Command) func() uint64 {
	seed := cmd.Flags().Uint64("seed", 0, "the number from which all sizes and inputs follow (default random)")
	return func() uint64 {
		if cmd.Flags().Changed("seed") {
			return *seed
		}
		return lab.NewSeed()
	}
}

// inWorkspace completes a command whose one argument is a student's directory.
func inWorkspace(cmd *cobra.Command, run func(*lab.Workspace) (output string, err error)) *cobra.Command {
	cmd.Args = arguments(0, 1)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		w, err := lab.OpenWorkspace(argumentOr(args, 0, "."))
		if err != nil {
			return err
		}
		output, err := run(w)
		if err == nil {
			fmt.Print(output)
		}
		return err
	}
	return cmd
}

func labList() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the labs, with your progress",
		Example: "  gpurepl lab list\n  gpurepl lab list --json",
		Args:    arguments(0, 0),
	}
	asJSON := cmd.Flags().Bool("json", false, "print an array of objects, for programs")
	cmd.RunE = func(*cobra.Command, []string) error {
		list, err := lab.List()
		if err != nil {
			fmt.Fprintln(os.Stderr, "warning: your progress cannot be read:", err)
		}
		if *asJSON {
			out := json.NewEncoder(os.Stdout)
			out.SetIndent("", "  ")
			return out.Encode(list)
		}
		for i, l := range list {
			fmt.Printf("%2d  %-12s %-8s %s\n", i+1, l.Name, strings.TrimSuffix(l.Status, "new"), l.Title)
		}
		if next := lab.Next(list); next != "" {
			fmt.Println("\nNext: gpurepl lab start", next)
		}
		return nil
	}
	return cmd
}

func labStart() *cobra.Command {
	return &cobra.Command{
		Use:   "start NAME|PATH [DIR]",
		Short: "Write a lab's lesson and starter file",
		Long: `Write lesson.md, kernel.go and what editors need into DIR, which by default has the lab's name.
PATH is a lab from an instructor: a zip archive or a directory. Your work is never overwritten.`,
		Example: "  gpurepl lab start map\n  gpurepl lab start week3-student.zip homework/week3",
		Args:    arguments(1, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			l, err := lab.Open(args[0])
			if err != nil {
				return err
			}
			message, err := lab.Start(l, argumentOr(args, 1, l.Name))
			fmt.Print(message)
			return err
		},
	}
}

func labCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Check your work on a lab",
		Long: `Run kernel.go on the simulator with fresh inputs. A wrong element, a race, an uninitialized read, a
fault or a missed budget fails. A pass is also timed on a GPU, if there is one. The exit status is 0
only for a pass.`,
		Example: "  gpurepl lab check map\n  gpurepl lab check --watch\n  gpurepl lab check --seed 271828",
	}
	seed := seedFlag(cmd)
	watch := cmd.Flags().Bool("watch", false, "check again whenever the work is saved")
	device := cmd.Flags().String("device", "", "where a pass is timed: `auto|sim|cuda[:N]`; sim is nowhere (default $GPUREPL_DEVICE, or else auto)")
	return inWorkspace(cmd, func(w *lab.Workspace) (string, error) {
		gpu, err := findGPU(*device)
		if err != nil {
			return "", err
		}
		ctx, check := cmd.Context(), w.Check
		if *watch {
			var stop func()
			ctx, stop = signal.NotifyContext(ctx, os.Interrupt)
			defer stop()
			check = w.Watch
		}
		passed, err := check(ctx, os.Stdout, lab.CheckOptions{Seed: seed, GPU: gpu})
		if !passed {
			err = cmp.Or[error](err, status(1))
		}
		return "", err
	})
}

// findGPU returns the name of the GPU that a value of --device means, or "" if it means the simulator.
func findGPU(device string) (string, error) {
	rt, err := gpurt.New(gpurt.Options{Device: device, Stderr: new(strings.Builder)}) // a lab needs no word on a missing GPU
	if err != nil {
		return "", err
	}
	defer rt.Close() //nolint:errcheck // nothing has run
	if err := rt.Open(); err != nil || rt.Current().Simulated() {
		return "", err
	}
	return rt.Current().String(), nil
}

func labHint() *cobra.Command {
	cmd := &cobra.Command{Use: "hint [DIR]", Short: "Show the next hint", Example: "  gpurepl lab hint map"}
	return inWorkspace(cmd, func(w *lab.Workspace) (string, error) { return w.Hint(), nil })
}

func labSolution() *cobra.Command {
	cmd := &cobra.Command{Use: "solution [DIR]", Short: "Show the reference solution of a lab that you have passed", Example: "  gpurepl lab solution map"}
	spoil := cmd.Flags().Bool("spoil", false, "show it although you have not passed")
	return inWorkspace(cmd, func(w *lab.Workspace) (string, error) { return w.Solution(*spoil) })
}

func labPicture() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "picture [DIR]",
		Short:   "Draw what went wrong, and which thread touched which cell",
		Example: "  gpurepl lab picture shared\n  gpurepl lab picture shared --case 2 --html accesses.html",
	}
	seed := seedFlag(cmd)
	number := cmd.Flags().Int("case", 0, "draw case `N`, from 1 (default the first that fails, or else the first)")
	html := cmd.Flags().String("html", "", "write a page for a browser to `FILE`, with more blocks and cells than a terminal holds")
	return inWorkspace(cmd,
		func(w *lab.Workspace) (string, error) { return w.Picture(cmd.Context(), seed(), *number, *html) })
}
