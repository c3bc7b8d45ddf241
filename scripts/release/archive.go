package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"time"
)

// file is all that an archive says of a file: no owner, and no time of its own.
type file struct {
	path string
	data []byte
	mode fs.FileMode
}

// gather reads the files under some roots, in a fixed order.
func gather(from fs.FS, roots []string) (files []file, err error) {
	for _, root := range roots {
		err = errors.Join(err, fs.WalkDir(from, root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			info, err := entry.Info()
			if err != nil {
				return err
			}
			mode := fs.FileMode(0o644)
			if info.Mode()&0o100 != 0 {
				mode = 0o755
			}
			data, err := fs.ReadFile(from, path)
			files = append(files, file{path, data, mode})
			return err
		}))
	}
	return files, err
}

func writeTar(to io.Writer, folder string, files []file, at time.Time) error {
	packed := gzip.NewWriter(to)
	w := tar.NewWriter(packed)
	for _, f := range files {
		if err := w.WriteHeader(&tar.Header{Name: folder + "/" + f.path, Size: int64(len(f.data)), Mode: int64(f.mode), ModTime: at}); err != nil {
			return err
		}
		if _, err := w.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(w.Close(), packed.Close())
}

func writeZip(to io.Writer, folder string, files []file, at time.Time) error {
	w := zip.NewWriter(to)
	for _, f := range files {
		header := &zip.FileHeader{Name: folder + "/" + f.path, Method: zip.Deflate, Modified: at}
		header.SetMode(f.mode)
		content, err := w.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := content.Write(f.data); err != nil {
			return err
		}
	}
	return w.Close()
}
