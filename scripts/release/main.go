// Command release builds svm's release archives and their checksums. From the
// repository's root:
//
//	go run ./scripts/release -version v1.2.3
//
// It builds the commit that is checked out, and nothing that is uncommitted. The
// same commit, version and Go release give the same bytes on any machine.
package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// beside lists what an archive holds besides the program.
var beside = []string{"README.md", "docs", "examples"}

func main() {
	version := flag.String("version", "", "what svm version prints; by default, what git describe says")
	targets := flag.String("targets", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64", "the systems to build for")
	out := flag.String("o", "tmp/release", "the `folder` to write into")
	flag.Parse()
	if err := release(*version, strings.Split(*targets, ","), *out); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version string, targets []string, out string) error {
	c, err := checkOut()
	if err != nil {
		return err
	}
	defer os.RemoveAll(c.dir)
	if version == "" {
		version = c.name
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		name, data, err := c.build(version, target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), data, 0o644); err != nil {
			return err
		}
		fmt.Println(filepath.Join(out, name))
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

// commit is a copy of HEAD in a temporary folder.
type commit struct {
	name  string
	time  time.Time
	files fs.FS
	dir   string
}

func checkOut() (*commit, error) {
	// With autocrlf, git would hand over other bytes on Windows.
	archive, errArchive := git("-c", "core.autocrlf=false", "archive", "--format=zip", "-0", "HEAD")
	name, errName := git("describe", "--tags", "--always")
	stamp, errStamp := git("log", "-1", "--format=%ct")
	if err := errors.Join(errArchive, errName, errStamp); err != nil {
		return nil, err
	}
	seconds, err := strconv.ParseInt(strings.TrimSpace(stamp), 10, 64)
	if err != nil {
		return nil, err
	}
	c := &commit{name: strings.TrimSpace(name), time: time.Unix(seconds, 0).UTC()}
	if c.files, err = zip.NewReader(strings.NewReader(archive), int64(len(archive))); err != nil {
		return nil, err
	}
	if c.dir, err = os.MkdirTemp("", "svm-release-"); err != nil {
		return nil, err
	}
	return c, os.CopyFS(c.dir, c.files)
}

func git(args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	return string(out), err
}

// build returns the name and the content of one system's archive.
func (c *commit) build(version, target string) (string, []byte, error) {
	system, processor, _ := strings.Cut(target, "/")
	program, suffix, pack := "svm", ".tar.gz", writeTar
	if system == "windows" {
		program, suffix, pack = "svm.exe", ".zip", writeZip
	}
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X main.version="+version, "-o", program, "./cmd/svm")
	cmd.Dir, cmd.Stderr = c.dir, os.Stderr
	// The builder's own settings must not reach the result.
	cmd.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+processor, "CGO_ENABLED=0", "GOFLAGS=-mod=readonly", "GOWORK=off", "GOAMD64=v1", "GOARM64=v8.0")
	if err := cmd.Run(); err != nil {
		return "", nil, err
	}
	binary, err := os.ReadFile(filepath.Join(c.dir, program))
	if err != nil {
		return "", nil, err
	}
	others, err := gather(c.files, beside)
	if err != nil {
		return "", nil, err
	}
	folder := strings.Join([]string{"svm", version, system, processor}, "-")
	var archive bytes.Buffer
	err = pack(&archive, folder, append([]file{{program, binary, 0o755}}, others...), c.time)
	return folder + suffix, archive.Bytes(), err
}
