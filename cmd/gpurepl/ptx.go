package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpurepl/gpurepl/internal/compiler"
	"github.com/gpurepl/gpurepl/internal/compiler/frontend"
	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/compiler/ptxgen"
	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/script/load"
)

func init() { commands = append(commands, ptxCommand) }

func ptxCommand() *cobra.Command {
	var request frontend.Request
	var target compiler.Target
	var arch string
	var checks, showIR bool
	cmd := &cobra.Command{
		Use:   "ptx [flags] FILE.go|DIR FUNC",
		Short: "Print a kernel's PTX",
		Long: `Print the general PTX of a kernel, which is valid for any launch. A launch usually runs a faster
variant with fewer checks: "run --dump-ptx DIR" and :ptx show those.

FUNC is a name such as saxpy, main.func1 or 'sum[float32]'. A function with a result is
compiled as a .func that PTX can call.`,
		Example: `  gpurepl ptx saxpy.go saxpy
  gpurepl ptx --arch sm_90 --lines saxpy.go saxpy
  gpurepl ptx --checks saxpy.go saxpy`,
		Args:                  cobra.ExactArgs(2),
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if target.SM, err = parseArch(arch); err != nil {
				return err
			}
			request.Machine = func() kernel.Machine { return kernel.OldestMachine(target.SM) }
			unit, err := analyze(args[0], args[1], request)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			if showIR {
				unit.Trace = func(pass string, f *ir.Func) { cmd.Printf("// after %s\n%s\n", pass, f.Dump()) }
			}
			code, err := unit.General(target)
			if err != nil {
				return err
			}
			text := code.PTX
			if checks {
				text = listChecks(code)
			}
			_, err = io.WriteString(out, text)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&arch, "arch", "sm_75", "the oldest GPU `architecture` that the PTX must run on")
	flags.BoolVar(&target.Annotate, "lines", false, "quote each Go line above its instructions")
	flags.BoolVar(&checks, "checks", false, "list the run-time checks that remain, instead of the PTX")
	flags.BoolVar(&showIR, "ir", false, "also print the compiler's intermediate form after each pass, on stderr")
	flags.Var(choice{&request.NoBounds, "on", "off"}, "bounds", "index checks in kernels")
	flags.Var(choice{&request.NoFMA, "on", "off"}, "fma", fmaUsage)
	return cmd
}

func parseArch(arch string) (int, error) {
	if arch == "sm_90a" {
		arch = "sm_90" // the compiler names sm_90a itself where a kernel needs it
	}
	digits, ok := strings.CutPrefix(arch, "sm_")
	if sm, err := strconv.Atoi(digits); ok && err == nil && sm >= ptxgen.OldestSM {
		return sm, nil
	}
	return 0, fmt.Errorf("--arch %s: it must be sm_%d or later, such as sm_90", arch, ptxgen.OldestSM)
}

func analyze(path, name string, request frontend.Request) (*compiler.Unit, error) {
	pkg, err := load.NewProgram(load.Config{}).Path(path)
	if err != nil {
		return nil, err
	}
	if request.Func, err = frontend.Find(pkg, name); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if request.Func.Signature.Results().Len() > 0 {
		request.Mode = frontend.Device
	}
	return compiler.Analyze(request, ptxgen.Backend{})
}

func listChecks(code *kernel.Code) string {
	if len(code.Checks) == 0 {
		return "no checks remain\n"
	}
	return strings.Join(code.RemainingChecks(), "\n") + "\n"
}
