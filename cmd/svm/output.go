package main

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
)

// writeOutput writes a file that a flag names. It replaces only a file of the same
// kind, by its extension or its first bytes, so that a slip costs nobody a document.
func writeOutput(path, extension string, data []byte, mode fs.FileMode) error {
	const telling = 4
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() && info.Size() > 0 && !strings.EqualFold(filepath.Ext(path), extension) {
		head := make([]byte, telling)
		if file, err := os.Open(path); err == nil {
			_, _ = io.ReadFull(file, head) // what cannot be read is not of this kind
			file.Close()
		}
		if !bytes.HasPrefix(data, head) {
			return ir.Errorf(ir.EUsage, "%s is already there, and is no %s file", runner.Quote(path), extension).Hintf("name another file, or remove that one")
		}
	}
	return console.FileError("write", path, os.WriteFile(path, data, mode))
}

// conclude ends a command whose result may show a failure, which makes the exit code 1.
// With --json it prints the result, an object, with the failure as its error.
func (a *app) conclude(result any, failure *ir.Error) error {
	if a.json {
		object, err := json.Marshal(result)
		if err != nil {
			return err
		}
		if failure != nil {
			reason, _ := json.Marshal(failure) // holds nothing that can fail to marshal
			object = append(append(append(object[:len(object)-1], `,"error":`...), reason...), '}')
		}
		if err := a.out.JSON(json.RawMessage(object)); err != nil {
			return err
		}
	}
	if failure != nil {
		return console.ExitFailed
	}
	return nil
}
