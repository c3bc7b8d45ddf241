package model

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/yamlfile"
	"github.com/svm/svm/ir"
)

const (
	settingsVersion = 1
	settingsHint    = "correct the file; its keys are svm, model, prices and providers, as docs/models.md shows"
	maxFile         = 1 << 20 // of the settings, or a profile
)

// Settings are the user's choices about models: the content of settings.yaml.
type Settings struct {
	Version   int                 `yaml:"svm"`
	Model     Names               `yaml:"model"` // the default; several are a cascade
	Prices    map[string]Price    `yaml:"prices"`
	Providers map[string]Provider `yaml:"providers"`

	home string // where profiles are kept
}

// Names is one model's name or a list of them.
type Names []string

// UnmarshalYAML reads a name or a list.
func (n *Names) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*n = Names{node.Value}
		return nil
	}
	return node.Decode((*[]string)(n))
}

const apiAnthropic = "anthropic"

// Provider is a server of models.
type Provider struct {
	API    string `yaml:"api"` // anthropic, or by default openai
	URL    string `yaml:"url"`
	KeyEnv string `yaml:"key_env"` // the variable that holds the key
	// MaxTokens bounds each reply.
	MaxTokens int `yaml:"max_tokens"`
	// RequestsPerMinute bounds the requests of all the processes that share the store.
	RequestsPerMinute float64 `yaml:"requests_per_minute"`

	keyRequired bool
}

// Price is in US dollars for a million tokens. A cache price that is left out is the input price.
type Price struct {
	Input      float64  `yaml:"input"`
	Output     float64  `yaml:"output"`
	CacheRead  *float64 `yaml:"cache_read"`
	CacheWrite *float64 `yaml:"cache_write"`
}

// Cost returns what the usage costs in dollars. With no price, it is what the provider says.
func (p Price) Cost(u chat.Usage) float64 {
	if p == (Price{}) {
		return u.Cost
	}
	cost := float64(u.Input)*p.Input + float64(u.Output)*p.Output
	if p.CacheRead != nil {
		cost += float64(u.CacheRead) * (*p.CacheRead - p.Input)
	}
	if p.CacheWrite != nil {
		cost += float64(u.CacheWrite) * (*p.CacheWrite - p.Input)
	}
	return cost / 1e6
}

// Default returns the model for a run that names none.
func (s *Settings) Default() string { return cmp.Or(strings.Join(s.Model, ","), Caller) }

// Load reads the settings in svm's home, which need not have any.
func Load(home string) (*Settings, error) {
	s, path := &Settings{home: home}, filepath.Join(home, "settings.yaml")
	if err := yamlfile.Load(path, maxFile, settingsVersion, s, settingsHint); err != nil {
		return nil, err
	}
	if err := s.check(); err != nil {
		return nil, ir.Errorf(ir.EUsage, "%v", err).At(ir.Pos{File: path}).Hintf("%s", settingsHint)
	}
	return s, nil
}

func (s *Settings) check() error {
	for _, name := range slices.Sorted(maps.Keys(s.Prices)) {
		p := s.Prices[name]
		for _, price := range []*float64{&p.Input, &p.Output, p.CacheRead, p.CacheWrite} {
			if price != nil && (*price < 0 || math.IsNaN(*price) || math.IsInf(*price, 0)) {
				return fmt.Errorf("the prices of %s must be numbers from 0 up", name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Providers)) {
		if problem := s.Providers[name].problem(name); problem != "" {
			return fmt.Errorf("provider %s %s", name, problem)
		}
	}
	return nil
}

func (p Provider) problem(name string) string {
	_, builtin := builtinProvider(name)
	u, err := url.Parse(p.URL)
	switch {
	case name == Caller || strings.ContainsAny(name, "/, "):
		return "needs another name, which is not caller and has no slash, comma or space"
	case (p.URL != "" || !builtin) && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https"):
		return "needs a url such as http://127.0.0.1:8080/v1"
	case p.API != "" && p.API != "openai" && p.API != apiAnthropic:
		return "needs an api of openai or anthropic"
	case p.KeyEnv != "" && !grant.IsName(p.KeyEnv):
		return "needs the bare name of a variable in key_env, not the key itself" // which is not shown
	case p.RequestsPerMinute < 0 || math.IsNaN(p.RequestsPerMinute):
		return "needs a requests_per_minute above 0"
	case p.MaxTokens < 0:
		return "needs a max_tokens above 0"
	}
	return ""
}
