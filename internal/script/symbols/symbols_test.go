package symbols

import (
	"bytes"
	"go/types"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/gpurepl/gpurepl/internal/script/load"
	"github.com/gpurepl/gpurepl/stdlib"
)

// TestTablesMatchTypeData checks that whatever a script can name has a symbol of the right kind, or source.
func TestTablesMatchTypeData(t *testing.T) {
	program, set := load.NewProgram(load.Config{}), &Set{}
	set.Override(stdlib.Purego, new(Process).puregoSymbols)
	for _, path := range stdlib.Standard() {
		pkg, err := program.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		symbols := set.Lookup(path)
		for _, name := range pkg.Pkg.Scope().Names() {
			obj, symbol := pkg.Pkg.Scope().Lookup(name), symbols[name]
			ok := true
			switch obj.(type) {
			case *types.Func:
				ok = symbol.Kind() == reflect.Func || pkg.Func(name).Blocks != nil
			case *types.Var:
				ok = symbol.CanAddr()
			}
			if obj.Exported() && !ok {
				t.Errorf("%s.%s has no symbol", path, name)
			}
		}
	}
	if set.Lookup("main") != nil {
		t.Error("a script's own package has symbols")
	}
}

// TestStreamKeepsOrder mixes direct writes and writes to the file, of bytes that look like the marker.
func TestStreamKeepsOrder(t *testing.T) {
	var got, want bytes.Buffer
	stream := NewStream(&got)
	defer stream.Close()
	file := stream.file()
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		data := bytes.Repeat(stream.marker[:1+random.IntN(len(stream.marker)-1)], random.IntN(5000))
		want.Write(data)
		write := stream.Write
		if random.IntN(2) == 0 {
			write = file.Write
		}
		if _, err := write(data); err != nil {
			t.Fatal(err)
		}
		if random.IntN(3) == 0 {
			if stream.Flush(); !bytes.Equal(got.Bytes(), want.Bytes()) {
				t.Fatalf("after Flush the writer has %d bytes, want %d", got.Len(), want.Len())
			}
		}
	}
}
