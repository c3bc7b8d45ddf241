//go:build !linux

package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// Only host calls are recorded on these systems, and those just write plain files.

func pin(path string, use func(name string) error) error     { return pinByName(path, use) }
func changeTime(info fs.FileInfo) time.Time                  { return info.ModTime() }
func reflink(_, _ *os.File) bool                             { return false }
func nextData(_ *os.File, at, size int64) (start, end int64) { return at, size }
func exchange(_, _ string) error                             { return errors.ErrUnsupported }
func makeSpecial(string, fs.FileMode) error                  { return errors.ErrUnsupported }
func mayBeWritten(string) bool                               { return false }
func readAttrs(string) map[string][]byte                     { return nil }
func writeAttrs(_ string, _, _ map[string][]byte) error      { return errors.ErrUnsupported }
