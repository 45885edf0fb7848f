package debug

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/signal"

	"golang.org/x/term"

	"github.com/gpurepl/gpurepl/internal/session"
)

// InTerminal is Run for a process whose standard streams and interrupts are the debugger's.
// The sources are read from their files, unless config has another way.
func InTerminal(ctx context.Context, s *session.Session, config Config, program func(context.Context) error) error {
	in, typed := bufio.NewReader(os.Stdin), term.IsTerminal(int(os.Stdin.Fd()))
	prompt := func() {
		if typed {
			fmt.Print(Prompt)
		}
	}
	config.Output, config.Command = os.Stdout, func() (string, bool) {
		prompt()
		line, err := in.ReadString('\n')
		if err != nil && typed {
			fmt.Println()
		}
		return line, line != ""
	}
	if config.Source == nil {
		config.Source = ReadSource
	}
	d := New(s, config)
	if typed {
		d.print("%s", Welcome)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-interrupts:
			}
			switch {
			case d.prompting.Load():
				d.print("\nnothing is running: quit, or the end of input, leaves the debugger")
				prompt()
			case d.Pause():
			case d.interrupted.Swap(true):
				cancel(ErrQuit)
			default:
				d.print("\nhost code is running: the next kernel will stop at once, and another Ctrl-C ends the program")
			}
		}
	}()
	return d.Run(ctx, program)
}

// ReadSource returns the text of a file, or "".
func ReadSource(file string) string {
	text, _ := os.ReadFile(file) // a stop is then shown without its line
	return string(text)
}
