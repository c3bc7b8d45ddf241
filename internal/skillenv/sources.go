package skillenv

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/toolchain"
	"github.com/svm/svm/ir"
)

// The installers' own defaults.
const (
	pythonIndex = "https://pypi.org/simple"
	pythonFiles = "https://files.pythonhosted.org"
	nodeIndex   = "https://registry.npmjs.org/"
)

// sources are the user's package indexes. The installers get only what is
// gathered here, and read no settings of the skill or the working folder.
type sources struct {
	environ []string
	hosts   []string // HOST:PORT

	uvEnv []string
	// uvSecret is true if an index's address holds a password or token.
	uvSecret bool
	npmrc    string
	read     []string // certificates and folders of packages
}

func findSources(environ []string, python, node bool, hosts []string) (*sources, error) {
	s := &sources{environ: environ}
	for _, host := range hosts {
		if err := s.allow("https://" + host); err != nil {
			return nil, err
		}
	}
	if python {
		if err := s.python(); err != nil {
			return nil, err
		}
	}
	if node {
		if err := s.node(); err != nil {
			return nil, err
		}
	}
	slices.Sort(s.hosts)
	s.hosts = slices.Compact(s.hosts)
	return s, nil
}

func (s *sources) getenv(names ...string) string {
	for _, name := range names {
		if value := toolchain.Getenv(s.environ, name); value != "" {
			return value
		}
	}
	return ""
}

// allow lets the installers reach an index, which may be a folder.
func (s *sources) allow(address string) error {
	u, err := url.Parse(address)
	switch {
	case filepath.IsAbs(address):
		s.read = append(s.read, address)
	case err == nil && u.Scheme == "file":
		s.read = append(s.read, u.Path)
	case err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https"):
		s.hosts = append(s.hosts, hostPort(u))
	default: // not shown, since it may hold a password
		return ir.Errorf(ir.EUsage, "a package index is neither an http or https address nor an absolute path").
			Hintf("check the index settings of uv, pip and npm, and --host")
	}
	return nil
}

func hostPort(u *url.URL) string {
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}

// python takes uv's settings where there are any, and otherwise pip's.
func (s *sources) python() error {
	config := cmp.Or(s.getenv("XDG_CONFIG_HOME"), filepath.Join(s.getenv("HOME"), ".config"))
	pip := toolchain.PipSettings(s.environ)
	main, extra, err := uvIndexes(s.getenv("UV_CONFIG_FILE"), filepath.Join(config, "uv", "uv.toml"), "/etc/uv/uv.toml")
	if err != nil {
		return err
	}
	main = cmp.Or(s.getenv("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"), main, pip["index-url"], pythonIndex)
	extra = cmp.Or(s.getenv("UV_INDEX", "UV_EXTRA_INDEX_URL", "PIP_EXTRA_INDEX_URL"), extra, pip["extra-index-url"])
	s.uvEnv = []string{"UV_DEFAULT_INDEX=" + main}
	if extra != "" {
		s.uvEnv = append(s.uvEnv, "UV_INDEX="+extra)
	}
	for _, index := range append(strings.Fields(extra), main) {
		if name, address, named := strings.Cut(index, "="); named && !strings.Contains(name, "/") {
			index = address
		}
		if err := s.allow(index); err != nil {
			return err
		}
		s.uvSecret = s.uvSecret || strings.ContainsAny(index, "@?")
	}
	for _, entry := range s.environ {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "UV_INDEX_") && (strings.HasSuffix(name, "_USERNAME") || strings.HasSuffix(name, "_PASSWORD")) {
			s.uvEnv, s.uvSecret = append(s.uvEnv, entry), true
		}
	}
	for _, name := range []string{"UV_HTTP_TIMEOUT", "UV_HTTP_RETRIES", "UV_INDEX_STRATEGY", "UV_EXCLUDE_NEWER"} {
		if value := s.getenv(name); value != "" {
			s.uvEnv = append(s.uvEnv, name+"="+value)
		}
	}
	if file := cmp.Or(s.getenv("SSL_CERT_FILE", "PIP_CERT", "REQUESTS_CA_BUNDLE"), pip["cert"]); filepath.IsAbs(file) {
		s.uvEnv, s.read = append(s.uvEnv, "SSL_CERT_FILE="+file), append(s.read, file)
	}
	if u, _ := url.Parse(pythonIndex); slices.Contains(s.hosts, hostPort(u)) {
		return s.allow(pythonFiles)
	}
	return nil
}

// uvIndexes reads the first of uv's settings files that exists.
func uvIndexes(files ...string) (main, extra string, err error) {
	type indexes struct {
		IndexURL      string   `toml:"index-url"`
		ExtraIndexURL []string `toml:"extra-index-url"`
	}
	for _, file := range files {
		data, err := disk.ReadRegular(file, toolchain.MaxSettings)
		if !disk.Exists(file) || file == os.DevNull {
			continue
		} else if err != nil {
			return "", "", disk.Explain(ir.EUsage, "read uv's settings", file, err)
		}
		var c struct {
			indexes
			Pip   indexes
			Index []struct {
				Name, URL         string
				Default, Explicit bool
			}
		}
		if err := toml.Unmarshal(disk.Text(data), &c); err != nil {
			return "", "", ir.Errorf(ir.EUsage, "cannot read uv's settings: %v", err).At(ir.Pos{File: file}).Hintf("correct the file")
		}
		main = cmp.Or(c.Pip.IndexURL, c.IndexURL)
		extras := append(c.Pip.ExtraIndexURL, c.ExtraIndexURL...)
		for _, index := range c.Index {
			if address := strings.TrimPrefix(index.Name+"="+index.URL, "="); index.Default {
				main = address
			} else if !index.Explicit {
				extras = append(extras, address)
			}
		}
		return main, strings.Join(extras, " "), nil
	}
	return "", "", nil
}

// node gathers the registries, their credentials and the certificates from npm's settings.
func (s *sources) node() error {
	values := toolchain.Settings("/etc/npmrc", cmp.Or(s.getenv("npm_config_userconfig", "NPM_CONFIG_USERCONFIG"), filepath.Join(s.getenv("HOME"), ".npmrc")))
	for _, key := range []string{"registry", "cafile"} {
		values[key] = cmp.Or(s.getenv("npm_config_"+key, "NPM_CONFIG_"+strings.ToUpper(key)), values[key])
	}
	values["registry"] = cmp.Or(values["registry"], nodeIndex)
	variable := regexp.MustCompile(`\$\{(\w+)\??\}`)
	for key, value := range values {
		value = variable.ReplaceAllStringFunc(value, func(ref string) string { return s.getenv(strings.Trim(ref, "${}?")) })
		switch {
		case value == "":
			continue
		case key == "registry" || strings.HasSuffix(key, ":registry"):
			if err := s.allow(value); err != nil {
				return err
			}
		case key == "cafile" || strings.HasSuffix(key, ":certfile") || strings.HasSuffix(key, ":keyfile"):
			if filepath.IsAbs(value) {
				s.read = append(s.read, value)
			}
		case !strings.HasPrefix(key, "//") && key != "ca" && key != "strict-ssl":
			continue
		}
		s.npmrc += fmt.Sprintf("%s=%q\n", key, strings.ReplaceAll(value, `\n`, "\n"))
	}
	return nil
}
