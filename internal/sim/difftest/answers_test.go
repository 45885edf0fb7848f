package difftest

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// answersFile has a line for each probe: its name, a tab, and its answer in hexadecimal.
const answersFile = "testdata/h100.txt.gz"

// answer is what is kept of a probe's results: all of them if they are approximate, and else a checksum.
func answer(p *probe, results columns) string {
	if approximate(p) {
		return hex.EncodeToString(results.bytes())
	}
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(results.bytes()))
}

func readCompressed(t testing.TB, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readAnswers(t *testing.T, file string) map[string]string {
	t.Helper()
	answers := map[string]string{}
	for line := range strings.Lines(string(readCompressed(t, file))) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "\t")
		answers[name] = value
	}
	return answers
}

func writeAnswers(file string, answers map[string]string) error {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(answers)) {
		if _, err := fmt.Fprintf(w, "%s\t%s\n", name, answers[name]); err != nil {
			return err
		}
	}
	if err := w.Close(); err != nil {
		return err
	}
	return os.WriteFile(file, data.Bytes(), 0o644)
}
