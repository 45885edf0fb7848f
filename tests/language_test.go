package tests

import (
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/ptxtest"
)

// TestLanguage runs the corners of the kernel language.
func TestLanguage(t *testing.T) { eachScript(t, "testdata/language/*.go", everyTarget, printsItsOut) }

// TestAssembles puts the PTX that programs emit before ptxas: a sample, or all with GPUREPL_FULL=1.
func TestAssembles(t *testing.T) {
	const oneIn = 6
	for _, dir := range []string{"language", "cases/kernels", "cases/speed"} {
		t.Run(dir, func(t *testing.T) {
			eachScript(t, "testdata/"+dir+"/*.go", []target{checked, unchecked}, func(t *testing.T, tg target, script string) {
				if os.Getenv("GPUREPL_FULL") != "1" && crc32.ChecksumIEEE([]byte(filepath.Base(script)+tg.name))%oneIn != 0 {
					t.Skip("not in the sample")
				}
				dump := t.TempDir()
				tg.flags = append([]string{"--dump-ptx", dump}, tg.flags...)
				got := tg.run(t, script, "small")
				files, _ := filepath.Glob(filepath.Join(dump, "*.ptx"))
				if len(files) == 0 {
					t.Fatal(got)
				}
				for _, file := range files {
					ptxtest.Assemble(t, read(t, file))
				}
			})
		})
	}
}
