package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gpurepl/gpurepl/internal/lab"
	"github.com/gpurepl/gpurepl/internal/lab/handin"
)

func labNew() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "new DIR",
		Short:   "Write a small working lab to make your own from",
		Example: "  gpurepl lab new week3\n  gpurepl lab new week4 --from reduce",
		Args:    arguments(1, 1),
	}
	from := cmd.Flags().String("from", "", "copy this `LAB`, solution included, in place of the template")
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		var original *lab.Lab
		if *from != "" {
			if original, err = lab.Open(*from); err != nil {
				return err
			}
		}
		if err := lab.Scaffold(args[0], original); err != nil {
			return err
		}
		fmt.Printf("wrote a lab in %s: edit its files, try it with gpurepl lab grade, and hand it out with gpurepl lab pack\n", args[0])
		return nil
	}
	return cmd
}

// openTaught is lab.Open for an instructor, whose own directory may have a built-in lab's name.
func openTaught(nameOrPath string) (*lab.Lab, error) {
	if _, err := os.Stat(filepath.Join(nameOrPath, "lab.json")); err == nil && filepath.Base(nameOrPath) == nameOrPath {
		nameOrPath += string(filepath.Separator)
	}
	return lab.Open(nameOrPath)
}

func labPack() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pack LAB",
		Short: "Write a lab's Gradescope autograder and its copy for students",
		Long: `Make sure that the solution passes and the starter does not, then write NAME-autograder.zip and
NAME-student.zip. Neither has the solution, and the student's has no hidden cases.`,
		Example: "  gpurepl lab pack week3 --out handouts\n  gpurepl lab pack reduce --binary gpurepl-linux-amd64",
		Args:    arguments(1, 1),
	}
	seed := seedFlag(cmd)
	out := cmd.Flags().String("out", ".", "write the archives to `DIR`")
	binary := cmd.Flags().String("binary", "", "the `FILE` of a gpurepl for linux/amd64, to run on Gradescope (default this one)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		l, err := openTaught(args[0])
		if err == nil && *binary == "" {
			*binary, err = os.Executable()
		}
		if err != nil {
			return err
		}
		seed := seed()
		grader, student, err := l.Pack(cmd.Context(), *out, *binary, seed)
		if err == nil {
			for _, warning := range l.PackWarnings() {
				fmt.Fprintln(os.Stderr, "warning:", warning)
			}
			fmt.Printf("%s  for Gradescope; it grades with seed %d\n%s  for students, who give it to gpurepl lab start\n", grader, seed, student)
		}
		return err
	}
	return cmd
}

func labGrade() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grade LAB SUBMISSION|CLASS",
		Short: "Grade one submission, or a whole class",
		Long: `Grade against all of a lab's cases, and write grades.csv and Gradescope's results.json. A submission
is a Go file, or a directory or zip archive that holds kernel.go. A class is a directory or an archive
of submissions, such as an export of Canvas, Moodle or GitHub Classroom; their results go to
submissions/NAME/results.json. A seed gives the same grades every time. The exit status is 0 if all
were graded, whatever the grades.`,
		Example: "  gpurepl lab grade week3 week3/solution.go\n  gpurepl lab grade reduce submissions.zip --seed 7 --out grades",
		Args:    arguments(2, 2),
	}
	seed := seedFlag(cmd)
	out := cmd.Flags().String("out", "grades", "write the results to `DIR`")
	jobs := cmd.Flags().Int("jobs", runtime.GOMAXPROCS(0), "how many submissions run at a time")
	single := cmd.Flags().Bool("single", false, "take a directory for one submission, whatever it holds")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *jobs < 1 {
			return errors.New("--jobs must be at least 1")
		}
		l, err := openTaught(args[0])
		if err != nil {
			return err
		}
		class, err := handin.Find(args[1], l.Name, *single)
		if err != nil {
			return err
		}
		defer class.Close()
		if err := os.MkdirAll(*out, 0o777); err != nil { // before the work, not after it
			return fmt.Errorf("--out: %w", err)
		}
		grades, err := l.GradeAll(cmd.Context(), class.Submissions, seed(), *jobs, progressBar(len(class.Submissions)))
		if err != nil {
			return err
		}
		if err := lab.WriteGrades(*out, grades, !class.Single); err != nil {
			return err
		}
		fmt.Printf("%sthe results are in %s\n", lab.Summarize(grades), *out)
		return nil
	}
	return cmd
}

// progressBar draws on stderr: in place on a terminal, and otherwise a line for each tenth.
func progressBar(total int) func(done int) {
	const width = 30
	terminal := term.IsTerminal(int(os.Stderr.Fd()))
	return func(done int) {
		bar := fmt.Sprintf("[%-*s] %d/%d", width, strings.Repeat("#", width*done/total), done, total)
		switch {
		case total == 1:
		case terminal && done < total:
			fmt.Fprint(os.Stderr, bar, "\r")
		case 10*done/total != 10*(done-1)/total:
			fmt.Fprintln(os.Stderr, bar)
		}
	}
}
