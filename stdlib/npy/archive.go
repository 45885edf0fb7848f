package npy

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const extension = ".npy" // of an archive's members

// SaveArchive writes an .npz file, as numpy.savez does. Each value is what Save takes.
func SaveArchive(path string, arrays map[string]any) error {
	names := slices.Sorted(maps.Keys(arrays))
	headers, contents := make([]header, len(names)), make([][]byte, len(names))
	for i, name := range names {
		var err error
		if headers[i], contents[i], err = describe(arrays[name], nil); err != nil {
			return fmt.Errorf("saving %q in %s: %w", name, path, err)
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	for i := 0; i < len(names) && err == nil; i++ {
		var member io.Writer
		if member, err = archive.CreateHeader(&zip.FileHeader{Name: names[i] + extension}); err == nil {
			err = write(member, headers[i], contents[i])
		}
	}
	return errors.Join(err, archive.Close(), file.Close())
}

// Names returns the names of the arrays in an .npz file. The path of each is the file's, a slash and its name.
func Names(path string) ([]string, error) {
	src, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer src.file.Close() //nolint:errcheck // only read
	members, err := src.members()
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return namesOf(members), nil
}

func namesOf(members []*zip.File) (names []string) {
	for _, member := range members {
		names = append(names, strings.TrimSuffix(member.Name, extension))
	}
	return names
}

// A source is the bytes of one array: a file, or a member of the archive in it.
type source struct {
	io.Reader
	size int64
	file *os.File
}

func openFile(path string) (*source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &source{file, info.Size(), file}, nil
}

// splitArchive returns the .npz file on a path, if there is one, and the rest of the path.
func splitArchive(path string) (archive, name string, found bool) {
	for end := len(path); end > 0; end = strings.LastIndexByte(filepath.ToSlash(path[:end]), '/') {
		if strings.EqualFold(filepath.Ext(path[:end]), ".npz") {
			if info, err := os.Stat(path[:end]); err == nil && !info.IsDir() {
				return path[:end], filepath.ToSlash(path[min(end+1, len(path)):]), true
			}
		}
	}
	return path, "", false
}

func open(path string) (*source, error) {
	file, name, isArchive := splitArchive(path)
	src, err := openFile(file)
	if err != nil || !isArchive || name == "" && src.isArray() {
		return src, err
	}
	if err := src.enter(name); err != nil {
		return nil, errors.Join(fmt.Errorf("reading %s: %w", file, err), src.file.Close())
	}
	return src, nil
}

// isArray tells a file that Save has written, whatever it is called.
func (s *source) isArray() bool {
	start := make([]byte, len(magic))
	_, err := s.file.ReadAt(start, 0)
	return err == nil && string(start) == magic
}

func (s *source) members() ([]*zip.File, error) {
	archive, err := zip.NewReader(s.file, s.size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no member is written to disk
		return nil, fmt.Errorf("it is not an .npz archive: %w", err)
	}
	return slices.DeleteFunc(archive.File, func(f *zip.File) bool { return !strings.HasSuffix(f.Name, extension) }), nil
}

// enter makes s a member of its archive. The only one needs no name.
func (s *source) enter(name string) error {
	members, err := s.members()
	if err != nil {
		return err
	}
	names := namesOf(members)
	i := slices.Index(names, name)
	switch {
	case name == "" && len(names) == 1:
		i = 0
	case i < 0 && name == "":
		return fmt.Errorf("it has the arrays %q: add a slash and one of those to the path", names)
	case i < 0:
		return fmt.Errorf("it has no array %q, but %q", name, names)
	}
	// A damaged size must not be believed: memory is taken for it.
	const bestDeflation = 1032
	s.size = int64(min(members[i].UncompressedSize64, uint64(s.size)*bestDeflation))
	s.Reader, err = members[i].Open()
	return err
}

// verify reads on to a member's end, where its checksum is compared.
func (s *source) verify() error {
	if s.Reader == io.Reader(s.file) {
		return nil
	}
	_, err := io.Copy(io.Discard, s.Reader)
	return err
}
