// Release builds the archives and their checksums. Run it at the top of the repository:
//
//	go run ./internal/tools/release -version v1.0.0
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const command = "./cmd/gpurepl"

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "the version to build, such as v1.0.0")
	out := flag.String("out", "dist", "the `directory` for the archives")
	platforms := flag.String("platforms", "linux/amd64 linux/arm64 windows/amd64 darwin/amd64 darwin/arm64", "what to build for")
	flag.Parse()
	if *version == "" {
		log.Fatal("release needs -version")
	}
	if err := release(*version, *out, strings.Fields(*platforms)); err != nil {
		log.Fatal(err)
	}
}

func release(version, out string, platforms []string) error {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var sums strings.Builder
	for _, platform := range platforms {
		goos, goarch, _ := strings.Cut(platform, "/")
		name, data, err := target{goos, goarch}.archive(version)
		if err == nil {
			err = os.WriteFile(filepath.Join(out, name), data, 0o666)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), []byte(sums.String()), 0o666)
}

type target struct{ goos, goarch string }

func (t target) goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.goos, "GOARCH="+t.goarch), os.Stderr
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

// archive returns one directory with the binary, the manual and the licences, packed as the system's users expect.
func (t target) archive(version string) (name string, data []byte, err error) {
	stage, err := os.MkdirTemp("", "gpurepl-release")
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = os.RemoveAll(stage) }()
	name = fmt.Sprintf("gpurepl-%s-%s-%s", version, t.goos, t.goarch)
	dir := filepath.Join(stage, name)
	if err := os.CopyFS(filepath.Join(dir, "docs"), os.DirFS("docs")); err != nil {
		return "", nil, err
	}
	if err := os.Remove(filepath.Join(dir, "docs", "docs.go")); err != nil {
		return "", nil, err
	}
	for _, file := range []string{"README.md", "LICENSE", "NOTICE"} {
		if err := copyFile(filepath.Join(dir, file), file); err != nil {
			return "", nil, err
		}
	}
	if err := t.copyLicences(filepath.Join(dir, "licenses")); err != nil {
		return "", nil, err
	}
	if _, err := t.goCommand("build", "-trimpath", "-ldflags=-s -w -X main.version="+version, "-o", dir, command); err != nil {
		return "", nil, err
	}
	if t.goos == "windows" {
		data, err = packZip(os.DirFS(stage))
		return name + ".zip", data, err
	}
	data, err = packTar(os.DirFS(stage))
	return name + ".tar.gz", data, err
}
