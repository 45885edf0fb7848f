package notebook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"runtime"
	"strings"

	"github.com/gpurepl/gpurepl/internal/notebook/wire"
	"github.com/gpurepl/gpurepl/internal/session/console"
)

// An object is the content of a message, whose fields the messaging specification lists.
type object = map[string]any

// A handler reads a request's content. It returns what answers it, or the error of a malformed one.
type handler func(content json.RawMessage) (func(*kernel, *request) (reply object), error)

func handle[Content any](answer func(*kernel, *request, Content) object) handler {
	return func(text json.RawMessage) (func(*kernel, *request) object, error) {
		var content Content
		err := json.Unmarshal(text, &content)
		return func(k *kernel, r *request) object { return answer(k, r, content) }, err
	}
}

var controlHandlers = map[string]handler{
	"kernel_info_request": handle((*kernel).describe),
	"shutdown_request":    handle((*kernel).shutDown),
	"interrupt_request":   handle((*kernel).interruptAll),
}

var shellHandlers = map[string]handler{
	"kernel_info_request": handle((*kernel).describe),
	"shutdown_request":    handle((*kernel).shutDown),
	"execute_request":     handle((*kernel).execute),
	"complete_request":    handle((*kernel).complete),
	"inspect_request":     handle((*kernel).inspect),
	"is_complete_request": handle((*kernel).isComplete),
	"history_request":     handle((*kernel).history),
	"comm_info_request":   handle(func(*kernel, *request, struct{}) object { return object{"comms": object{}} }),
	"comm_open":           handle((*kernel).refuseComm),
}

// answer sends the reply between the states busy and idle. Its status is "ok" unless it has another.
func (k *kernel) answer(r *request, handlers map[string]handler) {
	read := handlers[r.Type]
	if read == nil {
		k.drop(fmt.Errorf("its type %q is unknown on its channel", r.Type))
		return
	}
	answer, err := read(r.Content)
	if err != nil {
		k.drop(err)
		return
	}
	k.publish(r.Message, "status", object{"execution_state": "busy"})
	if reply := answer(k, r); reply != nil {
		if reply["status"] == nil {
			reply["status"] = "ok"
		}
		k.send(r.socket, r, strings.TrimSuffix(r.Type, "request")+"reply", reply)
	}
	k.publish(r.Message, "status", object{"execution_state": "idle"})
	if r.Type == "shutdown_request" {
		k.end()
	}
}

func (k *kernel) describe(*request, struct{}) object {
	return object{
		"protocol_version":       wire.Version,
		"implementation":         Name,
		"implementation_version": k.Version,
		"banner":                 "gpurepl: GPU programming in plain Go. Type Go, or :help",
		"help_links":             []object{},
		"debugger":               false,
		"language_info": object{
			"name": "go", "version": strings.TrimPrefix(runtime.Version(), "go"),
			"mimetype": "text/x-go", "file_extension": ".go", "pygments_lexer": "go", "codemirror_mode": "go",
		},
	}
}

// shutDown leaves a restart to Jupyter, which starts a new process.
func (k *kernel) shutDown(_ *request, content struct{ Restart bool }) object {
	return object{"restart": content.Restart}
}

// interruptAll also reaches the programs that a cell has started, as Ctrl-C does at a terminal.
func (k *kernel) interruptAll(*request, struct{}) object {
	if !interruptGroup() {
		k.interrupt()
	}
	return object{}
}

func (k *kernel) isComplete(_ *request, content struct{ Code string }) object {
	if !console.UnfinishedCell(content.Code) {
		return object{"status": "complete"}
	}
	last := content.Code[strings.LastIndexByte(content.Code, '\n')+1:]
	indent := last[:len(last)-len(strings.TrimLeft(last, " \t"))]
	if strings.HasSuffix(last, "{") || strings.HasSuffix(last, "(") {
		indent += "\t"
	}
	return object{"status": "incomplete", "indent": indent}
}

type historyRequest struct {
	Access         string `json:"hist_access_type"`
	Output, Unique bool
	Start, Stop, N int
	Pattern        string
}

// history knows the cells of this kernel only, as session 1, and none of their output.
func (k *kernel) history(_ *request, h historyRequest) object {
	list, seen, pattern := [][]any{}, map[string]bool{}, glob(h.Pattern)
	for i, code := range k.console.Entries() {
		switch line := i + 1; {
		case h.Access == "range" && (line < h.Start || h.Stop > 0 && line >= h.Stop):
		case h.Access == "search" && (!pattern.MatchString(code) || h.Unique && seen[code]):
		case h.Output:
			list = append(list, []any{1, line, []any{code, nil}})
		default:
			list = append(list, []any{1, line, code})
		}
		seen[code] = true
	}
	if h.Access != "range" && h.N > 0 {
		list = list[max(len(list)-h.N, 0):]
	}
	return object{"history": list}
}

// glob compiles a pattern with * and ?. One that is too large matches nothing.
func glob(pattern string) *regexp.Regexp {
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	compiled, err := regexp.Compile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(cmp.Or(pattern, "*"))) + "$")
	if err != nil {
		return regexp.MustCompile(`[^\s\S]`)
	}
	return compiled
}

type commOpen struct {
	ID string `json:"comm_id"`
}

// refuseComm is what the specification asks of a kernel that has no such target.
func (k *kernel) refuseComm(r *request, content commOpen) object {
	k.publish(r.Message, "comm_close", object{"comm_id": content.ID, "data": object{}})
	return nil
}
