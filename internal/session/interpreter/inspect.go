package interpreter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gpurepl/gpurepl/internal/kernel"
	"github.com/gpurepl/gpurepl/internal/session/command"
	"github.com/gpurepl/gpurepl/stdlib"
)

func showDoc(_ context.Context, in *interpreter, name string) error {
	if name == "" {
		in.print("Give a package or a name in one. Besides the standard library there are:\n  %s",
			strings.Join(stdlib.Own(), "  "))
		return nil
	}
	page, err := in.Scope.Doc(name)
	if err == nil {
		in.print("%s", page)
	}
	return err
}

func showType(_ context.Context, in *interpreter, expression string) error {
	t, err := in.Scope.TypeOf(expression)
	if err == nil {
		in.print("%s", t)
	}
	return err
}

func showVariables(ctx context.Context, in *interpreter, _ string) error {
	variables, err := in.Variables(ctx)
	if err != nil {
		return err
	}
	var rows []string
	for _, v := range variables {
		const room = 60
		value, _, cut := strings.Cut(strings.ReplaceAll(v.Value, "\t", " "), "\n")
		if short := fmt.Sprintf("%.*s", room, value); cut || short != value {
			value = short + " ..."
		}
		rows = append(rows, v.Name+"\t"+v.Type+"\t"+value)
	}
	in.print("%s", cmp.Or(command.Columns(rows), "no variables"))
	return nil
}

func showPTX(ctx context.Context, in *interpreter, argument string) error {
	name, onlyChecks := cutFlag(argument, "--checks")
	ran, general, err := in.codes(ctx, name)
	if err != nil {
		return err
	}
	show := func(heading string, code *kernel.Code) {
		checks := code.RemainingChecks()
		if !onlyChecks {
			in.print("// %s; run-time checks: %d\n%s", heading, len(checks), code.PTX)
		} else {
			in.print("%s:\n  %s", heading, cmp.Or(strings.Join(checks, "\n  "), "no checks remain"))
		}
	}
	switch {
	case name == "":
		show("the kernel that was compiled last", ran[0])
	case len(ran) == 0:
		show(name+" has not run, so this is its general form", general)
	default:
		for i, code := range ran {
			show(fmt.Sprintf("%s, variant %d of %d", name, i+1, len(ran)), code)
		}
	}
	return nil
}

// codes returns the variants of a function that have run, or else its general code.
func (in *interpreter) codes(
	ctx context.Context, function string,
) (ran []*kernel.Code, general *kernel.Code, err error) {
	if function == "" {
		in.mu.Lock()
		defer in.mu.Unlock()
		if in.lastKernel == nil {
			return nil, nil, errors.New("no kernel has run yet; :ptx FUNC compiles one")
		}
		return []*kernel.Code{in.lastKernel}, nil, nil
	}
	if err := in.Scope.CheckFunction(function); err != nil {
		return nil, nil, err
	}
	value, err := in.Value(ctx, function)
	if err != nil {
		return nil, nil, err
	}
	k, err := in.GPU.Compile(value)
	if err != nil {
		return nil, nil, err
	}
	return k.Codes()
}
