package kernelgen

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A trial is one launch of every kernel.
type trial struct{ threads, length, n, m int }

// trials go from launches that prove most checks to some in which nothing fits 32 bits.
var trials = []trial{
	{40, 400, 12, 5}, {64, 70, 1<<31 + 3, 0}, {33, 300, -1 << 40, 1 << 33}, {40, 9, 3, -2}, {1, 256, 1<<31 - 2, 7},
}

// item mirrors the prelude's, with its padding.
type item struct {
	Tag  uint8
	_    [3]byte
	Pos  [3]float32
	ID   int64
	Next int16
	_    [6]byte
}

// inputs are what the kernels read. A trial uses the start of each.
type inputs struct {
	a []int32
	b []float32
	c []item
	d []uint8
}

var data = func() (in inputs) {
	r := rand.New(rand.NewPCG(1, 2))
	for range trials[0].length {
		in.a = append(in.a, int32(r.Uint32())>>r.IntN(32))
		in.b = append(in.b, float32(r.NormFloat64()*100))
		in.c = append(in.c, item{Tag: uint8(r.Uint32()), Pos: [3]float32{
			r.Float32(), 50, -3,
		}, ID: r.Int64() >> r.IntN(64), Next: int16(r.Uint32())})
		in.d = append(in.d, uint8(r.Uint32()>>r.IntN(32)))
	}
	return in
}()

// An answer is how a trial ends.
type answer struct {
	Out    []uint64
	Own    []int32
	Faults int
	First  string // the thread, the line and the message
}

const hostMain = `package main

import ("encoding/json"; "fmt"; "os"; "runtime"; "strings")

func unroll(int) {}

func atomicAdd(p *int32, v int32) { *p += v }

func sharedQuad[T any]() *[4]T { return new([4]T) }

func sharedRow() *[8]int32 { return new([8]int32) }

type answer struct { Out []uint64; Own []int32; Faults int; First string }

func (r *answer) catch(t int) {
	if fault := recover(); fault != nil {
		if r.Faults++; r.Faults == 1 {
			for depth := 0; r.First == ""; depth++ {
				if _, file, line, _ := runtime.Caller(depth); strings.HasSuffix(file, "kernels.go") {
					r.First = fmt.Sprintf("thread %%d, line %%d: %%v", t, line, fault)
				}
			}
		}
	}
}

func main() {
	const outWords, ownWords = %d, %d
	a, b, c, d := %#v, %#v, []item{%s}, %#v
	var answers [][]answer
	for _, kernel := range []func(t int, %s){%s} {
		var list []answer
		for _, trial := range [][4]int{%s} {
			threads, k := trial[0], trial[1]
			r := answer{Out: make([]uint64, threads*outWords), Own: make([]int32, threads*ownWords)}
			for t := range threads {
				func() {
					defer r.catch(t)
					kernel(t, r.Out[t*outWords:][:outWords], r.Own[t*ownWords:][:ownWords:ownWords], a[:k:k], b[:k:k], c[:k:k], d[:k:k], trial[2], trial[3])
				}()
			}
			list = append(list, r)
		}
		answers = append(answers, list)
	}
	json.NewEncoder(os.Stdout).Encode(answers)
}
`

// reference returns what compiled Go gives, by kernel and trial.
func reference(t *testing.T, kernels string, names []string) (answers [][]answer) {
	var items, trialList strings.Builder
	for _, c := range data.c {
		fmt.Fprintf(&items, "{%d, %#v, %d, %d},", c.Tag, c.Pos, c.ID, c.Next)
	}
	for _, trial := range trials {
		fmt.Fprintf(&trialList, "{%d, %d, %d, %d},", trial.threads, trial.length, trial.n, trial.m)
	}
	files := map[string]string{
		"kernels.go": `package main; import ("math"; "math/bits")` + kernels,
		"main.go": fmt.Sprintf(hostMain, outWords, ownWords, data.a, data.b, &items, data.d,
			signature, strings.Join(names, ","), &trialList),
	}
	check(t, json.Unmarshal(goRun(t, files), &answers))
	return answers
}

// goRun returns the output of a program, from the go command or from an earlier run.
func goRun(t *testing.T, files map[string]string) []byte {
	dir := t.TempDir()
	kept := os.Getenv("GPUREPL_KERNELGEN_ANSWERS")
	if kept == "" {
		kept = dir
	}
	kept = filepath.Join(kept, fmt.Sprintf("%.8x.out", sha256.Sum256([]byte(files["kernels.go"]+files["main.go"]))))
	out, err := os.ReadFile(kept)
	if err != nil {
		if _, err := exec.LookPath("go"); err != nil {
			t.Skip("needs the go command, or its answers in GPUREPL_KERNELGEN_ANSWERS")
		}
		for name, text := range files {
			check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
		}
		// Without optimization the reference builds sooner and is less likely to be wrong itself.
		cmd := exec.Command("go", "run", "-gcflags=-N -l -dwarf=false")
		cmd.Args = slices.AppendSeq(cmd.Args, maps.Keys(files))
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		out, err = cmd.Output()
		check(t, err)
		check(t, os.WriteFile(kept, out, 0o666))
	}
	return out
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
