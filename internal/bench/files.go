package bench

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

func modeOf(executable bool) fs.FileMode {
	if executable {
		return 0o755
	}
	return 0o644
}

// writeFile writes where only the benchmark has been.
func writeFile(path string, data []byte, executable bool) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, modeOf(executable)))
}

// writeUnder writes in a folder where a task or an arm may have left links and pipes.
func writeUnder(dir, name string, content io.Reader, executable bool) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o755), root.RemoveAll(name)); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, modeOf(executable))
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// copyAll copies a file or a folder to a name under dir. Links within a folder stay links.
func copyAll(dir, name, from string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return filepath.Walk(from, func(path string, info fs.FileInfo, err error) error {
		switch to := filepath.Join(name, path[len(from):]); {
		case err != nil:
			return err
		case info.IsDir():
			return root.MkdirAll(to, 0o755)
		case info.Mode().IsRegular():
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			return writeUnder(dir, to, file, info.Mode()&0o100 != 0)
		case info.Mode()&fs.ModeSymlink != 0 && path != from:
			target, err := os.Readlink(path)
			return errors.Join(err, root.Symlink(target, to))
		}
		return fmt.Errorf("%s is neither a plain file nor a folder", path)
	})
}
