// Package toolchain finds what ordinary tools need inside the sandbox: the
// folders they are installed in, their variables and their settings, without
// the rest of the home folder or the tokens in it.
package toolchain

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/grant"
)

// Host describes the user's side.
type Host struct {
	Dir string   // the working folder
	Env []string // svm's own environment, as from os.Environ
	// Home is the run's private home folder.
	Home string
	// Cache is a folder for build caches that outlive the run. The caller keeps
	// one for each project and makes it writable. If empty, they go under Home.
	Cache string
}

// Setup is what to add to a confine.Spec.
type Setup struct {
	Read []string // for Paths.Read
	// Protect is for Paths.Protect: hook folders and included files that the
	// repository's settings name.
	Protect []string
	Env     []string // the base environment, with PATH; append granted variables
	// Files are the private home's files, by relative path. Install writes them.
	Files map[string][]byte
	// Links are its symbolic links, likewise, with their targets.
	Links map[string]string
	// Err, if set, says why Protect may be incomplete. Then nothing may be written in the project.
	Err error
}

// Find returns what the tools on the host's PATH need. Call it once for a run.
// The one program that it starts is git, to list the user's settings.
func Find(host Host) Setup {
	f := &finder{host: host, env: map[string]string{}, dir: resolved(host.Dir)}
	f.Files, f.Links = map[string][]byte{}, map[string]string{}
	for _, pair := range host.Env {
		name, value, _ := strings.Cut(pair, "=")
		f.env[name] = value
		if strings.HasPrefix(name, "LC_") {
			f.pass(name)
		}
	}
	f.home = f.resolved(f.env["HOME"])
	f.pass("PATH", "LANG", "LANGUAGE", "TZ", "TERM", "NO_COLOR", "USER", "LOGNAME")
	var gitSettings []string
	var listing sync.WaitGroup
	listing.Go(func() { gitSettings, f.Err = f.listGitSettings() })
	f.programs()
	f.certificates()
	f.golang()
	f.python()
	f.node()
	f.rust()
	f.libraries()
	listing.Wait()
	f.git(gitSettings)
	slices.Sort(f.Read)
	f.Read = slices.Compact(f.Read)
	return f.Setup
}

// Install writes the files into the private home, keeping any that are there.
func (s Setup) Install(home string) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	// An earlier step may have left links that lead out of the home.
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer root.Close()
	var errs []error
	place := func(name string, create func() error) {
		if _, err := root.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, root.MkdirAll(filepath.Dir(name), 0o700), create())
		}
	}
	for name, content := range s.Files {
		place(name, func() error { return root.WriteFile(name, content, 0o600) })
	}
	for name, target := range s.Links {
		place(name, func() error { return root.Symlink(target, name) })
	}
	return errors.Join(errs...)
}

type finder struct {
	Setup
	host      Host
	env       map[string]string
	dir, home string // the working folder and the user's home, without links

	reals sync.Map // what resolved has found, since most paths share their folders
}

func (f *finder) set(name, value string) { f.Env = append(f.Env, name+"="+value) }

// pass hands on those of the variables that are set.
func (f *finder) pass(names ...string) {
	for _, name := range names {
		if value := f.env[name]; value != "" {
			f.set(name, value)
		}
	}
}

// passURL hands on an address unless it could carry a credential.
func (f *finder) passURL(name, value string) {
	if value != "" && !strings.ContainsAny(value, "@?$") {
		f.set(name, value)
	}
}

// read makes a path readable and reports whether it exists. It never opens the
// home folder, nor anything in the project: there a skill could have left a link
// to any file, and the grants decide.
func (f *finder) read(path string) bool {
	if !filepath.IsAbs(path) || !disk.Exists(path) {
		return false
	}
	if !f.inProject(path) && !grant.Within(f.home, f.resolved(path)) {
		f.Read = append(f.Read, filepath.Clean(path))
	}
	return true
}

func (f *finder) readIn(dir string, names ...string) {
	for _, name := range names {
		f.read(filepath.Join(dir, name))
	}
}

// inProject reports whether a path leads into or through the working folder,
// unless that holds the whole home and so the user's tools.
func (f *finder) inProject(path string) bool {
	if grant.Within(f.home, f.dir) {
		return false
	}
	for path = filepath.Clean(path); !grant.Within(f.resolved(path), f.dir); path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return false
		}
	}
	return true
}

// resolved follows a path's links, and looks at each folder on the way only once.
func (f *finder) resolved(path string) string {
	path = filepath.Clean(path)
	if path == filepath.Dir(path) {
		return path
	}
	if real, known := f.reals.Load(path); known {
		return real.(string)
	}
	real := filepath.Join(f.resolved(filepath.Dir(path)), filepath.Base(path))
	if _, err := os.Readlink(real); err == nil {
		real = resolved(real)
	}
	f.reals.Store(path, real)
	return real
}

// folder returns the folder that a variable names, or else one in the user's home.
func (f *finder) folder(variable, inHome string) string {
	return cmp.Or(f.env[variable], filepath.Join(f.home, inHome))
}

func (f *finder) cache(name string) string {
	return filepath.Join(cmp.Or(f.host.Cache, filepath.Join(f.host.Home, ".cache")), name)
}

func resolved(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return filepath.Clean(path)
}

// Getenv returns a variable from a list of NAME=value, in which the last of a name wins.
func Getenv(env []string, name string) string {
	for _, pair := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}
