//go:build !(linux && (amd64 || arm64))

package confine

import "errors"

func (*system) overlay(*Overlay) (string, error) { return "", errors.New("only Linux has overlays") }

func (*system) prepare(Spec) {}
