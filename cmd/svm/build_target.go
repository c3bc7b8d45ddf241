package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/svm/svm/edge"
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
)

// The values of --target.
const (
	targetWasm   = "wasm"
	targetWorker = "worker"
)

// target is what skills are built for.
type target struct {
	worker bool
	// noBlocks keeps learned blocks out of a worker.
	noBlocks bool
	caps     []string
	cwd      string
	// offers is nil without --caps, when a module keeps every import that it can reach.
	offers func(name string) bool
}

func newTarget(name string, caps []string, capsGiven bool) (target, error) {
	t := target{worker: name == targetWorker, caps: caps}
	if name != targetWasm && !t.worker {
		return t, ir.Errorf(ir.EUsage, "there is no target %.40q", name).Hintf("use --target=wasm or --target=worker")
	}
	if !capsGiven && !t.worker {
		return t, nil
	}
	var err error
	if t.cwd, err = runner.WorkingFolder(); err != nil {
		return t, err
	}
	grants, err := grant.ParseSet(caps, t.cwd)
	if err == nil && t.worker {
		err = edge.CheckCaps(caps)
	}
	if err != nil {
		return t, err
	}
	host, err := effects.New(effects.Config{Grants: grants, Cwd: t.cwd})
	if err != nil {
		return t, err
	}
	t.offers = host.Offers // which reads only the grants
	return t, host.Close()
}

// A writer stores what was built for a skill, and returns where.
type writer func(name string, wasm []byte) (path string, err error)

func (t target) writer(output string, skills int) (writer, error) {
	if !t.worker {
		place, err := placer(output, skills)
		return func(name string, wasm []byte) (string, error) {
			path := place(name)
			return path, writeOutput(path, ".wasm", wasm, 0o666)
		}, err
	}
	if skills > 1 {
		return nil, ir.Errorf(ir.EUsage, "a worker serves one skill, and %d are given", skills).Hintf("build them one at a time")
	}
	return func(name string, wasm []byte) (string, error) {
		path := cmp.Or(output, edge.WorkerName(name)+"-worker")
		return path, edge.Project{Name: name, Module: wasm, Caps: t.caps}.Write(path)
	}, nil
}

// placer returns a function that gives each skill, by its name, a file of its own.
func placer(output string, skills int) (func(name string) string, error) {
	info, err := os.Stat(output)
	isFolder := output == "" || err == nil && info.IsDir() || os.IsPathSeparator(output[len(output)-1])
	if !isFolder && skills > 1 && (err == nil || filepath.Ext(output) == ".wasm") {
		return nil, ir.Errorf(ir.EUsage, "-o %s is one file, and %d skills are given", output, skills).Hintf("name a folder, such as -o build/")
	}
	folder, oneFile := filepath.Clean(output), !isFolder && skills == 1
	if oneFile {
		folder = filepath.Dir(output)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, console.FileError("make", folder, err)
	}
	taken := map[string]bool{}
	return func(name string) string {
		if oneFile {
			return output
		}
		stem := fileStem(name)
		file := stem + ".wasm"
		for n := 2; taken[strings.ToLower(file)]; n++ {
			file = fmt.Sprintf("%s-%d.wasm", stem, n)
		}
		taken[strings.ToLower(file)] = true
		return filepath.Join(folder, file)
	}, nil
}

// fileStem makes a file's name from a skill's, which could be a path or anything else.
func fileStem(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.'
	})
	stem := strings.Trim(strings.Join(words, "-"), ".-")
	if stem = strings.ToValidUTF8(stem[:min(len(stem), 120)], ""); !filepath.IsLocal(stem) {
		return "skill" + stem // empty, or a device's name on Windows
	}
	return stem
}
