package notebook

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/gpurepl/gpurepl/internal/notebook/wire"
	"github.com/gpurepl/gpurepl/internal/session/display"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
)

// A browser keeps all that a cell has shown, so that is limited. Past the limits the cell has one
// more output, which is replaced as it runs: a count of what is left out, and the last lines.
const (
	maxText     = 1 << 20 // bytes of the streams
	maxLines    = 20_000
	maxPictures = 64 << 20 // bytes of the displays
	maxPieces   = 1000     // displays, and changes from one stream to the other
	tailBytes   = 4 << 10
	tailLines   = 20

	flushDelay = 50 * time.Millisecond // joins small writes
	tailDelay  = 500 * time.Millisecond
)

// An output publishes what the interpreter writes and shows, for the cell that ran last.
// It is safe for concurrent use.
type output struct {
	publish func(parent *wire.Message, kind string, content any)

	mu    sync.Mutex
	timer *time.Timer // nil unless a flush is due
	held  []byte      // a warning that came between cells
	cellOutput
}

type cellOutput struct {
	parent                *wire.Message
	count                 int
	silent, ended         bool
	name                  string // of the stream that pending is for
	pending               []byte
	text, lines, pictures int
	pieces                int
	overflow              *overflow
}

type overflow struct {
	id              string
	bytes, displays int64
	tail            []byte
	shown, changed  bool
}

func newOutput(publish func(*wire.Message, string, any)) *output { return &output{publish: publish} }

func (o *output) begin(parent *wire.Message, count int, silent bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.send(true)
	o.cellOutput = cellOutput{parent: parent, count: count, silent: silent}
	if !silent {
		o.add("stderr", o.held)
		o.held = nil
	}
}

// finish sends all that is pending. Goroutines may still add to it.
func (o *output) finish() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.send(true)
	o.ended = true
}

func (o *output) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.send(false)
}

// warn keeps a text that comes between cells for the next, since a page ignores output for a cell that has ended.
func (o *output) warn(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.parent == nil || o.ended || o.silent {
		o.held = append(o.held, text...)
	} else {
		o.add("stderr", []byte(text))
	}
}

type stream struct {
	*output
	name string
}

func (o *output) stream(name string) io.Writer { return stream{o, name} }

func (s stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(s.name, p)
	return len(p), nil
}

func (o *output) add(name string, p []byte) {
	if len(p) == 0 || o.silent {
		return
	}
	if name != o.name && o.overflow == nil {
		o.send(true)
		o.name = name
		o.pieces++
	}
	fits := o.admit(p)
	o.pending = append(o.pending, p[:fits]...)
	if rest := p[fits:]; len(rest) > 0 {
		v := o.overflowed()
		v.bytes += int64(len(rest))
		if v.tail = append(v.tail, rest[max(len(rest)-tailBytes, 0):]...); len(v.tail) > 4*tailBytes {
			v.tail = append(v.tail[:0], v.tail[len(v.tail)-tailBytes:]...)
		}
	}
	o.flushSoon()
}

// admit returns how much of p is within the limits, and counts that.
func (o *output) admit(p []byte) (fits int) {
	if o.pieces > maxPieces || o.overflow != nil {
		return 0
	}
	for line := range bytes.Lines(p[:min(len(p), maxText-o.text)]) {
		if o.lines == maxLines {
			break
		}
		if fits += len(line); line[len(line)-1] == '\n' {
			o.lines++
		}
	}
	o.text += fits
	return fits
}

func (o *output) overflowed() *overflow {
	if o.overflow == nil {
		o.overflow = &overflow{id: rand.Text()}
	}
	o.overflow.changed = true
	return o.overflow
}

func (o *output) flushSoon() {
	if o.timer != nil {
		return
	}
	delay := flushDelay
	if o.overflow != nil {
		delay = tailDelay
	}
	o.timer = time.AfterFunc(delay, o.flush)
}

// send publishes what is pending. Unless all is set, it keeps a character that is not whole yet.
func (o *output) send(all bool) {
	if o.timer != nil {
		o.timer.Stop()
		o.timer = nil
	}
	n := len(o.pending)
	for i := n - 1; !all && i >= max(n-utf8.UTFMax+1, 0); i-- {
		if utf8.RuneStart(o.pending[i]) && !utf8.FullRune(o.pending[i:]) {
			n = i
			break
		}
	}
	if n > 0 {
		o.publish(o.parent, "stream", object{"name": o.name, "text": string(o.pending[:n])})
		o.pending = bytes.Clone(o.pending[n:])
	}
	if v := o.overflow; v != nil && v.changed {
		kind := "display_data"
		if v.shown {
			kind = "update_display_data"
		}
		v.shown, v.changed = true, false
		o.publish(o.parent, kind, object{
			"data": object{display.Text: v.String()}, "metadata": object{}, "transient": object{"display_id": v.id},
		})
	}
}

func (v *overflow) String() string {
	text := fmt.Sprintf("[too much output for one cell: %d more bytes", v.bytes)
	if v.displays > 0 {
		text += fmt.Sprintf(" and %d more displays", v.displays)
	}
	if v.bytes == 0 {
		return text + "]"
	}
	lines := slices.Collect(bytes.Lines(v.tail[max(len(v.tail)-tailBytes, 0):]))
	return text + ", which end with]\n" + string(bytes.Join(lines[max(len(lines)-tailLines, 0):], nil))
}

// display always shows a cell's result.
func (o *output) display(d *protocol.Display) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.silent {
		return
	}
	data := object{}
	for kind, form := range d.Bundle {
		o.pictures += len(form)
		if data[kind] = string(form); kind == display.PNG || kind == display.JPEG {
			data[kind] = form // which JSON has in base64
		}
	}
	if o.pieces++; !d.IsResult && (o.pieces > maxPieces || o.pictures > maxPictures) {
		o.overflowed().displays++
		o.flushSoon()
		return
	}
	o.send(true)
	if d.IsResult {
		o.publish(o.parent, "execute_result", object{"data": data, "metadata": object{}, "execution_count": o.count})
	} else {
		o.publish(o.parent, "display_data", object{"data": data, "metadata": object{}, "transient": object{}})
	}
}
