package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/hsatest"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	hsatest.RequireHeaders(t)
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if have, _ := os.ReadFile(filepath.Join("../../rt", name)); !bytes.Equal(have, want) {
			t.Errorf("%s differs from what the table and the headers give; run go generate", name)
		}
	}
}
