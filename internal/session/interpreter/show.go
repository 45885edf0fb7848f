package interpreter

import (
	"go/types"
	"strings"

	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/session/display"
	"github.com/gpurepl/gpurepl/internal/session/protocol"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
	"github.com/gpurepl/gpurepl/stdlib/plot"
)

// showInNotebook sends the values of an expression. The first of several, which usually comes with an
// error, can have a display too.
func (in *interpreter) showInNotebook(values []any, of []types.Type, last bool) {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = session.Format(v, of[i], true)
	}
	var first any
	if len(values) == 1 || len(values) == 2 && values[1] == nil {
		first = values[0]
	}
	in.show(first, strings.Join(texts, " "), last)
}

// printInNotebook shows as a picture or a table what would otherwise be drawn with text.
func (in *interpreter) printInNotebook(value any) (shown bool) {
	switch value := value.(type) {
	case plot.Figure:
		in.show(value, value.String(), false)
	case *gpu.ProfileResult:
		if value == nil {
			return false
		}
		in.show(value, value.String(), false)
	default:
		return false
	}
	return true
}

func (in *interpreter) show(value any, text string, isResult bool) {
	bundle, err := display.Of(value)
	if err != nil {
		in.Warn("note: the value is shown as text, because " + err.Error())
	}
	in.send(bundle, text, isResult)
}

func (in *interpreter) send(bundle display.Bundle, text string, isResult bool) {
	const most = 1 << 20
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + " ..."
	}
	bundle[display.Text] = []byte(text)
	in.Flush()
	in.events.Send(protocol.Event{Display: &protocol.Display{Bundle: bundle, IsResult: isResult}})
}
