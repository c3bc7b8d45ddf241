// Package disk has the file operations that many packages need and os lacks:
// reading within a limit, replacing a file whole, and removing a read-only tree.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/svm/svm/ir"
)

// Read returns a file of up to limit bytes that a person has named, and that may
// therefore be a pipe. A larger one gives [ir.ELimit]; other errors are those of os.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > limit {
		return nil, tooLarge(path, limit)
	}
	return ReadAll(file, path, limit)
}

// ReadRegular is [Read] for a file that svm found by itself. It refuses a pipe or a device, which could block for ever.
func ReadRegular(path string, limit int64) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	}
	return Read(path, limit)
}

// ReadAll is [Read] for an open stream, which errors call name.
func ReadAll(r io.Reader, name string, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, tooLarge(name, limit)
	}
	return data, err
}

func tooLarge(name string, limit int64) error {
	return ir.Errorf(ir.ELimit, "the file is over the limit of %s", humanize.IBytes(uint64(limit))).
		At(ir.Pos{File: name}).Hintf("check that it is the file you meant")
}

// Text decodes what a byte order mark announces, and leaves all else as it is.
func Text(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	return text
}

// Exists reports whether path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Explain words a failure to read or write a file that a person knows of. An [ir.Error], or nil, passes unchanged.
func Explain(code, verb, path string, err error) error {
	if _, worded := errors.AsType[*ir.Error](err); worded || err == nil {
		return err
	}
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		err = cause // the outer ones repeat the path, or name a draft
	}
	return ir.Errorf(code, "cannot %s %s: %v", verb, path, err).Hintf("check the path and its permissions")
}
