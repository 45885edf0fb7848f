package debug_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/session"
	"github.com/gpurepl/gpurepl/internal/session/debug"
)

// run returns what a script and the debugger print. Without commands it runs with no debugger.
func run(t testing.TB, src string, commands ...string) (output, answers string) {
	t.Helper()
	return runWith(t, gpurt.Options{Device: "sim"}, src, commands)
}

// load returns a session, which the caller closes, and what runs the script in it.
func load(
	t testing.TB, options gpurt.Options, src string, out io.Writer,
) (*session.Session, func(context.Context) error) {
	t.Helper()
	s, err := session.New(session.Config{Stdout: out, Stderr: out, NoNative: true, GPU: options})
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := s.Program.File("main.go", src)
	if err != nil {
		t.Fatal(err, s.Close())
	}
	return s, func(ctx context.Context) error { return s.Run(ctx, pkg) }
}

func runWith(t testing.TB, options gpurt.Options, src string, commands []string) (output, answers string) {
	t.Helper()
	var out, said strings.Builder
	s, program := load(t, options, src, &out)
	defer s.Close() //nolint:errcheck // the run has reported
	var err error
	if len(commands) == 0 {
		err = program(t.Context())
	} else {
		next := func() (line string, ok bool) {
			if len(commands) == 0 {
				return "", false
			}
			line, commands = commands[0], commands[1:]
			return line, true
		}
		d := debug.New(s, debug.Config{Command: next, Output: &said, Source: func(string) string { return "" }})
		err = d.Run(t.Context(), program)
	}
	if err != nil {
		t.Fatalf("%v\n%s%s", err, &out, &said)
	}
	s.Flush()
	return out.String(), said.String()
}

// traced has a marker after each statement that a breakpoint may go on, with the variables in scope there.
const traced = `package main

import (
	"fmt"
	"gpu"
	"math"
)

type point struct {
	X, Y float32
	Tag  uint8
}

var weights = [3]float64{0.1, -2.5, 7}

func (p *point) move(by float32) {
	p.X = p.X*by + p.Y //: *p by
	p.Tag += 77        //: *p by
}

func gcd[T int | uint16](a, b T) T {
	if b == 0 { //: a b
		return a //: a b
	}
	return gcd(b, a%b) //: a b
}

func split(n int) (low int8, high uint32) {
	low = int8(n)              //: n low high
	high = uint32(n>>3) * 9973 //: n low high
	return                     //: n low high
}

func work(i int, in []int) float64 {
	seed, unused := in[i], i*i //: i in
	_ = unused
	var counts [4]int16
	p := point{X: float32(seed), Y: 0.3} //: i seed unused counts
	total, odd := 0.0, false             //: seed p counts
	add := func(v float64) {
		total += v * weights[i%3] //: v total i weights
	}
	for k := range 1 + seed%5 {
		counts[(seed+k)%4]++ //: k seed counts total odd p unused
		if seed := seed * k; seed%3 == 0 {
			p.move(1.7) //: seed k p counts
		} else {
			add(math.Sqrt(float64(seed))) //: seed k total
		}
		odd = !odd //: seed k odd total p in[i] len(in)
	}
	low, high := split(seed * 31) //: seed total odd counts p
	a, b := seed+int(low), i+int(high%9)+1 //: low high
	for a > 10 {
		a, b = b%7, a //: a b
	}
	switch z := complex(total, 1); {
	case odd:
		total = real(z * z) //: z total a b
	default:
		total -= float64(gcd(uint16(seed), 36)) //: z total a b low&3 high>>2
	}
	return total + float64(p.X) + float64(gcd(seed, b)) + float64(counts[1]) //: total p counts unused a+b
}

func main() {
	in, out := []int{INPUTS}, make([]float64, THREADS)
	BODY
}
`

const (
	threads = 40
	launch  = "gpu.For(len(out), func(i int) { out[i] = work(i, in) }); fmt.Println(out)"
)

func tracedProgram(random *rand.Rand) string {
	var inputs strings.Builder
	for range threads {
		fmt.Fprint(&inputs, random.IntN(1000), ",")
	}
	return strings.NewReplacer("INPUTS", inputs.String(), "THREADS", fmt.Sprint(threads)).Replace(traced)
}

var marker = regexp.MustCompile(`(?m)^(.*)//: (.*)$`)

