// Package mcpsettings reads mcp.yaml in svm's home: what svm serve grants, and
// which other MCP servers a skill may be granted.
package mcpsettings

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/svm/svm/internal/yamlfile"
	"github.com/svm/svm/ir"
)

const (
	version = 1
	maxFile = 1 << 20
)

// Settings is the content of mcp.yaml.
type Settings struct {
	Version int               `yaml:"svm"`
	Serve   Serve             `yaml:"serve"`
	Servers map[string]Server `yaml:"servers"`
}

// Serve holds the settings of svm serve.
type Serve struct {
	Caps []string `yaml:"caps"` // for every skill
	// Skills holds further grants, by a skill's name or by a folder that holds it.
	Skills map[string]Skill `yaml:"skills"`
	Agents map[string]Agent `yaml:"agents"`
	// Sampling and Elicitation say whether a client that offers them is taken up on it.
	Sampling    bool `yaml:"sampling"`
	Elicitation bool `yaml:"elicitation"`
}

// Skill holds what svm serve gives one skill.
type Skill struct {
	Caps []string `yaml:"caps"`
}

// Agent holds what svm serve gives one agent's runs.
type Agent struct {
	Caps []string `yaml:"caps"`
	Dir  string   `yaml:"dir"` // their working folder, in place of the server's
}

// Server is another MCP server. It has a Command or a URL. In Args and in the
// values of Env and Headers, ${NAME} stands for a variable of svm's environment.
type Server struct {
	Command string            `yaml:"command"`
	Args    []string          `yaml:"args"`
	Env     map[string]string `yaml:"env"`
	Dir     string            `yaml:"dir"`
	URL     string            `yaml:"url"`
	Headers map[string]string `yaml:"headers"`
}

// Path returns the settings file of the store in home.
func Path(home string) string { return filepath.Join(home, "mcp.yaml") }

// Load reads the settings in svm's home, which need not have any.
func Load(home string) (*Settings, error) {
	s, at := &Settings{Serve: Serve{Sampling: true, Elicitation: true}}, ir.Pos{File: Path(home)}
	if err := yamlfile.Load(at.File, maxFile, version, s, "correct the file; its keys are svm, serve and servers, as docs/mcp.md shows"); err != nil {
		return nil, err
	}
	if e := s.check(); e != nil {
		return nil, e.At(at)
	}
	return s, nil
}

func (s *Settings) check() *ir.Error {
	for name, server := range s.Servers {
		address, err := url.Parse(server.URL)
		switch {
		case name == "" || strings.ContainsAny(name, "., "):
			return ir.Errorf(ir.EUsage, "%q cannot name a server", name).Hintf("leave out dots, commas and spaces")
		case (server.Command == "") == (server.URL == ""):
			return ir.Errorf(ir.EUsage, "server %s needs either a command or a url", name).Hintf("give it one of the two")
		case server.URL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
			return ir.Errorf(ir.EUsage, "the url of server %s is not an HTTP address", name).Hintf("write it like https://example.com/mcp")
		}
	}
	for key := range s.Serve.Skills {
		if strings.ContainsAny(key, `/\`) && !filepath.IsAbs(Folder(key)) {
			return ir.Errorf(ir.EUsage, "%s under skills would be another folder in each project", key).Hintf("give a skill's name, or a path that starts at / or ~")
		}
	}
	for name, agent := range s.Serve.Agents {
		if agent.Dir != "" && !filepath.IsAbs(Folder(agent.Dir)) {
			return ir.Errorf(ir.EUsage, "the dir of agent %s is not a whole path", name).Hintf("start it at / or ~")
		}
	}
	return nil
}

// Folder returns a path from the settings, with the home folder in place of a leading ~.
func Folder(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}
