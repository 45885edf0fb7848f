package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
)

func packZip(files fs.FS) ([]byte, error) {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	err := errors.Join(w.AddFS(files), w.Close())
	return data.Bytes(), err
}

func packTar(files fs.FS) ([]byte, error) {
	var data bytes.Buffer
	compressed := gzip.NewWriter(&data)
	w := tar.NewWriter(compressed)
	err := errors.Join(w.AddFS(files), w.Close(), compressed.Close())
	return data.Bytes(), err
}
