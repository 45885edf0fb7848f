// A script's types, seen by compiled code.
package main

import (
	"bufio"
	"bytes"
	"container/heap"
	"context"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"io/fs"
	"iter"
	"os"
	"reflect"
	"runtime"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"text/template"
	"time"
)

type ints []int

func (h ints) Len() int           { return len(h) }
func (h ints) Less(i, j int) bool { return h[i] < h[j] }
func (h ints) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *ints) Push(x any)        { *h = append(*h, x.(int)) }
func (h *ints) Pop() (x any)      { x, *h = (*h)[len(*h)-1], (*h)[:len(*h)-1]; return x }

type gradient struct{ image.Rectangle }

func (gradient) ColorModel() color.Model { return color.GrayModel }
func (gradient) At(x, y int) color.Color { return color.Gray{uint8(x * y)} }

type base struct {
	ID int `json:"id" xml:"id,attr"`
}

type Item struct {
	base
	*sync.Mutex `json:"-" xml:"-"`
	Name        string
	Next        *Item `json:",omitempty"`
	Unit        unit
}

func (i Item) Shout(suffix string) string { return strings.ToUpper(i.Name) + suffix }

type unit uint8

func (u unit) MarshalText() ([]byte, error)  { return fmt.Appendf(nil, "u%d", uint8(u)), nil }
func (u *unit) UnmarshalText(b []byte) error { *u = unit(b[1] - '0'); return nil }
func (u unit) String() string                { return "unit" }
func (u *unit) Set(s string) error           { *u = unit(len(s)); return nil }

type upper struct{ io.Reader }

func (u upper) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	copy(p, bytes.ToUpper(p[:n]))
	return n, err
}

type timeout struct{ cause error }

func (t *timeout) Error() string { return "timeout" }
func (t *timeout) Timeout() bool { return true }
func (t *timeout) Unwrap() error { return t.cause }

type handler func(int) handler

func (h handler) Format(f fmt.State, verb rune) { fmt.Fprintf(f, "handler%c", verb) }

type nested map[string]nested

type Pair[K comparable, V any] struct {
	Key   K
	Value V
}

type oneWord struct{ p *int }

func (o oneWord) String() string { return fmt.Sprint(*o.p) }

type panics struct{}

func (panics) String() string { panic("inside") }

type key struct{}

func try(f func()) {
	defer func() {
		r := recover()
		_, isRuntime := r.(runtime.Error)
		fmt.Println(r, isRuntime)
	}()
	f()
}

func main() {
	h := &ints{5, 2, 8}
	heap.Init(h)
	heap.Push(h, 1)
	fmt.Println(heap.Pop(h), heap.Pop(h))
	sort.Sort(sort.Reverse(h))
	fmt.Println(*h)

	var buf bytes.Buffer
	fmt.Println(png.Encode(&buf, gradient{image.Rect(0, 0, 4, 4)}))
	decoded, _ := png.Decode(&buf)
	fmt.Println(decoded.Bounds(), decoded.At(3, 2))

	item := Item{base: base{7}, Name: "a", Next: &Item{Name: "b"}, Unit: 3}
	text, _ := json.Marshal(item)
	var back Item
	fmt.Println(string(text), json.Unmarshal(text, &back), back.ID, back.Next.Name, uint8(back.Unit))
	text, _ = xml.Marshal(item)
	fmt.Println(string(text))
	fmt.Println(template.Must(template.New("").Parse("{{.Shout \"!\"}} {{.Next.Name}} {{.Unit}}\n")).Execute(os.Stdout, item))

	var pairs []Pair[string, [2]float32]
	fmt.Println(gob.NewEncoder(&buf).Encode([]Pair[string, [2]float32]{{"k", [2]float32{1, 2}}}), gob.NewDecoder(&buf).Decode(&pairs), pairs)
	buf.Reset()
	var order binary.ByteOrder = binary.BigEndian
	fmt.Println(binary.Write(&buf, order, Pair[uint16, unit]{258, 3}), buf.Bytes(), binary.LittleEndian.Uint16(buf.Bytes()), order)

	line, _ := bufio.NewReader(upper{strings.NewReader("quiet\n")}).ReadString('\n')
	fmt.Print(line)

	err := fmt.Errorf("wrapped: %w", &timeout{fs.ErrNotExist})
	var temporary interface{ Timeout() bool }
	_, found := errors.AsType[*timeout](err)
	fmt.Println(errors.Is(err, fs.ErrNotExist), errors.As(err, &temporary), temporary.Timeout(), found)

	var u unit
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.Var(&u, "u", "")
	fmt.Println(flags.Parse([]string{"-u", "four"}), uint8(u))

	n := 9
	fmt.Printf("%v %d %v %v %v\n", handler(nil), []handler{nil}, nested{"a": {"b": nil}}, oneWord{&n}, panics{})
	fmt.Printf("%T %T %T\n", Pair[unit, map[string]*json.Number]{}, new(func(unit, ...any) (chan<- error, bool)), new(interface{ Len() int }))
	fmt.Printf("%T %v\n", struct {
		unit
		_ int
	}{}, struct{ unit }{})
	t := reflect.TypeOf(h)
	fmt.Println(t.NumMethod(), t.Elem().NumMethod(), t.Elem().Name(), t.Elem().PkgPath(), t.Method(0).Name, t.Method(0).Type)
	fmt.Println(t.Elem().Method(0).Func.Call([]reflect.Value{reflect.ValueOf(*h)})[0], reflect.ValueOf(item).MethodByName("Shout").Interface().(func(string) string)("?"))
	fmt.Println(reflect.DeepEqual(item.Next, back.Next), reflect.TypeOf(item).Field(0).Anonymous, reflect.New(t.Elem()).Type() == t)

	ctx, cancel := context.WithTimeout(context.WithValue(context.Background(), key{}, unit(1)), time.Millisecond)
	defer cancel()
	<-ctx.Done()
	fmt.Println(ctx.Value(key{}), ctx.Err())
	var seen sync.Map
	var last atomic.Pointer[Item]
	seen.Store(Pair[any, string]{unit(1), "x"}, true)
	last.Store(&item)
	_, found = seen.Load(Pair[any, string]{unit(1), "x"})
	fmt.Println(found, last.Load().Name)
	for word := range strings.FieldsSeq("a b") {
		fmt.Print(word)
	}

	try(func() { sync.OnceFunc(func() { panic(unit(1)) })() })
	try(func() {
		next, stop := iter.Pull(func(yield func(int) bool) { yield(1); panic("in the iterator") })
		defer stop()
		next()
		next()
	})
	try(func() { _ = map[any]int{}[ints{}] })
	try(func() { _ = any(nested{}) == any(nested{}) })
	try(func() { _ = any(u).(io.Reader) })
	try(func() { _ = err.(*timeout) })
	try(func() { _ = error(nil).(fmt.Stringer) })
	try(func() { var s fmt.Stringer; _ = s.String })
	try(func() { c := make(chan int); close(c); c <- 1 })
	try(func() { _ = [3]int(*h) })
}
