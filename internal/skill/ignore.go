package skill

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"path"
	"strings"
)

// TestsFolder holds a skill's tests. It is never packed, so that no run can read them.
const TestsFolder = "skill.tests"

// isClutter reports whether a file or folder is no part of a skill: its tests, or what a tool left.
func isClutter(name string) bool {
	switch name {
	case TestsFolder, ".git", ".hg", ".svn", ".jj", "node_modules", ".venv", ".tox", ".nox", ".cache", "__pycache__",
		".pytest_cache", ".mypy_cache", ".ruff_cache", ".ipynb_checkpoints", ".DS_Store", "__MACOSX", "Thumbs.db":
		return true
	}
	ext := path.Ext(name)
	return ext == ".pyc" || ext == ".swp" || strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".#") || strings.HasSuffix(name, "~")
}

// isSecret reports whether a file is one of those that hold a person's keys.
func isSecret(name string) bool {
	name = strings.ToLower(name)
	switch path.Ext(name) {
	case ".example", ".sample", ".template", ".dist":
		return false
	case ".env", ".envrc", ".netrc":
		return true
	}
	return strings.HasPrefix(name, ".env.")
}

// marksGenerated reports whether an entry shows its folder to be a virtual environment or a cache.
func marksGenerated(e fs.DirEntry) bool {
	return e.Name() == "pyvenv.cfg" || e.Name() == "conda-meta" || e.Name() == "CACHEDIR.TAG"
}

// isOwnModule reports whether data is a module that svm built. Packing one
// would make each build in a skill's own folder contain the build before it.
func isOwnModule(data []byte) bool {
	rest, ok := bytes.CutPrefix(data, []byte("\x00asm\x01\x00\x00\x00"))
	for ok && len(rest) > 0 {
		length, n := binary.Uvarint(rest[1:])
		if n <= 0 || length > uint64(len(rest)-1-n) {
			return false
		}
		custom, section := rest[0] == 0, rest[1+n:][:length]
		if custom && len(section) > 0 && bytes.HasPrefix(section[1:], []byte("svm")) {
			return true
		}
		rest = rest[1+n+len(section):]
	}
	return false
}
