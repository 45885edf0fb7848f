package lab

import (
	"flag"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/gpurepl/gpurepl/internal/lab/judge"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

var seeds = flag.Uint64("seeds", 3, "with how many seeds a full run judges each attempt")

// An attempt is a submission to a built-in lab, and how the check must answer it. In testdata/course/LAB.txtar
// each is a section of lines:
//
//	pass, or fail KIND   the verdict
//	says TEXT            a part of the report
//	file PATH            the submission, under testdata/submissions; or else it is the solution with
//	- OLD, + NEW         these lines replaced, indentation aside; or with neither, the starter
type attempt struct {
	name, source, says string
	kind               judge.Kind // "" for a pass
}

func attempts(t testing.TB, l *Lab) (list []attempt) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "course", l.Name+".txtar"))
	must(t, err)
	for _, section := range archive.Files {
		a := attempt{name: section.Name, source: string(l.files[starterFile])}
		var edits []string
		for line := range strings.Lines(string(section.Data)) {
			switch word, rest, _ := strings.Cut(strings.TrimSpace(line), " "); word {
			case "fail":
				a.kind = judge.Kind(rest)
			case "says":
				a.says = rest
			case "file":
				a.source = readText(t, "testdata", "submissions", rest)
			case "-", "+":
				if inOld := len(edits)%2 == 1; inOld == (word == "-") {
					edits[len(edits)-1] += "\n" + rest
				} else {
					edits = append(edits, rest)
				}
			}
		}
		if edits != nil {
			a.source = edited(t, l, edits...)
		}
		list = append(list, a)
	}
	return append(list, attempt{name: "solution", source: string(l.files[solutionFile])})
}

// sampled picks one name in so many, and all in a full run.
func sampled(name string, oneIn uint32) bool {
	return full() || crc32.ChecksumIEEE([]byte(name))%oneIn == 0
}

func TestCourse(t *testing.T) {
	t.Parallel()
	for _, l := range Course() {
		right, wrong := 0, 0
		for _, a := range attempts(t, l) {
			if a.kind == "" {
				right++
			} else {
				wrong++
			}
			if name := l.Name + "/" + a.name; a.name == "solution" || sampled(name, 6) {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					a.check(t, l)
				})
			}
		}
		if len(l.hints()) < 2 || right < 2 || wrong < 4 || l.Format != strictFormat {
			t.Errorf("%s needs format 2, two hints, two right solutions, and three mistakes besides its starter", l.Name)
		}
	}
}

// check holds the report to the attempt with one seed. In a full run the verdict must stand with others too.
func (a attempt) check(t *testing.T, l *Lab) {
	v := try(t, l, a.source)
	if a.kind != "" {
		wantFailure(t, v, a.kind, a.says)
	}
	for seed := uint64(2); ; seed++ {
		if passed := v.Problem() == nil; passed != (a.kind == "") || len(v.Cases) < 2 {
			t.Fatalf("seed %d:\n%s", seed-1, describe(v))
		}
		if !full() || seed > *seeds {
			return
		}
		var err error
		v, err = judge.Run(t.Context(), l.job(submission(a.source), seed, checkFile, hiddenFile))
		must(t, err)
	}
}

var cudaBlock = regexp.MustCompile("(?s)```cuda\n(.*?)```")

// TestLessons has nvcc compile the CUDA C of all lessons.
func TestLessons(t *testing.T) {
	t.Parallel()
	source := "#include <cuda_fp16.h>\n#include <mma.h>\n#include <math.h>\n"
	for _, l := range Course() {
		m := cudaBlock.FindSubmatch(l.files[lessonFile])
		if m == nil || !strings.Contains(string(l.files[starterFile]), "\nfunc main() {") {
			t.Fatalf("%s needs CUDA C in its lesson, and a main in its starter", l.Name)
		}
		source += "namespace lab_" + l.Name + " {\n" + string(m[1]) + "}\n"
	}
	nvcc := filepath.Join(os.Getenv("CUDA_HOME"), "bin", "nvcc")
	if _, err := os.Stat(nvcc); err != nil || !full() {
		t.Skip("compiling the lessons needs nvcc under CUDA_HOME, and GPUREPL_FULL")
	}
	file := filepath.Join(t.TempDir(), "lessons.cu")
	must(t, createFile(file, []byte(source)))
	if out, err := exec.Command(nvcc, "-arch=sm_80", "-rdc=true", "-ptx", "-o", file+".ptx", file).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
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
				line := l.compareTimes(t.Context(), l.version(solutionFile), device)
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
			job := l.job(l.version(solutionFile), 1, checkFile, hiddenFile)
			job.Pictures = judge.FirstFailure
			for b.Loop() {
				_, err := judge.Run(b.Context(), job)
				must(b, err)
			}
		})
	}
}
