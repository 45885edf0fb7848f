package lab

import (
	"archive/zip"
	"bytes"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gpurepl/gpurepl/internal/lab/judge"
	"github.com/gpurepl/gpurepl/stdlib"
)

// Gradescope unpacks the archive into /autograder/source and runs setup.sh once, and then
// run_autograder for each submission.
const (
	setupScript = `#!/usr/bin/env bash
set -eu
chmod +x "${AUTOGRADER:-/autograder}/source/gpurepl"
`
	runScript = `#!/usr/bin/env bash
set -eu
cd "${AUTOGRADER:-/autograder}"
exec source/gpurepl lab grade source/lab submission --single --seed %d --out results
`
)

// Pack tries the lab, then writes a Gradescope archive and a student's copy into dir and returns
// their paths. The binary is the gpurepl that Gradescope will run. Neither has the solution.
func (l *Lab) Pack(ctx context.Context, dir, binary string, seed uint64) (grader, student string, err error) {
	if !l.has(solutionFile) {
		return "", "", fmt.Errorf("the lab has no %s, so nothing shows that it can be passed", solutionFile)
	}
	program, err := os.ReadFile(binary)
	if err != nil {
		return "", "", err
	}
	if err := l.checkGrader(program); err != nil {
		return "", "", fmt.Errorf("%s %w: name a gpurepl for linux/amd64 with --binary", binary, err)
	}
	if _, err := l.verify(ctx, seed); err != nil {
		return "", "", err
	}
	// The student's copy must work without hidden.go, and leave something to do.
	v, err := judge.Run(ctx, l.job(l.version(starterFile), seed, checkFile))
	if err != nil {
		return "", "", err
	}
	if v.Problem() == nil {
		return "", "", fmt.Errorf("%s passes the visible cases as it is; is it the solution?", starterFile)
	}
	grader, student = filepath.Join(dir, l.Name+"-autograder.zip"), filepath.Join(dir, l.Name+"-student.zip")
	if err := writeZip(student, l.entries("", studentFiles)); err != nil {
		return "", "", err
	}
	return grader, student, writeZip(grader, append(l.entries("lab/", graderFiles),
		zipEntry{"setup.sh", 0o755, []byte(setupScript)},
		zipEntry{"run_autograder", 0o755, fmt.Appendf(nil, runScript, seed)},
		zipEntry{"gpurepl", 0o755, program}))
}

// checkGrader says why Gradescope could not grade the lab with a program, if it could not.
func (l *Lab) checkGrader(program []byte) error {
	info, err := buildinfo.Read(bytes.NewReader(program))
	if err != nil || info.Path != stdlib.Module+"/cmd/gpurepl" {
		return errors.New("is not gpurepl")
	}
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	if system := settings["GOOS"] + "/" + settings["GOARCH"]; system != "linux/amd64" {
		return fmt.Errorf("is for %s, not for linux/amd64, which Gradescope runs", system)
	}
	if l.Format == strictFormat && !bytes.Contains(program, []byte(readsStrictFormat)) {
		return fmt.Errorf("is too old for a lab in format %d", l.Format)
	}
	return nil
}

// PackWarnings returns a line for each of the lab's limits that Gradescope's default container would reach first.
func (l *Lab) PackWarnings() (warnings []string) {
	const (
		megabytes, seconds = 768, 600
		parentMiB          = 64 // the process that starts the submission's
		otherSeconds       = 5  // listing the cases, and writing the results
		cure               = "lower the limit in lab.json, or raise Gradescope's in the assignment's autograder settings"
	)
	if (l.Limits.MemoryMiB+parentMiB)<<20 > megabytes*1e6 {
		warnings = append(warnings, fmt.Sprintf("memoryMiB is %d, and Gradescope's default is %d MB for the whole grader: %s",
			l.Limits.MemoryMiB, megabytes, cure))
	}
	if l.Limits.Seconds+otherSeconds > seconds {
		warnings = append(warnings, fmt.Sprintf("seconds is %d, and Gradescope's default is %d minutes for the whole "+
			"grader: %s",
			l.Limits.Seconds, seconds/60, cure))
	}
	return warnings
}

type zipEntry struct {
	name string
	mode fs.FileMode
	data []byte
}

func (l *Lab) entries(prefix string, names []string) (list []zipEntry) {
	for _, name := range l.with(names) {
		if l.has(name) {
			list = append(list, zipEntry{prefix + name, 0o644, l.files[name]})
		}
	}
	return list
}

func writeZip(name string, entries []zipEntry) error {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.name, Method: zip.Deflate, Modified: time.Now()}
		header.SetMode(e.mode)
		w, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := w.Write(e.data); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return replaceFile(name, data.Bytes())
}
