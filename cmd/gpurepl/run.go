package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/session"
)

func init() { commands = append(commands, runCommand) }

func runCommand() *cobra.Command {
	var options gpurt.Options
	var dump ptxDump
	cmd := &cobra.Command{
		Use:   "run [flags] FILE.go|DIR [args...]",
		Short: "Run a script",
		Long: `Run a Go file, or the package in a directory. What follows it on the command line goes to the script.

The exit status is 0 or the script's own; 1 if it does not compile or cannot start; 2 after an
uncaught panic, a kernel's included; 66 if it ran to its end but the checkers reported something.`,
		Example: `  gpurepl run saxpy.go
  gpurepl run --device=sim --profile ./matmul 256`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("run needs a Go file or a directory (see gpurepl run --help)")
			}
			if dump.dir != "" {
				if err := os.MkdirAll(dump.dir, 0o777); err != nil {
					return fmt.Errorf("--dump-ptx: %w", err)
				}
				options.OnVariant = dump.write
			}
			s, err := newSession(options, args)
			if err != nil {
				return err
			}
			pkg, err := s.Program.Path(args[0])
			if err != nil && len(args) > 1 && filepath.Ext(args[0]) == ".go" && filepath.Ext(args[1]) == ".go" {
				return fmt.Errorf("%w\n%s is an argument of the script; to run several files, give their directory",
					err, args[1])
			}
			if err != nil {
				return err
			}
			err = s.Run(cmd.Context(), pkg)
			s.Warn(session.Describe(err))
			code := s.Status(err)
			// Closing prints the profile. Otherwise the end of the process frees the device sooner.
			if options.Profile {
				s.Warn(session.Describe(s.Close()))
			}
			return status(code)
		},
	}
	cmd.Flags().SetInterspersed(false)
	addDeviceFlags(cmd.Flags(), &options)
	cmd.Flags().StringVar(&dump.dir, "dump-ptx", "", "write the PTX of each kernel variant that runs to `DIR`")
	cmd.Flags().BoolVar(&options.Profile, "profile", false, "at the end, print the simulator's profile of the kernels")
	return cmd
}

// A ptxDump writes variants as KERNEL.ptx, KERNEL.2.ptx and so on.
type ptxDump struct {
	dir   string
	mu    sync.Mutex
	count map[string]int
}

func (d *ptxDump) write(v gpurt.Variant) {
	isMark := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	name := strings.Join(strings.FieldsFunc(v.Kernel, isMark), "_")
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.count == nil {
		d.count = map[string]int{}
	}
	key := strings.ToLower(name) // some file systems ignore case
	if d.count[key]++; d.count[key] > 1 {
		name = fmt.Sprint(name, ".", d.count[key])
	}
	if err := os.WriteFile(filepath.Join(d.dir, name+".ptx"), []byte(v.PTX), 0o666); err != nil {
		fmt.Fprintln(os.Stderr, "gpurepl: --dump-ptx:", err)
	}
}
