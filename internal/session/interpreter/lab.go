package interpreter

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/gpurepl/gpurepl/internal/session/protocol"
)

// runLab runs the command line's own lab command, so that the two cannot differ.
func runLab(ctx context.Context, in *interpreter, argument string) error {
	args, err := shellquote.Split(cmp.Or(argument, "list"))
	if err != nil {
		return fmt.Errorf(":lab: %w", err)
	}
	draws := len(args) > 0 && args[0] == "picture" && !slices.ContainsFunc(args, asksForText)
	if draws && in.mode == protocol.Notebook {
		return in.showLabPicture(ctx, args)
	}
	return in.lab(ctx, args, in.stdout)
}

func asksForText(arg string) bool {
	flag, _, _ := strings.Cut(arg, "=")
	return flag == "--html" || flag == "--help" || flag == "-h"
}

// showLabPicture puts the page in a frame, which keeps its styles and scripts from the notebook's.
func (in *interpreter) showLabPicture(ctx context.Context, args []string) error {
	dir, err := os.MkdirTemp("", "gpurepl")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is in the temporary directory
	path := filepath.Join(dir, "picture.html")
	if err := in.lab(ctx, append(args, "--html", path), io.Discard); err != nil {
		return err
	}
	page, err := os.ReadFile(path)
	if err == nil {
		in.show(framed(page), "the picture is a page; :lab picture --html FILE saves it", false)
	}
	return err
}

// A framed page has a display.
type framed []byte

func (page framed) HTML() string {
	const style = "box-sizing: border-box; width: 100%; height: 40em; border: 1px solid #8884; resize: vertical"
	return fmt.Sprintf(`<iframe sandbox="allow-scripts" style="%s" srcdoc="%s"></iframe>`,
		style, html.EscapeString(string(page)))
}

func (in *interpreter) lab(ctx context.Context, args []string, stdout io.Writer) error {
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
		_, _ = forPrompt.WriteString(stdout, line) // as lenient as an entry's own Println
	}
	err = cmd.Wait()
	text := strings.TrimSpace(forPrompt.Replace(complaint.String()))
	switch {
	case interruptedSoon(ctx, cmd):
		return context.Cause(ctx)
	case err != nil:
		return errors.New(cmp.Or(text, "the lab is not passed yet"))
	}
	in.Warn(text)
	return nil
}
