package lab

import (
	"regexp"
	"testing"

	"github.com/gpurepl/gpurepl/internal/lab/judge"
	"github.com/gpurepl/gpurepl/internal/sim/report"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

const (
	wrong         = judge.WrongAnswer
	budget        = judge.OverBudget
	fault         = judge.Fault
	race          = judge.Kind(report.DataRace)
	uninitialized = judge.Kind(report.UninitializedRead)
	divergence    = judge.Kind(report.BarrierDivergence)
	outOfBounds   = judge.Kind(report.OutOfBounds)
	misaligned    = judge.Kind(report.Misaligned)
)

// A mistake is a change to a lab's solution, and how the check must answer it. One with no edits is the starter.
type mistake struct {
	name  string
	kind  judge.Kind
	says  string
	edits []string
}

func mistaken(name string, kind judge.Kind, says string, edits ...string) mistake {
	return mistake{name, kind, says, edits}
}

func starter(kind judge.Kind, says string) mistake { return mistake{"starter", kind, says, nil} }

var mistakes = map[string][]mistake{
	"map": {
		starter(wrong, "out[0] was never written"),
		mistaken("serial", budget, "The launch is the loop", "out[i] = a[i] + 10", "if i == 0 { for j := range a { out[j] = a[j] + 10 } }"),
		mistaken("block index", wrong, "out[1] was never written", "ThreadIdx", "BlockIdx"),
		mistaken("input changed", wrong, "a[0] is an input", "out[i] = a[i] + 10", "a[i] += 10; out[i] = a[i]"),
	},
	"guards": {
		starter(wrong, "inputs: a[0] = "),
		mistaken("off by one", fault, "index out of range [13] with length 13", "i < len", "i <= len"),
		mistaken("index in the block", wrong, "out[8] was never written", "GlobalIdx", "ThreadIdx"),
	},
	"stride": {
		starter(wrong, "out[4] was never written"),
		mistaken("step of one block", budget, "step by the size of the whole grid", "GlobalDim", "BlockDim"),
		mistaken("cake", budget, "like cards", "for i := gpu.GlobalIdx().X; i < len(out); i += gpu.GlobalDim().X {",
			"each := (len(out) + gpu.GlobalDim().X - 1) / gpu.GlobalDim().X; first := each * gpu.GlobalIdx().X\nfor i := first; i < min(first+each, len(out)); i++ {"),
	},
	"grid2d": {
		starter(wrong, "(row 0, column 0) was never written"),
		mistaken("column-major", wrong, "written last by thread (0,1) of block 0", "row*len(across)+col", "col*len(down)+row"),
		mistaken("one guard", fault, "index out of range", "row < len(down) && col < len(across)", "row*len(across)+col < len(out)"),
	},
	"shared": {
		starter(budget, "your partner's from shared memory"),
		mistaken("no barrier", race, "RACE", "gpu.SyncThreads()", ""),
		mistaken("short block forgotten", uninitialized, "board[63]", "board[count-1-t]", "board[blockSize-1-t]"),
	},
	"stencil": {
		starter(budget, "halo"),
		mistaken("no left halo", uninitialized, "tile[0]", "tile[0] = at(a, i-1)", ""),
		mistaken("halo of zeros", wrong, "out[63] is", "tile[t+2] = at(a, i+1)", "tile[t+2] = 0"),
	},
	"convolution": {
		starter(budget, "into shared memory once"),
		mistaken("one box each", uninitialized, "patch[", "k < side*side", "k < tile*tile"),
		mistaken("weights left in global memory", budget, "global reads", "w[y*span+x]", "weights[y*span+x]"),
	},
	"reduce": {
		starter(budget, "global reads by one thread: 8 (at most 1)"),
		mistaken("no barrier in the rounds", race, "board[", "\t\t}\n\t\tgpu.SyncThreads()", "}"),
		mistaken("a barrier in each branch", divergence, "kernel.go:", "\t\t}\n\t\tgpu.SyncThreads()", "gpu.SyncThreads()\n} else {\ngpu.SyncThreads()\n}"),
		mistaken("serial over the board", budget, "Add in rounds", "half > 0", "false", "sums[gpu.BlockIdx().X] = board[0]", "v = 0; for _, x := range board { v += x }; sums[gpu.BlockIdx().X] = v"),
	},
	"shuffle": {
		starter(budget, "stride along the row"),
		mistaken("a round short", wrong, "sums[0] is", "delta := gpu.WarpSize / 2", "delta := gpu.WarpSize / 4"),
		mistaken("every lane stores", race, "sums[0]", "if lane == 0", "if true"),
	},
	"scan": {
		starter(wrong, "inputs: a[0] = "),
		mistaken("one barrier a round", race, "board[", "gpu.SyncThreads() // all have read", "//"),
		mistaken("reach grows by one", wrong, "out[3] is", "reach *= 2", "reach++", "reach < blockSize", "reach < 9"),
	},
	"histogram": {
		starter(race, "bins["),
		mistaken("bins not cleared", uninitialized, "hall[", "hall[t] = 0", ""),
		mistaken("global atomics", budget, "Count in shared memory", "&hall[votes[i]]", "&bins[votes[i]]"),
		mistaken("plain addition at the end", race, "block 1", "gpu.AtomicAdd(&bins[t], hall[t])", "bins[t] += hall[t]"),
	},
	"coalesce": {
		starter(budget, "transactions"),
		mistaken("tile not turned", budget, "Turn the tile", "left+t.Y < cols && top+t.X < rows", "left+t.X < cols && top+t.Y < rows",
			"out[(left+t.Y)*rows+top+t.X] = board[t.X][t.Y]", "out[(left+t.X)*rows+top+t.Y] = board[t.Y][t.X]"),
		mistaken("the same guard twice", race, "out[6]", "left+t.Y < cols && top+t.X < rows", "left+t.X < cols && top+t.Y < rows"),
	},
	"banks": {
		starter(budget, "bank conflicts"),
		mistaken("a spare row", budget, "32 different banks", "[tile][tile + 1]", "[tile + 1][tile]"),
		mistaken("an even width", budget, "32 different banks", "tile + 1", "tile + 2"),
	},
	"matmul": {
		starter(budget, "shared tiles"),
		mistaken("no second barrier", race, "s[", "gpu.SyncThreads() // all have finished", "//"),
		mistaken("leaves early", uninitialized, "s[", "var sum float32", "var sum float32; if row >= rows || col >= cols { return }"),
	},
	"race": {
		starter(race, "seats[1]"),
		mistaken("first race left", race, "seats[", "gpu.SyncThreads() // all are seated", ""),
		mistaken("second race left", race, "seats[", "gpu.SyncThreads() // all have listened", ""),
		mistaken("third race left", race, "shocked[0]", "gpu.AtomicAdd(&shocked[0], 1)", "shocked[0]++"),
	},
	"streams": {
		starter(budget, "could overlap: 0 (at least 3)"),
		mistaken("no event", race, "square, on stream 2, writes", "top.Wait(bottom.Record())", ""),
		mistaken("the host waits", budget, "no Sync", "top.Wait(bottom.Record())", "gpu.Sync()"),
		mistaken("on the host", wrong, "no kernel of yours wrote it", "gpu.Launch(add, all.On(bottom), twice, y, y)",
			"for i, v := range y.ToHost() { twice.Set(i, v+v) }"),
	},
	"ptx": {
		starter(wrong, "no thread wrote it"),
		mistaken("no guard", outOfBounds, "x[5]", "@%done ret;", ""),
		mistaken("addresses in elements", misaligned, "saxpy", "%x, %i, 4", "%x, %i, 1"),
	},
	"link": {
		starter(wrong, "out[0] is 0"),
		mistaken("the PTX is not added", fault, "distance", `link.AddPTX("distance.ptx", source)`, "error(nil)"),
		mistaken("no count", wrong, "inputs: a[0] = ", "popc.b32 %d, %d;", ""),
	},
}

func TestCourse(t *testing.T) {
	t.Parallel()
	if len(Course()) != len(mistakes) {
		t.Errorf("%d labs, but mistakes for %d", len(Course()), len(mistakes))
	}
	for _, l := range Course() {
		if len(l.hints()) < 2 || len(mistakes[l.Name]) < 3 {
			t.Errorf("%s needs two hints, and two mistakes besides its starter", l.Name)
		}
		t.Run(l.Name+"/solution", func(t *testing.T) {
			t.Parallel()
			for seed := uint64(2); seed == 2 || full() && seed < 20; seed++ {
				v, err := judge.Run(t.Context(), l.job(l.file(solutionFile), seed, checkFile, hiddenFile))
				must(t, err)
				if v.Problem() != nil || len(v.Cases) < 3 {
					t.Fatalf("seed %d:\n%s", seed, describe(v))
				}
			}
		})
		for _, m := range mistakes[l.Name] {
			t.Run(l.Name+"/"+m.name, func(t *testing.T) {
				t.Parallel()
				source := string(l.files[starterFile])
				if m.edits != nil {
					source = edited(t, l, m.edits...)
				}
				wantFailure(t, try(t, l, source), m.kind, m.says)
			})
		}
	}
}

// TestOtherSolutions makes sure that the budgets admit more than the reference.
func TestOtherSolutions(t *testing.T) {
	t.Parallel()
	for name, edits := range map[string][]string{
		"map":     {`import "gpu"`, `import ("fmt"; "gpu")`, "i := gpu", "fmt.Println(len(a)); i := gpu", "out[i] =", "fmt.Println(i); out[i] ="},
		"shuffle": {"ShuffleDown", "ShuffleXor"},
		"banks":   {"tile + 1", "tile", "board[t.Y][t.X]", "board[t.Y][t.X^t.Y]", "board[t.X][t.Y]", "board[t.X][t.X^t.Y]"},
	} {
		l := builtIn(name)
		if v := try(t, l, edited(t, l, edits...)); v.Problem() != nil {
			t.Errorf("%s:\n%s", name, describe(v))
		}
	}
}

// TestTimes compares each solution with itself on a GPU. The simulator, whose times mean
// nothing, goes the same way through one small benchmark.
func TestTimes(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, device string) {
		labs := Course()[1:] // the first lab has one block, and so no benchmark
		if device == "sim" {
			labs = labs[:1]
			labs[0].files[checkFile] = regexp.MustCompile(`1<<\d+`).ReplaceAll(labs[0].files[checkFile], []byte("100"))
		}
		for _, l := range labs {
			t.Run(l.Name, func(t *testing.T) {
				t.Parallel()
				line := l.compareTimes(t.Context(), l.file(solutionFile), device)
				if t.Log(line); !regexp.MustCompile(`^on .+: yours takes [\d.]+\S+ and the reference [\d.]+\S+: [\d.]+ times as long$`).MatchString(line) {
					t.Error("the line has no comparison")
				}
			})
		}
	})
}

// BenchmarkCheck times the check of each solution, with its process's start.
func BenchmarkCheck(b *testing.B) {
	for _, l := range Course() {
		b.Run(l.Name, func(b *testing.B) {
			job := l.job(l.file(solutionFile), 1, checkFile, hiddenFile)
			job.Pictures = judge.FirstFailure
			for b.Loop() {
				_, err := judge.Run(b.Context(), job)
				must(b, err)
			}
		})
	}
}
