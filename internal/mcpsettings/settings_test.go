package mcpsettings

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestLoad(t *testing.T) {
	for text, want := range map[string]string{
		"":         "",
		"serve:\n": "",
		"\ufeffsvm: 1\r\nserve:\r\n  caps: [sh]\r\n":  "",
		"serve: {skills: {~/skills: {caps: [sh]}}}":   "",
		"svm: 2\nlater: 1":                            "format 2",
		"mcpServers: {}":                              `mcp.yaml:1: there is no key "mcpServers"`,
		"serve: {}\n---\nserve: {elicitation: false}": "more than one",
		strings.Repeat("#", maxFile+1):                "over the limit",
		"servers: {a: {}}":                            "either a command or a url",
		"servers: {a.b: {command: x}}":                "cannot name a server",
		"servers: {a: {url: localhost:80}}":           "not an HTTP address",
		"serve: {skills: {./a: {}}}":                  "another folder in each project",
		"serve: {agents: {a: {dir: src}}}":            "not a whole path",
	} {
		home := t.TempDir()
		if err := os.WriteFile(Path(home), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		s, err := Load(home)
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) || err == nil && !s.Serve.Elicitation {
			t.Errorf("%.80q: got %+v, %v", text, s, err)
		}
	}
}
