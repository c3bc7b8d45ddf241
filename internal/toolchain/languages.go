package toolchain

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/svm/svm/internal/disk"
)

func (f *finder) certificates() {
	for _, name := range strings.Fields(`SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE
		PIP_CERT GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS CARGO_HTTP_CAINFO AWS_CA_BUNDLE`) {
		for _, path := range filepath.SplitList(f.env[name]) {
			f.read(path)
		}
		f.pass(name)
	}
}

// golang shares the module cache, read-only. The build cache is not shared,
// since a skill could put code in it that the user's next build would link.
func (f *finder) golang() {
	settings, ownSettings := f.folder("XDG_CONFIG_HOME", ".config"), ".config"
	if runtime.GOOS == "darwin" {
		ownSettings = "Library/Application Support"
		settings = filepath.Join(f.home, ownSettings)
	}
	saved := Settings(filepath.Join(settings, "go", "env"))
	value := func(name string) string { return cmp.Or(f.env[name], saved[name]) }
	gopath, _, _ := strings.Cut(cmp.Or(value("GOPATH"), filepath.Join(f.home, "go")), string(filepath.ListSeparator))
	flags := value("GOFLAGS")
	if modules := cmp.Or(value("GOMODCACHE"), filepath.Join(gopath, "pkg", "mod")); f.read(modules) {
		f.set("GOMODCACHE", modules)
	} else {
		flags += " -modcacherw" // or the private home could not be removed
	}
	f.set("GOFLAGS", strings.TrimSpace(flags))
	f.set("GOCACHE", f.cache("go-build"))
	for _, name := range []string{"GOPROXY", "GOPRIVATE", "GOTOOLCHAIN", "CGO_ENABLED"} {
		f.passURL(name, value(name))
	}
	f.Files[ownSettings+"/go/telemetry/mode"] = []byte("off")
}

func (f *finder) python() {
	f.pass("VIRTUAL_ENV", "CONDA_PREFIX")
	for _, venv := range []string{f.env["VIRTUAL_ENV"], filepath.Join(f.dir, ".venv"), filepath.Join(f.dir, "venv")} {
		f.virtualEnvironment(venv)
	}
	// Packages from pip install --user stay importable, and new ones go to the private home.
	versions, _ := os.ReadDir(filepath.Join(f.home, ".local", "lib"))
	for _, version := range versions {
		site := filepath.Join(".local", "lib", version.Name(), "site-packages")
		if users := filepath.Join(f.home, site); f.read(users) {
			f.Files[filepath.Join(site, "user.pth")] = []byte(users + "\n")
		}
	}
	f.passURL("PIP_INDEX_URL", cmp.Or(f.env["PIP_INDEX_URL"], PipSettings(f.host.Env)["index-url"]))
	f.set("PIP_DISABLE_PIP_VERSION_CHECK", "1")
}

// virtualEnvironment makes the interpreter behind a virtual environment readable.
// A skill may have written the environment, so only a real Python installation counts.
func (f *finder) virtualEnvironment(venv string) {
	if !filepath.IsAbs(venv) || !disk.Exists(filepath.Join(venv, "pyvenv.cfg")) {
		return
	}
	link := filepath.Join(venv, "bin", "python")
	bin := filepath.Dir(f.resolved(link))
	if bin == f.resolved(filepath.Dir(link)) { // a copy rather than a link
		bin = f.resolved(Settings(filepath.Join(venv, "pyvenv.cfg"))["home"])
	}
	libraries, _ := os.ReadDir(filepath.Join(bin, "..", "lib"))
	for _, library := range libraries {
		if strings.HasPrefix(library.Name(), "python") && disk.Exists(filepath.Join(bin, "..", "lib", library.Name(), "os.py")) && !f.inProject(bin) {
			f.installation(bin)
			// uv names an interpreter through a link for its minor version.
			if first, err := os.Readlink(link); err == nil && filepath.Dir(f.resolved(first)) == bin {
				f.read(first)
			}
			return
		}
	}
}

func (f *finder) node() {
	if volta := f.folder("VOLTA_HOME", ".volta"); f.read(filepath.Join(volta, "tools")) {
		f.readIn(volta, "layout.v3", "layout.v4")
		f.set("VOLTA_HOME", volta)
	}
	f.passURL("npm_config_registry", cmp.Or(f.env["npm_config_registry"], f.env["NPM_CONFIG_REGISTRY"],
		Settings(filepath.Join(f.home, ".npmrc"))["registry"]))
	f.set("npm_config_update_notifier", "false")
}

// rust gives cargo a home of its own, since the user's holds registry tokens,
// and links the downloaded crates into it.
func (f *finder) rust() {
	if rustup := f.folder("RUSTUP_HOME", ".rustup"); f.read(filepath.Join(rustup, "toolchains")) {
		f.readIn(rustup, "settings.toml", "update-hashes") // which rustup would try to make
		f.set("RUSTUP_HOME", rustup)
		f.pass("RUSTUP_TOOLCHAIN")
	}
	if registry := filepath.Join(f.folder("CARGO_HOME", ".cargo"), "registry"); f.read(registry) {
		f.Links[".cargo/registry"] = registry
	}
}
