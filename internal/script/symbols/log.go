package symbols

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// loggers holds a session's default loggers, which feed each other as the standard ones do.
type loggers struct {
	process    *Process
	plain      *log.Logger
	structured atomic.Pointer[slog.Logger]
	placed     sync.Mutex    // stands in for a logger's own lock in output
	level      slog.LevelVar // at which one feeds the other
}

func newLoggers(p *Process) *loggers {
	l := &loggers{process: p, plain: log.New(p.Stderr, "", log.LstdFlags)}
	line := &logLine{}
	l.structured.Store(slog.New(plainHandler{slog.NewTextHandler(&line.attrs, &slog.HandlerOptions{
		Level: &l.level,
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			// With no time or source, a record starts with its level and its message.
			if line.skip > 0 {
				line.skip--
				return slog.Attr{}
			}
			return a
		},
	}), line, l}))
	return l
}

func (l *loggers) logSymbols() map[string]any {
	symbols := forwardTo("log", func() *log.Logger { return l.plain })
	symbols["Default"] = func() *log.Logger { return l.plain }
	symbols["Logger.Output"] = l.output
	symbols["Output"] = func(depth int, text string) error { return l.output(l.plain, depth, text) }
	for name, then := range map[string]func(text string){
		"Print": func(string) {},
		"Panic": func(text string) { panic(text) },
		"Fatal": func(string) { l.process.Exit(1) },
	} {
		emit := func(to *log.Logger, text string) {
			_ = l.output(to, 1, text) // like log.Print
			then(text)
		}
		symbols["Logger."+name] = func(to *log.Logger, v ...any) { emit(to, fmt.Sprint(v...)) }
		symbols["Logger."+name+"ln"] = func(to *log.Logger, v ...any) { emit(to, fmt.Sprintln(v...)) }
		symbols["Logger."+name+"f"] = func(to *log.Logger, format string, v ...any) { emit(to, fmt.Sprintf(format, v...)) }
		symbols[name] = func(v ...any) { emit(l.plain, fmt.Sprint(v...)) }
		symbols[name+"ln"] = func(v ...any) { emit(l.plain, fmt.Sprintln(v...)) }
		symbols[name+"f"] = func(format string, v ...any) { emit(l.plain, fmt.Sprintf(format, v...)) }
	}
	return symbols
}

// output is Logger.Output, with depth counted in the script's calls.
func (l *loggers) output(to *log.Logger, depth int, text string) error {
	const fileFlags = log.Lshortfile | log.Llongfile
	flags, prefix := to.Flags(), to.Prefix()
	if flags&fileFlags == 0 {
		return to.Output(0, text)
	}
	_, file, line, ok := l.process.Caller(depth - 1)
	if !ok {
		file = "???"
	} else if flags&log.Lshortfile != 0 {
		file = filepath.Base(file)
	}
	if flags&log.Lmsgprefix != 0 {
		text, prefix = prefix+text, ""
	}
	l.placed.Lock()
	defer l.placed.Unlock()
	return log.New(to.Writer(), prefix, flags&^fileFlags).Output(0, fmt.Sprintf("%s:%d: %s", file, line, text))
}

func (l *loggers) slogSymbols() map[string]any {
	symbols := forwardTo("log/slog", l.structured.Load)
	symbols["Default"] = l.structured.Load
	symbols["SetDefault"] = func(logger *slog.Logger) {
		l.structured.Store(logger)
		if _, circular := logger.Handler().(plainHandler); !circular {
			l.plain.SetOutput(slog.NewLogLogger(logger.Handler(), l.level.Level()).Writer())
			l.plain.SetFlags(0)
		}
	}
	symbols["SetLogLoggerLevel"] = func(level slog.Level) slog.Level {
		defer l.level.Set(level)
		return l.level.Level()
	}
	return symbols
}

// A plainHandler prints like slog's default handler: level, message and attributes, through a log.Logger.
type plainHandler struct {
	slog.Handler // formats the attributes into line
	line         *logLine
	to           *loggers
}

type logLine struct {
	sync.Mutex
	attrs strings.Builder
	skip  int
}

func (h plainHandler) Handle(ctx context.Context, r slog.Record) error {
	h.line.Lock()
	defer h.line.Unlock()
	h.line.attrs.Reset()
	h.line.skip = 2
	r.Time = time.Time{}
	if err := h.Handler.Handle(ctx, r); err != nil {
		return err
	}
	return h.to.output(h.to.plain, 1, strings.TrimSuffix(r.Level.String()+" "+r.Message+" "+h.line.attrs.String(), " \n"))
}

func (h plainHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.line.Lock()
	defer h.line.Unlock()
	h.Handler = h.Handler.WithAttrs(attrs)
	return h
}

func (h plainHandler) WithGroup(name string) slog.Handler {
	h.Handler = h.Handler.WithGroup(name)
	return h
}
