package model

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/internal/chat/agentcli"
	"github.com/svm/svm/internal/locks"
	"github.com/svm/svm/ir"
)

// filler returns the model with this name, without its profile.
func (s *Settings) filler(name string) (*filler, error) {
	f := &filler{name: name, price: s.Prices[name], style: Style{Decoding: decodeSchema, Tools: toolsNative}}
	prefix, id, _ := strings.Cut(name, "/")
	provider, ok := s.provider(prefix)
	if !ok && agentcli.Knows(prefix) {
		client, err := agentcli.New(prefix, id)
		if err != nil {
			return nil, ir.Errorf(ir.EUsage, "%s: %v", name, err).Hintf("install %s and log in, or choose another --model", prefix)
		}
		f.client, f.style.Tools = client, toolsPrompted
		f.noTools.Store(true)
		return f, nil
	}
	if !ok || id == "" {
		return nil, ir.Errorf(ir.EUsage, "there is no model %q", name).
			Hintf("use caller, claude, codex, pi, or PROVIDER/NAME with anthropic, openai, openrouter, ollama or a provider from the settings")
	}
	key := strings.TrimSpace(os.Getenv(provider.KeyEnv))
	if key == "" && provider.keyRequired {
		return nil, ir.Errorf(ir.EUsage, "%s needs a key", name).Hintf("set %s, or answer its requests yourself with --model caller", provider.KeyEnv)
	}
	endpoint := chat.Endpoint{BaseURL: provider.URL, Key: key, Model: id, MaxTokens: provider.MaxTokens}
	if s.home != "" {
		endpoint.Limited = locks.NewRate(filepath.Join(s.home, "locks"), provider.URL, provider.RequestsPerMinute)
	}
	if provider.API == apiAnthropic {
		f.client = &chat.Anthropic{Endpoint: endpoint, Bearer: provider.KeyEnv == anthropicTokenEnv}
	} else {
		f.client, f.blind = &chat.OpenAI{Endpoint: endpoint}, provider.URL != chat.OpenAIBaseURL
	}
	return f, nil
}

// Client returns one model's endpoint, for conversations that are not slots.
func (s *Settings) Client(name string) (chat.Client, error) {
	if name != Caller {
		f, err := s.filler(name)
		if err != nil {
			return nil, err
		} else if !f.noTools.Load() {
			return f.client, nil
		}
	}
	return nil, ir.Errorf(ir.EUsage, "%s has no API that takes tools", name).Hintf("name a model as PROVIDER/NAME")
}

// KeyVariables returns the variables that hold the keys of a model or a cascade.
func (s *Settings) KeyVariables(names string) []string {
	var variables []string
	for name := range strings.SplitSeq(names, ",") {
		prefix, _, _ := strings.Cut(strings.TrimSpace(name), "/")
		if provider, _ := s.provider(prefix); provider.KeyEnv != "" {
			variables = append(variables, provider.KeyEnv)
		} else {
			variables = append(variables, agentcli.KeyVariables(prefix)...)
		}
	}
	return variables
}

// provider returns the provider with this name. Settings for a built-in one
// change only what they state, but its key never goes to another URL unasked.
func (s *Settings) provider(name string) (Provider, bool) {
	own, configured := s.Providers[name]
	p, builtin := builtinProvider(name)
	if own.URL != "" {
		own.API, own.keyRequired = cmp.Or(own.API, p.API), own.KeyEnv != ""
		return own, true
	}
	p.KeyEnv, p.MaxTokens, p.RequestsPerMinute = cmp.Or(own.KeyEnv, p.KeyEnv), own.MaxTokens, own.RequestsPerMinute
	return p, builtin || configured
}

const anthropicTokenEnv = "ANTHROPIC_AUTH_TOKEN"

// builtinProvider follows the variables that each provider's own SDK reads.
func builtinProvider(name string) (Provider, bool) {
	switch name {
	case "openai":
		base := os.Getenv("OPENAI_BASE_URL")
		return Provider{URL: cmp.Or(base, chat.OpenAIBaseURL), KeyEnv: "OPENAI_API_KEY", keyRequired: base == ""}, true
	case apiAnthropic:
		base := os.Getenv("ANTHROPIC_BASE_URL")
		p := Provider{API: apiAnthropic, URL: cmp.Or(base, chat.AnthropicBaseURL), KeyEnv: "ANTHROPIC_API_KEY", keyRequired: base == ""}
		if os.Getenv(p.KeyEnv) == "" && os.Getenv(anthropicTokenEnv) != "" {
			p.KeyEnv = anthropicTokenEnv
		}
		return p, true
	case "openrouter":
		return Provider{URL: chat.OpenRouterBaseURL, KeyEnv: "OPENROUTER_API_KEY", keyRequired: true}, true
	case "ollama":
		return Provider{URL: ollamaURL(strings.TrimSpace(os.Getenv("OLLAMA_HOST")))}, true
	}
	return Provider{}, false
}

// ollamaURL reads OLLAMA_HOST, which is a URL or HOST[:PORT].
func ollamaURL(host string) string {
	if strings.Contains(host, "://") {
		return strings.TrimRight(host, "/") + "/v1"
	}
	u := url.URL{Host: host}
	return "http://" + net.JoinHostPort(cmp.Or(u.Hostname(), "127.0.0.1"), cmp.Or(u.Port(), "11434")) + "/v1"
}
