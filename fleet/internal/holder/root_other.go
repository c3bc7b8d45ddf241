//go:build !linux

package holder

import (
	"errors"
	"os"
)

// checkOwner relies on only a folder's owner being able to set its mode.
func checkOwner(dir string) error { return os.Chmod(dir, 0o700) }

func restartWith(_, _ string) error { return errors.New("that takes Linux") }
