package interpreter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/gpurt/words"
	"github.com/gpurepl/gpurepl/internal/session/command"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
)

func deviceName(d *gpurt.Device) string { return fmt.Sprintf("%v (%s)", d, d.Name()) }

// cause leaves out the name of a function that the user did not call.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }

func listDevices(_ context.Context, in *interpreter, _ string) error {
	current := in.GPU.Current()
	var rows []string
	for _, kind := range []string{"cuda", "sim"} {
		for ordinal := 0; ; ordinal++ {
			d, err := in.GPU.FindDevice(fmt.Sprint(kind, ":", ordinal))
			if err != nil {
				if ordinal == 0 {
					defer in.print("no %s device: %s", kind, cause(err))
				}
				break
			}
			mark := " "
			if d == current {
				mark = "*"
			}
			rows = append(rows, fmt.Sprintf("%s %v\t%s", mark, d, d.Name()))
		}
	}
	in.print("%s", command.Columns(rows))
	return nil
}

func chooseDevice(_ context.Context, in *interpreter, name string) error {
	if name != "" {
		d, err := in.GPU.FindDevice(name)
		if err != nil {
			return cause(err)
		}
		in.GPU.Use(d)
		if d.Simulated() {
			name = "sim" // all that --device takes
		}
		in.events.Send(protocol.Event{Device: name})
	}
	in.print("%s", deviceName(in.GPU.Current()))
	return nil
}

func showMemory(_ context.Context, in *interpreter, _ string) error {
	runtime.GC()
	var host runtime.MemStats
	runtime.ReadMemStats(&host)
	d := in.GPU.Current()
	total, free, used, cached := d.Memory()
	in.print("%s", command.Columns([]string{
		fmt.Sprintf("%v\t%s in use, %s kept for reuse, %s free of %s",
			d, words.Bytes(used), words.Bytes(cached), words.Bytes(free), words.Bytes(total)),
		fmt.Sprintf("host\t%s in use", words.Bytes(int(host.HeapAlloc))),
	}))
	return nil
}

func timeEntry(ctx context.Context, in *interpreter, text string) (err error) {
	var whole time.Duration
	kernels := in.GPU.TimeLaunches(func() {
		start := time.Now()
		err = in.evaluate(ctx, in.entry, text)
		whole = time.Since(start)
	})
	if err != nil {
		return err
	}
	var rows []string
	for _, k := range kernels {
		launches := "1 launch"
		if k.Launches > 1 {
			launches = fmt.Sprintf("%d launches, %v each", k.Launches, rounded(k.Time/time.Duration(k.Launches)))
		}
		if in.GPU.Current().Simulated() {
			launches += simulatedTime
		}
		rows = append(rows, fmt.Sprintf("kernel %s\t%v\t%s", k.Kernel, rounded(k.Time), launches))
	}
	total := fmt.Sprintf("entry\t%v\twith compiling and copies", rounded(whole))
	in.print("%s", command.Columns(slices.Concat(rows, []string{total})))
	return nil
}

// rounded keeps three digits.
func rounded(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}

func profileEntry(ctx context.Context, in *interpreter, text string) (err error) {
	if !in.GPU.Current().Simulated() {
		return errors.New("profiles are counted by the simulator: " +
			"change to it with :device sim, and make the arrays there")
	}
	profile := in.GPU.Profile(func() { err = in.evaluate(ctx, in.entry, text) })
	switch counts := profile.String(); {
	case counts != "" && in.mode == protocol.Notebook:
		in.show(profile, counts, false)
	case counts != "":
		in.print("%s", counts)
	case err == nil:
		in.print("the entry launched no kernel")
	}
	return err
}
