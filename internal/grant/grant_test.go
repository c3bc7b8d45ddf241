//go:build unix

package grant

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

var spellings = map[string]string{
	"fs:.": "fs:/p", " fs:a/../b/:ro ": "fs:/p/b:ro", "fs:a:rw": "fs:/p/a", "fs:a:ro/": "fs:/p/a:ro/", "sh": "sh", "SH:git": "sh:git", "net:Example.COM.:8080": "net:example.com:8080",
	"net:[::1]:80": "net:[::1]:80", "net:::1": "net:::1", "net:*.a.b": "net:*.a.b", "env:A_*": "env:A_*", "mcp:a.*": "mcp:a",
	"fs": "", "fs:a:r": "", "fs:*.go": "", "sh:": "", "sh:git push": "", "net:https://a.b/": "", "net:a:0": "", "net:a*b": "",
	"secret:A=hunter2": "", "file:a": "", "fs:a\nb": "", "mcp:a.*.*": "", "mcp:a.get_*": "", "net:a..": "", "net:a..b": "",
	"net:8::0188.": "net:8::188", "net:::ffff:10.0.0.1.": "net:10.0.0.1", "net:fe80::1%eth0": "net:fe80::1%eth0", "net:[::1%a ]": "", "net:::1%a..": "",
}

func TestParse(t *testing.T) {
	for text, want := range spellings {
		g, err := Parse(text, "/p")
		if (err != nil) != (want == "") || err == nil && g.String() != want || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, %v, want %q", text, g, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if g, err := Parse(text, "/p"); err == nil && len(text) < maxText/2 {
			if again, err := Parse(g.String(), "/other"); err != nil || again != g {
				t.Fatalf("%q is %#v, and then %#v, %v", text, g, again, err)
			}
		}
	})
}

func TestMeet(t *testing.T) {
	for _, line := range []string{
		"fs:/a fs:/a/b:ro fs:/a/b:ro", "fs:/a:ro fs:/a/b fs:/a/b:ro", "fs:/a fs:/ab -", "sh sh:git sh:git", "sh:jq sh:git -",
		"net:*.a.b:1 net:c.a.b net:c.a.b:1", "net:*.a.b net:a.b -", "net:*.a.b net:xa.b -", "net:* net:10.0.0.1 -", "net:a:1 net:a:2 -",
		"env:A secret:* secret:A", "env:A* env:B -", "mcp:a mcp:a.b mcp:a.b", "mcp:a mcp:ab -", "sh secret:A -",
	} {
		words := strings.Fields(line)
		a, _ := Parse(words[0], "/")
		b, _ := Parse(words[1], "/")
		for _, pair := range [][2]Grant{{a, b}, {b, a}} {
			if g, ok := Meet(pair[0], pair[1]); ok != (words[2] != "-") || ok && g.String() != words[2] {
				t.Errorf("%s: got %v", line, g)
			}
		}
	}
}

func TestLinkInsideAWritableGrantIsNotFollowed(t *testing.T) {
	dir, outside := Real(t.TempDir()), Real(t.TempDir())
	if err := os.Symlink(outside, dir+"/link"); err != nil {
		t.Fatal(err)
	}
	for caps, want := range map[string]bool{"fs:link": true, "fs:link fs:.:ro": true, "fs:link fs:.": false} {
		if set, err := ParseSet(strings.Fields(caps), dir); err != nil || set.Covers(Grant{Kind: FS, Scope: outside}) != want {
			t.Errorf("%s: got %v, %v", caps, set, err)
		}
	}
}

func TestIsRelativeReadsAsParseDoes(t *testing.T) {
	for _, text := range []string{"fs:.", "FS:.", " fs: a", "fs: /a", "fs:~", "fs:~:ro", "fs:~/a", "fs:~a", "sh:git"} {
		here, _ := Parse(text, "/here")
		there, _ := Parse(text, "/there")
		if IsRelative(text) != (here != there) {
			t.Errorf("%q: got %v", text, IsRelative(text))
		}
	}
}

func TestLimits(t *testing.T) {
	for want, texts := range map[string][]string{
		"<nil>":         slices.Repeat([]string{"env:" + strings.Repeat("A", maxText-4)}, maxSet),
		"limit of 1000": slices.Repeat([]string{"sh"}, maxSet+1),
		"8 KiB":         {"fs:" + strings.Repeat("a/", maxText)},
	} {
		if _, err := ParseSet(texts, "/"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