// TestVariablesAgainstHost stops one thread at random lines, where host code prints the same expressions.
func TestVariablesAgainstHost(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		src, index := tracedProgram(random), random.IntN(threads)
		var commands []string
		lines := strings.Split(src, "\n")
		for i, line := range lines {
			if m := marker.FindStringSubmatch(line); m != nil && random.IntN(2) == 0 {
				commands = append(commands, fmt.Sprintf("break %d if thread == %d", i+1, index))
				lines[i] = ""
				for e := range strings.FieldsSeq(m[2]) {
					lines[i] += fmt.Sprintf("fmt.Println(%d, %q, %s); ", i+1, e, e)
				}
				lines[i] += line
			}
		}
		body := fmt.Sprintf("_, _ = gpu.For, out; work(%d, in)", index)
		trace, _ := run(t, strings.Replace(strings.Join(lines, "\n"), "BODY", body, 1))
		commands, want := follow(commands, trace)
		_, answers := runWith(t, gpurt.Options{Device: "sim", FMA: "off"}, strings.Replace(src, "BODY", launch, 1), commands)
		got := slices.DeleteFunc(strings.Split(strings.TrimSpace(answers), "\n"), func(line string) bool {
			return strings.Contains(line, "breakpoint")
		})
		if !slices.Equal(got, want) {
			t.Errorf("seed %d, index %d:\n%s--- the host has\n%s", seed, index, answers, trace)
		}
	}
}

// follow adds the commands that print what a trace has, and returns the values there.
func follow(commands []string, trace string) (all, values []string) {
	var first []string
	for line := range strings.Lines(trace) {
		f := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if first == nil || f[0] != first[0] || f[1] == first[1] {
			first, commands = f, append(commands, "continue")
		}
		commands, values = append(commands, "print "+f[1]), append(values, f[2])
	}
	return append(commands, "continue"), values
}

// TestResultsAreTheSame has products that fuse with sums across statements.
func TestResultsAreTheSame(t *testing.T) {
	src := strings.Replace(tracedProgram(rand.New(rand.NewPCG(0, 2))), "BODY", launch, 1)
	src = strings.Replace(src, "total += v * weights[i%3]", "w := v * weights[i%3]; total += w", 1)
	want, _ := run(t, src)
	got, _ := run(t, src, append(slices.Repeat([]string{"step", "locals"}, 20), "continue")...)
	if got != want {
		t.Errorf("under the debugger\n%swithout it\n%s", got, want)
	}
}

// BenchmarkLastThread compares a checked run with one that looks for the last of a million threads.
func BenchmarkLastThread(b *testing.B) {
	const src = `package main

import "gpu"

func saxpy(a float32, x, y []float32) {
	i := gpu.GlobalIdx().X
	if i < len(y) {
		y[i] += a * x[i]
	}
}

func main() {
	const n = 1 << 20
	gpu.Launch(saxpy, gpu.Cover(n), 2, gpu.Alloc[float32](n), gpu.Alloc[float32](n))
}`
	for name, commands := range map[string][]string{
		"checked":  nil,
		"variable": {"break 8 if i == 1<<20 - 1", "continue", "continue"},
		"memory":   {"break 8 if x[i] == 0 && i == len(x)-1", "continue", "continue"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, answers := run(b, src, commands...); commands != nil && !strings.Contains(answers, "block 4095") {
					b.Fatal(answers)
				}
			}
		})
	}
}

// FuzzCommands wants an answer to any command, and the program's own result after it.
func FuzzCommands(f *testing.F) {
	const src = `package main
import ("fmt"; "gpu")
type pair struct{ a [2]int8; p *float32; e error }
func main() {
	out := make([]int, 2)
	gpu.For(2, func(i int) {
		x := float32(i)
		v := pair{p: &x}
		out[i] = 7 + int(v.a[i]) + int(*v.p)
	})
	fmt.Println(out)
}`
	for _, seed := range []string{
		"print v.a[i] << 2", "lanes *v.p / 0", "break main.go:9 if i == 1", "thread 1,0,0", "print out[:3]", "p v.e.(error)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, command string) {
		if strings.HasPrefix(strings.TrimSpace(command), "q") {
			return
		}
		output, answers := run(t, src, append([]string{"break 9", "continue", command}, slices.Repeat([]string{"continue"}, 4)...)...)
		if output != "[7 8]\n" || strings.Contains(answers, "internal error") {
			t.Errorf("%q gave\n%s%s", command, answers, output)
		}
	})
}
