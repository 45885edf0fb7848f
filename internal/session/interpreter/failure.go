package interpreter

import (
	"errors"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/gpurepl/gpurepl/internal/host"
	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/session/entry"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
)

// failureOf words an error for the prompt. Of an interruption it gives only what else there is to say.
func failureOf(err error) *protocol.Failure {
	if err == nil {
		return nil
	}
	f := &protocol.Failure{Interrupted: errors.Is(err, protocol.ErrInterrupted)}
	f.Message = strings.TrimRight(strings.Join(describe(err, f.Interrupted), "\n"), "\n")
	if list, ok := errors.AsType[load.Errors](err); ok && len(list) > 0 {
		f.Place = list[0].Pos
	} else if p, ok := errors.AsType[*host.Panic](err); ok {
		f.Panicked, f.Place = true, innermost(p.Stack)
	} else if _, ok := errors.AsType[*session.Fault](err); ok {
		f.Panicked = true
	}
	return f
}

func innermost(s host.Stack) token.Position {
	if len(s.Frames) == 0 {
		return token.Position{}
	}
	return s.Frames[0].Pos
}

// describe returns a text for each of the errors that err joins.
func describe(err error, interrupted bool) (texts []string) {
	switch err := err.(type) {
	case *host.Exit:
		return []string{fmt.Sprintf("the entry exited with status %d; :quit ends the session", err.Code)}
	case *session.Fault:
		if interrupted {
			return []string{err.Err.Error()}
		}
	case *host.Panic:
		heading := err.Message
		if cause := err.Unwrap(); interrupted && cause != nil {
			heading = cause.Error()
		}
		return []string{withStacks(heading, err.Stack)}
	case *host.Fatal:
		return []string{withStacks((&host.Fatal{Reason: err.Reason}).Error(), err.Stacks...)}
	case session.Errors:
		for _, part := range err {
			texts = append(texts, describe(part, interrupted)...)
		}
		return texts
	}
	if err == protocol.ErrInterrupted {
		return nil
	}
	return []string{err.Error()}
}

// withStacks gives just the place of a failure in an entry's own statements.
func withStacks(heading string, stacks ...host.Stack) string {
	isEntry := func(f host.Frame) bool { return f.Function == "main."+entry.FuncName }
	if len(stacks) == 1 && len(stacks[0].Frames) == 1 && isEntry(stacks[0].Frames[0]) {
		return fmt.Sprintf("%s\n\tat %s", heading, innermost(stacks[0]))
	}
	stacks = slices.Clone(stacks)
	for i := range stacks {
		stacks[i].Frames = slices.Clone(stacks[i].Frames)
		for j, f := range stacks[i].Frames {
			if isEntry(f) {
				stacks[i].Frames[j].Label = "the entry"
			}
		}
	}
	return host.JoinStacks(heading, stacks...)
}
