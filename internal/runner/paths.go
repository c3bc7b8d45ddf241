package runner

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/svm/svm/internal/disk"
)

// isModule goes by the name too, so that a module cut to nothing is still called one.
func isModule(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	if strings.EqualFold(filepath.Ext(path), ".wasm") {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, len(wasmMagic))
	_, err = io.ReadFull(file, head)
	return err == nil && string(head) == wasmMagic
}

// folderOf returns the folder of the skill that path names.
func folderOf(path string) string {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return filepath.Dir(path)
	}
	return path
}

// originOf returns the one name of a skill's folder or module, however it was reached.
func originOf(path string) string {
	if !isModule(path) {
		path = folderOf(path)
	}
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

// readFile reads a file that the user named. What it returns is never nil without an error.
func readFile(path string, limit int64, code string) ([]byte, error) {
	data, err := disk.Read(path, limit)
	return data, disk.Explain(code, "read", path, err)
}
