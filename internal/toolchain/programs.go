package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/grant"
)

// programs makes the programs on PATH readable, with the installations they belong to.
func (f *finder) programs() {
	for _, dir := range slices.Compact(filepath.SplitList(f.env["PATH"])) {
		// The sandbox always has the system's folders, and they are large.
		real := f.resolved(dir)
		if grant.Within(real, "/usr") && !grant.Within(real, "/usr/local") || real == "/bin" || real == "/sbin" {
			continue
		}
		if !f.read(dir) || f.inProject(dir) {
			continue
		}
		if filepath.Base(dir) == "shims" {
			f.versionManager(filepath.Dir(dir))
			continue
		}
		f.installation(real)
		entries, _ := os.ReadDir(dir) // then nothing in it can be run either
		for _, entry := range entries {
			if entry.Type()&os.ModeSymlink != 0 {
				f.linkedProgram(filepath.Join(dir, entry.Name()), real)
			}
		}
	}
	if java := f.env["JAVA_HOME"]; f.read(filepath.Join(java, "bin")) {
		f.installation(filepath.Join(java, "bin"))
		f.pass("JAVA_HOME")
	}
}

// linkedProgram follows a link in the folder from, as pipx, npm and uv make them.
func (f *finder) linkedProgram(link, from string) {
	target := f.resolved(link)
	if filepath.Dir(target) == from || grant.Within(target, "/usr") || !isProgram(target) || f.inProject(target) {
		return
	}
	if before, _, ok := strings.Cut(target, "/node_modules/"); ok {
		f.read(before + "/node_modules")
		return
	}
	f.read(target)
	f.installation(filepath.Dir(target))
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// installation makes the libraries of a runtime readable, given its bin folder.
// It leaves out etc and the top level, where tools keep tokens.
func (f *finder) installation(bin string) {
	prefix := filepath.Dir(bin)
	if filepath.Base(bin) != "bin" || prefix == f.home || prefix == filepath.Join(f.home, ".local") ||
		grant.Within(prefix, "/usr") || slices.Contains(f.Read, filepath.Join(prefix, "lib")) {
		return
	}
	has := func(program string) bool { return isProgram(filepath.Join(bin, program)) }
	if has("go") && disk.Exists(filepath.Join(prefix, "src", "runtime")) {
		f.read(prefix)
		return
	}
	if !slices.ContainsFunc(strings.Fields("python3 python node ruby perl java mvn gradle R julia gcc clang brew conda"), has) {
		return
	}
	f.readIn(prefix, strings.Fields(`bin lib lib64 libexec include share boot pyvenv.cfg release conf/security conf/logging
		ssl/cacert.pem Cellar opt etc/openssl@3/cert.pem etc/ca-certificates`)...)
	f.virtualEnvironment(prefix)
}

// versionManager handles pyenv and its kin, whose shims start the manager itself.
func (f *finder) versionManager(root string) {
	name := strings.TrimPrefix(filepath.Base(root), ".")
	upper := strings.ToUpper(name)
	switch {
	case root == f.home:
	case disk.Exists(filepath.Join(root, "installs")): // asdf and mise
		f.readIn(root, "installs", "plugins", "bin", "lib")
		f.set(upper+"_DATA_DIR", root)
		if versions := readSettings(filepath.Join(f.home, ".tool-versions")); versions != "" {
			f.Files[".tool-versions"] = []byte(versions)
		}
	case disk.Exists(filepath.Join(root, "versions")):
		// Without the hooks in pyenv.d, which rewrite the shims after pip install and fail if they cannot.
		f.readIn(root, "versions", "version", "libexec", "bin", "plugins")
		f.set(upper+"_ROOT", root)
		f.pass(upper + "_VERSION")
	}
}

// libraries hands on the part of the loader's search path that lies in what is
// shared already. An installation that was moved finds its own libraries only
// so, and would otherwise load the system's. A folder that a script can write
// must stay out, or its code would be loaded into bash ahead of the guard rails.
func (f *finder) libraries() {
	dirs := slices.DeleteFunc(filepath.SplitList(f.env["LD_LIBRARY_PATH"]), func(dir string) bool {
		shared := func(top string) bool { return grant.Within(f.resolved(dir), f.resolved(top)) }
		return !filepath.IsAbs(dir) || f.inProject(dir) || !shared("/usr") && !slices.ContainsFunc(f.Read, shared)
	})
	if len(dirs) > 0 {
		f.set("LD_LIBRARY_PATH", strings.Join(dirs, string(filepath.ListSeparator)))
	}
}
