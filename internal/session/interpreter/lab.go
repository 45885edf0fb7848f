package interpreter

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/kballard/go-shellquote"
)

// runLab runs the command line's own lab command, so that the two cannot differ.
func runLab(ctx context.Context, in *interpreter, argument string) error {
	args, err := shellquote.Split(cmp.Or(argument, "list"))
	if err != nil {
		return fmt.Errorf(":lab: %w", err)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, self, append([]string{"lab"}, args...)...)
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	var complaint strings.Builder
	cmd.Stderr = &complaint
	if err := cmd.Start(); err != nil {
		return err
	}
	forPrompt := strings.NewReplacer("gpurepl lab ", ":lab ", "gpurepl: ", "")
	for lines := bufio.NewReader(out); err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		_, _ = forPrompt.WriteString(in.stdout, line) // as lenient as an entry's own Println
	}
	err = cmd.Wait()
	text := strings.TrimSpace(forPrompt.Replace(complaint.String()))
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return errors.New(cmp.Or(text, "the lab is not passed yet"))
	}
	in.Warn(text)
	return nil
}
