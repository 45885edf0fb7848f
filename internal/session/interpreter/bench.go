package interpreter

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gpurepl/gpurepl/internal/gpurt/words"
	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/session/command"
)

const simulatedTime = ", simulated: no guide to a GPU's time"

func benchEntry(ctx context.Context, in *interpreter, text string) error {
	var timings session.Timings
	err := in.supervised(in.entry, text, func(e session.Entry) (result session.Result, err error) {
		timings, result, err = in.Bench(ctx, e)
		return result, err
	})
	if err != nil {
		return err
	}
	var rows []string
	if len(timings.Device) > 0 {
		remark := words.Count(timings.Launches, "launch", "launches") + " a run"
		if in.GPU.Current().Simulated() {
			remark += simulatedTime
		}
		rows = append(rows, "device\t"+summary(timings.Device)+"\t"+remark)
	}
	in.print("%s", command.Columns(append(rows, "host\t"+summary(timings.Host)+"\twith copies and waiting")))
	return nil
}

// summary gives the median, and as the spread the quartiles, which an odd slow run does not move.
func summary(times []time.Duration) string {
	slices.Sort(times)
	quartile := func(q int) time.Duration { return rounded(times[(q*(len(times)-1)+2)/4]) }
	return fmt.Sprintf("median %v\tmiddle half %v to %v\t%d runs", quartile(2), quartile(1), quartile(3), len(times))
}
