package interpreter

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/session/command"
)

func loadFile(ctx context.Context, in *interpreter, argument string) error {
	name := command.Path(argument)
	text, err := load.ReadFile(name)
	if err == nil {
		err = in.evaluate(ctx, name, string(text))
	}
	return err
}

func saveScript(ctx context.Context, in *interpreter, argument string) error {
	argument, force := cutFlag(argument, "-f")
	if argument == "" {
		return command.Named("save").Misused()
	}
	name, mode := command.Path(argument), os.O_EXCL
	script, warnings := in.Scope.Script()
	if force {
		mode = os.O_TRUNC
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; :save -f %s overwrites it", name, argument)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(script)
	if err = errors.Join(err, file.Close()); err == nil {
		in.print("saved %s", name)
		for _, warning := range warnings {
			in.Warn("warning: the script differs from the session: " + warning)
		}
		if err := in.keepRequirements(ctx, name, script); err != nil {
			in.Warn("warning: the script lacks its modules: " + err.Error())
		}
	}
	return err
}

// completeFile runs in the interpreter, whose directory an entry may have changed.
func completeFile(path string) (prefix string, names []string) {
	dir, prefix := filepath.Split(path)
	dir = command.Path(dir + ".")
	entries, _ := os.ReadDir(dir) // what cannot be listed is not completed
	for _, e := range entries {
		name := e.Name()
		if !strings.HasPrefix(name, prefix) || prefix == "" && name[0] == '.' {
			continue
		}
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}
	return prefix, names
}
