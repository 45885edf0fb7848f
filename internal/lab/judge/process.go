package judge

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gpurepl/gpurepl/internal/system/child"
)

const role = "judge"

// Run does a job in a child process. Whatever the submission does is in the verdict: an error means
// that the lab is at fault, that no process could start, or that ctx was cancelled.
func Run(ctx context.Context, job Job) (*Verdict, error) {
	limited, cancel := context.WithTimeout(ctx, time.Duration(job.Limits.Seconds)*time.Second)
	defer cancel()
	lastWords := &head{limit: 4 << 10}
	var heard progress
	process, err := child.Start[Job](role, nil, lastWords, heard.note)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(limited, process.Kill)()
	process.Send(job)
	state := process.Wait()
	verdict := &heard.Verdict
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case verdict.Stopped != nil || state.Success():
	case limited.Err() != nil:
		verdict.Stopped = &Problem{TimeLimit, fmt.Sprintf("time limit: still running after %d s; "+
			"look for a loop in host code that never ends", job.Limits.Seconds)}
	case strings.Contains(lastWords.String(), "out of memory"),
		strings.Contains(lastWords.String(), "cannot allocate memory"):
		verdict.Stopped = outOfMemory(job.Limits)
	default:
		first, _, _ := strings.Cut(lastWords.String(), "\n")
		verdict.Stopped = &Problem{Crash, fmt.Sprintf("the process that ran the cases died (%v) %s", state, first)}
	}
	for i := heard.finished; i < len(verdict.Cases); i++ {
		verdict.Cases[i].Problem = verdict.Stopped
	}
	if verdict.Stopped != nil && verdict.Stopped.Kind == BrokenLab {
		return nil, verdict.Stopped
	}
	return verdict, nil
}

// A progress is a verdict in the making.
type progress struct {
	Verdict
	finished int // cases that ran to their ends
}

func (p *progress) note(e event) {
	switch {
	case e.Planned != nil:
		p.Cases, p.Files, p.Entries = e.Planned, e.Files, e.Entries
	case e.Outcome != nil && p.finished < len(p.Cases):
		p.Cases[p.finished] = *e.Outcome
		p.finished++
	case e.Stopped != nil:
		p.Stopped = e.Stopped
	default:
		p.Time, p.Device = e.Time, e.Device
	}
}

// A head keeps the start of what is written to it.
type head struct {
	kept    bytes.Buffer
	limit   int
	dropped int
}

func (h *head) Write(p []byte) (int, error) {
	n := min(len(p), h.limit-h.kept.Len())
	h.kept.Write(p[:n])
	h.dropped += len(p) - n
	return len(p), nil
}

func (h *head) String() string {
	if h.dropped == 0 {
		return h.kept.String()
	}
	return fmt.Sprintf("%s\n... and %d more bytes\n", strings.TrimSuffix(h.kept.String(), "\n"), h.dropped)
}
