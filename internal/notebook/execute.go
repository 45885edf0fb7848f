package notebook

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/gpurepl/gpurepl/internal/session/display"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
)

// terminalCommands stand in for those that have no meaning in a notebook.
var terminalCommands = map[string]func(string) error{
	"edit": func(string) error { return errors.New(":edit needs a terminal; change the cell and run it again") },
	"quit": func(string) error { return errors.New(":quit needs a terminal; Jupyter shuts the kernel down") },
}

// A cell is an execute_request. A field that is a pointer is true if it is left out.
type cell struct {
	Code         string
	Silent       bool
	StoreHistory *bool             `json:"store_history"`
	AllowStdin   *bool             `json:"allow_stdin"`
	StopOnError  *bool             `json:"stop_on_error"`
	Expressions  map[string]string `json:"user_expressions"`
}

func isSet(flag *bool) bool { return flag == nil || *flag }

// inFlight is how long a failed cell waits for those that were sent with it, which must not run.
const inFlight = 50 * time.Millisecond

func (k *kernel) execute(r *request, c cell) object {
	if r.number <= k.toAbort {
		return object{"status": "aborted", "execution_count": len(k.console.Entries())}
	}
	name := "cell"
	if !c.Silent && isSet(c.StoreHistory) {
		name = k.console.Add(c.Code)
	}
	count := len(k.console.Entries())
	r.allowStdin = isSet(c.AllowStdin)
	k.console.ForgetInterrupts()
	k.running.Store(r)
	defer k.running.Store(nil)
	if !c.Silent {
		k.publish(r.Message, "execute_input", object{"code": c.Code, "execution_count": count})
	}
	k.out.begin(r.Message, count, c.Silent)
	err := k.console.RunCell(name, c.Code)
	k.awaited.Store(nil)
	k.out.finish()
	if err == nil {
		return object{"execution_count": count, "payload": []object{}, "user_expressions": k.evaluate(c.Expressions)}
	}
	reply := k.failure(err)
	if !c.Silent {
		k.publish(r.Message, "error", reply)
		if isSet(c.StopOnError) {
			time.Sleep(inFlight)
			k.toAbort = k.received.Load()
		}
	}
	maps.Copy(reply, object{"status": "error", "execution_count": count})
	return reply
}

func (k *kernel) evaluate(expressions map[string]string) object {
	results := object{}
	for name, text := range expressions {
		a, err := k.console.Call(protocol.Request{Op: protocol.Value, Text: text})
		result := object{"status": "ok", "data": object{display.Text: a.Text}, "metadata": object{}}
		if err != nil {
			result = k.failure(err)
			result["status"] = "error"
		}
		results[name] = result
	}
	return results
}

// failure returns the fields of an error. Front ends show only its traceback, so that has all of it.
func (k *kernel) failure(err error) object {
	const most = 64 << 10
	text := err.Error()
	if len(text) > most {
		text = text[:most] + " ..."
	}
	name := "error"
	if failure, ok := errors.AsType[*protocol.Failure](err); errors.Is(err, protocol.ErrInterrupted) {
		name = "interrupted"
	} else if ok && failure.Panicked {
		name = "panic"
	}
	first, rest, _ := strings.Cut(text, "\n")
	traceback := []string{"\x1b[31m" + first + "\x1b[0m"}
	if rest != "" {
		traceback = append(traceback, rest)
	}
	if line, at, ok := k.console.SourceOf(err); ok {
		traceback = append(traceback, "", pointAt(line, at.Place.Line, at.Place.Column))
	}
	return object{"ename": name, "evalue": text, "traceback": traceback}
}

// pointAt returns a line of source with its number, and below it a mark at a column that counts bytes from 1.
func pointAt(line string, number, column int) string {
	margin := fmt.Sprintf("%4d | ", number)
	blank := func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}
	indent := strings.Map(blank, margin+line[:min(max(column-1, 0), len(line))])
	return margin + line + "\n" + indent + "\x1b[31m^\x1b[0m"
}

// Ask implements supervisor.Notebook.
func (k *kernel) Ask(answer func(line string, ok bool)) {
	k.out.flush()
	k.awaited.Store(&answer)
	r := k.running.Load()
	if r == nil || !r.allowStdin || !k.send(k.stdin, r, "input_request", object{"prompt": "", "password": false}) {
		k.awaited.Store(nil)
		answer("", false)
	}
}

func (k *kernel) takeInput(r *request) {
	var reply struct{ Value string }
	if err := json.Unmarshal(r.Content, &reply); err != nil || r.Type != "input_reply" {
		k.drop(errors.New("it is no input_reply"))
	} else if answer := k.awaited.Swap(nil); answer != nil {
		(*answer)(reply.Value, reply.Value != "\x04") // which is how Jupyter's clients send Ctrl-D
	}
}
