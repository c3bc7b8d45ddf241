package grant

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/svm/svm/ir"
)

const (
	separator = string(filepath.Separator)
	maxLinks  = 40 // as in Linux
)

// Abs makes a path absolute, from dir or, after ~, from the real home. It leaves
// each .. in place, since what that means depends on the links before it.
func Abs(path, dir string) (string, error) {
	path = filepath.FromSlash(path)
	if inHome(path) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", ir.Errorf(ir.EUsage, "cannot find %s: %v", path, err).Hintf("give the full path")
		}
		return home + path[1:], nil
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	return dir + separator + path, nil
}

func inHome(path string) bool { return path == "~" || strings.HasPrefix(path, "~"+separator) }

// Real returns an absolute path with its links followed. The path need not
// exist, nor need a link's target. A loop of links is left as it is.
func Real(path string) string { return RealUnder("", path) }

// RealUnder is [Real] in the file system whose root is found at root.
func RealUnder(root, path string) string {
	return resolve(root, path, func(string) bool { return true })
}

func resolve(root, path string, follow func(link string) bool) string {
	volume := filepath.VolumeName(path)
	done, rest := volume+separator, path[len(volume):]
	for links := 0; rest != ""; {
		var name string
		if name, rest, _ = strings.Cut(rest, separator); name == "" {
			continue
		}
		next := filepath.Join(done, name)
		target, err := os.Readlink(root + next)
		if err != nil || links == maxLinks || !follow(next) {
			done = next
			continue
		}
		links++
		if filepath.IsAbs(target) {
			volume = filepath.VolumeName(target)
			done, target = volume+separator, target[len(volume):]
		}
		rest = target + separator + rest
	}
	if runtime.GOOS == "windows" {
		// This also turns short names, such as GIT~1, into the long ones.
		for head, tail := done, ""; head != filepath.Dir(head); head, tail = filepath.Dir(head), filepath.Join(filepath.Base(head), tail) {
			if long, err := filepath.EvalSymlinks(head); err == nil {
				return filepath.Join(long, tail)
			}
		}
	}
	return done
}

// Within reports whether a clean path is top or lies under it.
func Within(path, top string) bool {
	rest, ok := strings.CutPrefix(path, top)
	return ok && (rest == "" || rest[0] == filepath.Separator || strings.HasSuffix(top, separator))
}

// Fold returns a path in the form in which prohibitions are compared: without
// case on the systems whose usual file systems ignore it.
func Fold(path string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(path)
	}
	return path
}

// Short returns a clean absolute path as a person in dir would type it.
func Short(path, dir string) string {
	home, _ := os.UserHomeDir()
	for _, base := range [...]struct{ dir, name string }{{dir, "."}, {home, "~"}} {
		if base.dir != filepath.Dir(base.dir) && Within(path, base.dir) {
			return base.name + filepath.ToSlash(path[len(base.dir):])
		}
	}
	return path
}
