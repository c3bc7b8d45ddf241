//go:build unix

package pathrule

import "testing"

func TestGlobs(t *testing.T) {
	for _, test := range []struct {
		pattern, path string
		want          bool
	}{
		{".env", "/dist/p/a/.env", true},
		{".env", "/elsewhere/.env", true},
		{".env", "/dist/p/.env.example", false},
		{"*.pem", "/dist/p/keys/a.pem", true},
		{"dist/", "/dist/p/dist/a/b", true},
		{"dist", "/dist/p/src", false},
		{"./a", "/dist/p/b/a", false},
		{"conf/*.yml", "/dist/p/conf/a.yml", true},
		{"conf/*.yml", "/dist/p/x/conf/a.yml", false},
		{"**/gen/*.go", "/dist/p/x/gen/a.go", true},
		{"src/**/*.lock", "/dist/p/src/a.lock", true},
		{"/elsewhere/**", "/elsewhere/a", true},
		{"*/key", "/dist/p/a/key", true},
		{"*/key", "/dist/key", false},
		{"/*/key", "/dist/key", true},
		{"[!a].key", "/dist/p/b.key", true},
		{"[!a].key", "/dist/p/a.key", false},
		{"a[", "/dist/p/a[", true},
	} {
		if g, err := Compile(test.pattern, "/dist/p"); err != nil || g.Match(test.path) != test.want {
			t.Errorf("%s on %s: want %v (%v)", test.pattern, test.path, test.want, err)
		}
	}
}
