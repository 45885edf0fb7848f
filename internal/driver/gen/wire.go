package main

import (
	"fmt"
	"strings"

	"github.com/gpurepl/gpurepl/internal/driver/table"
)

// codecs names the types that are not sent as integers, by the suffix of their put and get methods.
var codecs = map[string]string{
	"bool": "Bool", "float32": "Float", "string": "String", "data": "Bytes", "host": "Host",
	"dims": "Dims", "options": "Options", "log": "Log", "IpcMemHandle": "Handle",
	"nodes": "Nodes", "ints": "List", "TensorMap": "TensorMap",
}

func put(message string, p table.Param) string {
	if codec := codecs[p.Type]; codec != "" {
		return fmt.Sprintf("%s.put%s(%s)", message, codec, p.Name)
	}
	return fmt.Sprintf("%s.putWord(uint64(%s))", message, p.Name)
}

func get(message string, p table.Param) string {
	if codec := codecs[p.Type]; codec != "" {
		return fmt.Sprintf("%s.get%s()", message, codec)
	}
	return fmt.Sprintf("%s(%s.getWord())", p.Go("driver."), message)
}

// writeWire writes both ends of the worker's protocol.
func writeWire(f *file) {
	f.line("package worker\n\nimport (\n\"slices\"\n\n%q\n%q\n)\n", driverPath, driverPath+"/hostmem")
	sent := methods(table.OwnWire)
	f.line("const (\nop%s op = firstCall + iota", sent[0].Name)
	for _, fn := range sent[1:] {
		f.line("op%s", fn.Name)
	}
	f.line("opCount\n)\n\nvar ops = [opCount]opInfo{")
	for _, fn := range sent {
		_, out := split(fn)
		f.line("op%s: {name: %q, blocks: %t, revokes: %t, settles: %t},", fn.Name, "cu"+fn.Name,
			fn.Has(table.Blocks), fn.Has(table.Revokes), fn.Has(table.Blocks) && !fn.Has(table.Revokes) && out == nil)
	}
	f.line("}\n")
	for _, fn := range sent {
		writeStub(f, fn)
	}
	f.line("// dispatch makes the call that a request holds, and puts its results into the reply.")
	f.line("func dispatch(d driver.Driver, o op, request, reply *message) error {\nswitch o {")
	for _, fn := range sent {
		in, out := splitMethod(fn)
		call := fmt.Sprintf("d.%s(%s)", fn.Name, join(in, func(p table.Param) string { return get("request", p) }))
		f.line("case op%s:", fn.Name)
		if out == nil {
			f.line("return %s", call)
			continue
		}
		f.line("%s := %s", join(out, name, "err"), call)
		for _, p := range out {
			f.line("%s", put("reply", p))
		}
		f.line("return err")
	}
	f.line("}\npanic(\"worker: unknown request\")\n}")
}

func writeStub(f *file, fn table.Function) {
	in, out := splitMethod(fn)
	f.line("func (s stub) %s%s {", fn.Name, signature(in, out, "driver."))
	f.line("m := s.request(op%s)\ndefer m.recycle()", fn.Name)
	for _, p := range in {
		f.line("%s", put("m", p))
	}
	if fn.Has(table.Queues) {
		f.line("return s.queue(m, &shape{%s})\n}\n", shape(fn, in))
		return
	}
	f.line("err = s.call(m)")
	for _, p := range out {
		if p.Type == "data" {
			f.line("%s = slices.Clone(%s)", p.Name, get("m", p))
		} else {
			f.line("%s = %s", p.Name, get("m", p))
		}
	}
	f.line("return\n}\n")
}

// shape lists all that decides whether the driver accepts a call that queues work.
func shape(fn table.Function, in []table.Param) string {
	words := []string{"uint64(op" + fn.Name + ")"}
	for _, p := range in {
		format := "uint64(%s)"
		switch {
		case p.Name == "value":
			continue
		case p.Name == "grid":
			format = "gridShape(%s)"
		case p.Type == "dims":
			format = "uint64(%[1]s[0]), uint64(%[1]s[1]), uint64(%[1]s[2])"
		case p.Type == "data":
			format = "uint64(len(%s))"
		case p.Type == "host":
			format = "uint64(hostmem.Addr(%[1]s)), uint64(len(%[1]s))"
		}
		words = append(words, fmt.Sprintf(format, p.Name))
	}
	return strings.Join(words, ", ")
}
