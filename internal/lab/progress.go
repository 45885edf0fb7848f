package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
)

const progressVersion = 1

// ownPrefix starts the key of a lab that is not built in, which may have a built-in one's name.
const ownPrefix = "own/"

type progressFile struct {
	Version int                 `json:"version"`
	Labs    map[string]progress `json:"labs"` // those that were started
}

type progress struct {
	Title  string `json:"title"`
	Passed bool   `json:"passed"`
	Checks int    `json:"checks"`
	Hints  int    `json:"hints"`
	// FailedSeed is that of the last check, if it failed.
	FailedSeed *uint64 `json:"failedSeed,omitempty"`
}

func progressPath() (string, error) {
	if path := os.Getenv("GPUREPL_PROGRESS"); path != "" {
		return path, nil
	}
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "gpurepl", "progress.json"), err
}

func loadProgress() (progressFile, error) {
	fresh := progressFile{progressVersion, map[string]progress{}}
	path, err := progressPath()
	if err != nil {
		return fresh, err
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fresh, nil
	} else if err != nil {
		return fresh, err
	}
	var saved progressFile
	switch err := json.Unmarshal(text, &saved); {
	case saved.Version > progressVersion:
		return fresh, fmt.Errorf("%s has version %d, from a newer gpurepl", path, saved.Version)
	case err != nil || saved.Version != progressVersion || saved.Labs == nil:
		return fresh, fmt.Errorf("%s is damaged; repair or remove it", path)
	}
	return saved, nil
}

func (l *Lab) progressKey() string {
	if l.builtIn {
		return l.Name
	}
	return ownPrefix + l.Name
}

// updateProgress changes the lab's entry. A failure must not keep anyone from learning, so it
// comes back as a line to print, and a file that cannot be read is left as it is.
func (l *Lab) updateProgress(change func(*progress)) (warning string) {
	if err := l.saveProgress(change); err != nil {
		return fmt.Sprintf("warning: your progress is not being saved: %v\n", err)
	}
	return ""
}

func (l *Lab) saveProgress(change func(*progress)) error {
	path, err := progressPath()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	unlock, err := lockedfile.MutexAt(path + ".lock").Lock()
	if err != nil {
		return err
	}
	defer unlock()
	saved, err := loadProgress()
	if err != nil {
		return err
	}
	p := saved.Labs[l.progressKey()]
	p.Title = l.Title
	change(&p)
	saved.Labs[l.progressKey()] = p
	return replaceJSON(path, saved)
}

// A Listing is a lab and how far the student has come with it.
type Listing struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Status  string `json:"status"` // "new", "started" or "passed"
	Checks  int    `json:"checks"`
	Hints   int    `json:"hints"`
	BuiltIn bool   `json:"builtIn"`
}

// List returns the built-in labs, then the others that the student has started.
// If the progress cannot be read it returns the error, and the labs all the same.
func List() ([]Listing, error) {
	saved, err := loadProgress()
	var list []Listing
	add := func(key, title string) {
		p, started := saved.Labs[key]
		name, own := strings.CutPrefix(key, ownPrefix)
		status := "new"
		if p.Passed {
			status = "passed"
		} else if started {
			status = "started"
		}
		list = append(list, Listing{name, title, status, p.Checks, p.Hints, !own})
	}
	for _, l := range Course() {
		add(l.Name, l.Title)
	}
	for _, key := range slices.Sorted(maps.Keys(saved.Labs)) {
		if strings.HasPrefix(key, ownPrefix) {
			add(key, saved.Labs[key].Title)
		}
	}
	return list, err
}

// Next returns the first built-in lab of a list that is not passed, or "" if there is none.
func Next(list []Listing) string {
	for _, l := range list {
		if l.BuiltIn && l.Status != "passed" {
			return l.Name
		}
	}
	return ""
}
