package model

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func load(t *testing.T, text string) (*Settings, error) {
	t.Helper()
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "settings.yaml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(home)
}

func TestDefaultModel(t *testing.T) {
	for text, want := range map[string]string{
		"": Caller, "# nothing yet\n": Caller, "model:\n": Caller, "model: a/b\n---\n": "a/b",
		"\ufeffsvm: 1\r\nmodel: [a/b, caller]\r\n": "a/b,caller",
	} {
		if s, err := load(t, text); err != nil || s.Default() != want {
			t.Errorf("%q gave %+v, %v", text, s, err)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for text, want := range map[string]string{
		"models: a/b":                           `:1: there is no key "models"`,
		"providers: [a]":                        ":1: the value must be keys and values",
		"svm: 2\nnew: 1":                        "format 2",
		"model: a/b\n---\nmodel: c/d":           "more than one",
		"prices: {a/b: {input: $3}}":            "`$3` must be a number",
		"prices: {a/b: {input: .nan}}":          "from 0 up",
		"providers: {p: {url: localhost:8080}}": "needs a url",
		"providers: {p: {}}":                    "needs a url",
		"providers: {openai: {key_env: sk-1}}":  "not the key itself",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sk-1") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestBadNames(t *testing.T) {
	t.Setenv("OPENROUTER_API_KEY", "")
	t.Setenv("PATH", t.TempDir())
	for name, want := range map[string]string{
		"gpt": "no model", "ollama": "no model", "ollama/a,": "no model", "openrouter/a/b": "needs a key",
		"caller,ollama/a": "the last", "claude/sonnet": "not on the PATH", "codex/--x": "cannot name", strings.Repeat("ollama/a,", 4) + Caller: "at most",
	} {
		if _, err := (&Settings{home: t.TempDir()}).Open(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestABuiltInKeyStaysWithItsURL(t *testing.T) {
	s, err := load(t, "providers: {openai: {url: 'http://127.0.0.1:1/v1'}, openrouter: {max_tokens: 9}}")
	if err != nil {
		t.Fatal(err)
	}
	if got := s.KeyVariables("openai/a, openrouter/b,caller"); len(got) != 1 || got[0] != "OPENROUTER_API_KEY" {
		t.Fatalf("keys = %q", got)
	}
}

func TestOllamaHost(t *testing.T) {
	for host, want := range map[string]string{"": "http://127.0.0.1:11434/v1", "[::1]:9": "http://[::1]:9/v1", "box": "http://box:11434/v1", "https://box/": "https://box/v1"} {
		if got := ollamaURL(host); got != want {
			t.Errorf("%q gave %s", host, got)
		}
	}
}
