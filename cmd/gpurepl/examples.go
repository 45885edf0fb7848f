package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gpurepl/gpurepl/docs"
	"github.com/gpurepl/gpurepl/internal/notebook"
	"github.com/gpurepl/gpurepl/scripts"
)

func init() { commands = append(commands, examplesCommand) }

func examplesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "examples [NAME [DIR]]",
		Short: "List the example scripts, or copy one to a new directory",
		Example: `  gpurepl examples
  gpurepl examples saxpy && gpurepl run saxpy`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			all := scripts.All()
			if len(args) == 0 {
				for _, e := range all {
					fmt.Printf("%-19s %s\n", e.Name, e.Summary)
				}
				fmt.Printf("%-19s %s\n", tutorial, "The tutorial, as a Jupyter notebook.")
				return nil
			}
			i := slices.IndexFunc(all, func(e scripts.Example) bool { return e.Name == args[0] })
			if i < 0 && args[0] != tutorial {
				return fmt.Errorf("no example %q; gpurepl examples lists them", args[0])
			}
			dir := args[len(args)-1]
			if entries, _ := os.ReadDir(dir); len(entries) > 0 {
				return fmt.Errorf("%s is not empty; name another directory: gpurepl examples %s DIR", dir, args[0])
			}
			if i < 0 {
				return writeTutorial(dir)
			}
			if err := os.CopyFS(dir, all[i].Files); err != nil {
				return err
			}
			fmt.Printf("copied to %s; run it with: gpurepl run %[1]q\n", dir)
			return nil
		},
	}
}

const tutorial = "tutorial"

func writeTutorial(dir string) error {
	text, err := notebook.Tutorial(docs.Tutorial)
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	path := filepath.Join(dir, "tutorial.ipynb")
	if err == nil {
		err = os.WriteFile(path, append(text, '\n'), 0o666)
	}
	if err == nil {
		fmt.Printf("wrote %s; open it with: gpurepl jupyter install && jupyter lab %[1]q\n", path)
	}
	return err
}
