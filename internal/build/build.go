// Package build runs the go command on programs that launch kernels:
//
//	go list -> rewritten files (package rewrite) -+-> go build or go test, with -overlay
//	our own source, unpacked -> a go.work --------+
//
// None of the user's files is changed: the workspace and the rewritten files lie elsewhere.
// It also writes the file with which the plain go command can build such programs, and sets up directories.
package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
)

// Streams are those of the command.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Failure is the exit status of a go command, which has said what went wrong.
type Failure int

func (f Failure) Error() string { return fmt.Sprint("the go command ended with status ", int(f)) }

// A job is one run of a command.
type job struct {
	Streams
	commandLine
	ctx     context.Context
	goPath  string
	dir     string   // where the go command runs
	env     []string // added to the process's own
	scratch string   // a directory that lasts as long as the job
	overlay map[string]string
}

// Go runs "go build" or "go test" with these arguments, so that every function can be a kernel.
func Go(ctx context.Context, streams Streams, verb string, args []string) error {
	j, err := newJob(ctx, streams, verb, args)
	if err != nil {
		return err
	}
	defer j.close()
	packages, space, err := j.survey()
	if err != nil {
		return err
	}
	if err := j.instrument(packages, space); err != nil {
		return err
	}
	cmd, err := j.command(verb, j.flags, j.patterns, j.rest)
	if err != nil {
		return err
	}
	// Ctrl-C reaches the go command too. Outliving it lets the scratch directory be removed.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	cmd.Stdin, cmd.Stdout = j.Stdin, j.Stdout
	return failure(cmd.Run())
}

func newJob(ctx context.Context, streams Streams, verb string, args []string) (j *job, err error) {
	j = &job{Streams: streams, ctx: ctx, overlay: map[string]string{}}
	if j.goPath, err = exec.LookPath("go"); err != nil {
		return nil, fmt.Errorf("%s needs the go command, which is not on the PATH: install Go from https://go.dev/dl "+
			"(gpurepl run needs none)", verb)
	}
	j.commandLine = parseCommandLine(verb, args)
	if j.dir, err = filepath.Abs(j.values["C"]); err != nil {
		return nil, err
	}
	j.scratch, err = os.MkdirTemp("", "gpurepl-build")
	return j, err
}

func (j *job) close() { _ = os.RemoveAll(j.scratch) } // it is in the temporary directory

func (j *job) abs(path string) string { return absIn(j.dir, path) }

func absIn(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// command returns a go command that works in the job's workspace and sees its overlay.
func (j *job) command(verb string, args ...[]string) (*exec.Cmd, error) {
	name := filepath.Join(j.scratch, "overlay.json")
	if err := writeJSON(name, overlayFile{j.overlay}); err != nil {
		return nil, err
	}
	line := append([]string{verb, "-overlay=" + name}, slices.Concat(args...)...)
	cmd := exec.CommandContext(j.ctx, j.goPath, line...)
	cmd.Dir, cmd.Stderr = j.dir, j.Stderr
	cmd.Env = append(cmd.Environ(), j.env...)
	return cmd, nil
}

func failure(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return Failure(max(exit.ExitCode(), 1))
	}
	return err
}

// An overlayFile is what the flag -overlay names. An empty replacement deletes a file.
type overlayFile struct{ Replace map[string]string }

// put makes the go command see text as the content of a file.
func (j *job) put(name string, text []byte) error {
	file, err := os.CreateTemp(j.scratch, "*-"+filepath.Base(name))
	if err != nil {
		return err
	}
	j.overlay[name] = file.Name()
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

// read returns a file as the go command sees it.
func (j *job) read(name string) ([]byte, error) {
	if actual, ok := j.overlay[name]; ok {
		name = actual
	}
	return os.ReadFile(name)
}

func writeJSON(name string, v any) error {
	text, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return os.WriteFile(name, text, 0o666)
}

func readJSON(name string, v any) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, v); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
