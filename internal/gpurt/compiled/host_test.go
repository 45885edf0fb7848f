package compiled

import (
	"testing"

	"github.com/gpurepl/gpurepl/internal/gpurt/value"
)

func TestUnboxAndBox(t *testing.T) {
	type list struct {
		next *list
		v    [2]int16
	}
	type wrapped struct{ p *int }
	var host Host
	for _, v := range []any{0, 2.5, true, list{&list{}, [2]int16{1, 2}}, &list{}, wrapped{new(int)}, wrapped{}, struct{}{}} {
		typ, addr := host.Unbox(v)
		if again, _ := host.Unbox(v); again != typ || !value.Alike(typ, typ) || host.Box(typ, addr) != v {
			t.Errorf("%#v became %v and came back as %#v", v, typ, host.Box(typ, addr))
		}
	}
}
