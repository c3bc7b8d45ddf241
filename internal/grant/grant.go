// Package grant parses and compares capabilities, such as fs:./tmp or
// net:*.example.com. One type stands both for what is held and for what an
// effect needs.
package grant

import (
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/svm/svm/ir"
)

// A Kind is what stands before a grant's first colon.
type Kind string

// The kinds, each with the meaning of [Grant.Scope].
const (
	FS     Kind = "fs"     // an absolute path
	Shell  Kind = "sh"     // a program; empty is any
	Net    Kind = "net"    // a name, an address, *.NAME, or * for any name
	Env    Kind = "env"    // a variable, or a prefix and *
	Secret Kind = "secret" // likewise
	MCP    Kind = "mcp"    // SERVER or SERVER.TOOL
)

const forms = "grants are fs:PATH, fs:PATH:ro, sh, sh:PROGRAM, net:HOST[:PORT], env:NAME, secret:NAME and mcp:SERVER[.TOOL]"

const (
	maxText = 8 << 10 // bytes in one grant
	maxSet  = 1000    // grants in one list; comparing two lists costs the product of their sizes
)

// A Grant is one capability.
type Grant struct {
	Kind     Kind
	Scope    string
	Port     int  // net: 0 is any
	ReadOnly bool // fs
}

// Parse reads a grant. A relative path starts at dir; links are not followed.
func Parse(text, dir string) (Grant, error) {
	text = strings.TrimSpace(text)
	bad := func(problem string) *ir.Error {
		return ir.Errorf(ir.EUsage, "%.200q is not a grant: %s", text, problem)
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return Grant{}, bad("it holds a control character")
	}
	if len(text) > maxText {
		return Grant{}, bad("it is longer than 8 KiB")
	}
	g, colon := split(text)
	switch g.Kind {
	case FS:
		if g.Scope, g.ReadOnly = strings.CutSuffix(g.Scope, ":ro"); !g.ReadOnly {
			g.Scope = strings.TrimSuffix(g.Scope, ":rw")
		}
		if g.Scope == "" {
			return g, bad("it names no path").Hintf("fs:. is the working folder, and fs:.:ro only reads it")
		}
		if i := strings.LastIndexByte(g.Scope, ':'); i > 0 && isMode(g.Scope[i+1:]) {
			return g, bad("the modes are :ro and :rw, which is the default").Hintf("write fs:%s:ro to read, or fs:%[1]s to write too", g.Scope[:i])
		}
		path, err := Abs(g.Scope, dir)
		if star := strings.LastIndexByte(path, '*'); star >= 0 {
			// A real folder may have a star in its name.
			name, _, _ := strings.Cut(path[star:], separator)
			if _, err := os.Lstat(path[:star] + name); err != nil {
				return g, bad("a path takes no wildcard").Hintf("name a folder, which covers all that is in it")
			}
		}
		g.Scope = filepath.Clean(path)
		return g, err
	case Shell:
		if g.Scope == "*" {
			g.Scope = ""
		} else if colon && (g.Scope == "" || strings.ContainsAny(g.Scope, " *")) {
			return g, bad("sh: takes one program").Hintf("write sh for any command, or a name such as sh:git")
		}
	case Net:
		if !g.parseHost() {
			return g, bad("it needs a host, with no scheme or path").Hintf("write net:example.com, net:*.example.com or net:127.0.0.1:8080")
		}
	case Env, Secret:
		if name := strings.TrimSuffix(g.Scope, "*"); g.Scope != "*" && !IsName(name) {
			// The rest may be a value typed by mistake, so it is not repeated.
			text, _, _ = strings.Cut(text, "=")
			return g, bad("it needs a variable's name alone").Hintf("export the variable, then write %s:NAME", g.Kind)
		}
	case MCP:
		g.Scope = strings.TrimSuffix(g.Scope, ".*")
		if g.Scope == "" || strings.ContainsFunc(g.Scope, unicode.IsSpace) || g.Scope[0] == '.' {
			return g, bad("it names no server").Hintf("write mcp:SERVER or mcp:SERVER.TOOL")
		}
		if g.Scope != "*" && strings.Contains(g.Scope, "*") {
			return g, bad("a name takes no wildcard").Hintf("write mcp:SERVER for all its tools, or mcp:SERVER.TOOL for each")
		}
	default:
		return g, bad("unknown kind").Hintf(forms)
	}
	return g, nil
}

// split returns a grant's kind with all that follows it, and whether there is a colon.
func split(text string) (g Grant, colon bool) {
	kind, scope, colon := strings.Cut(text, ":")
	return Grant{Kind: Kind(strings.ToLower(strings.TrimSpace(kind))), Scope: strings.TrimSpace(scope)}, colon
}

// IsRelative reports whether what a grant allows depends on the working folder.
func IsRelative(text string) bool {
	g, _ := split(text)
	path := filepath.FromSlash(strings.TrimSuffix(strings.TrimSuffix(g.Scope, ":ro"), ":rw"))
	return g.Kind == FS && !filepath.IsAbs(path) && !inHome(path)
}

// isMode recognises attempts at a mode, which would otherwise pass as part of a path.
func isMode(s string) bool {
	switch strings.ToLower(s) {
	case "r", "w", "ro", "rw", "wo", "read", "write", "readonly", "read-only":
		return true
	}
	return false
}

// IsName reports whether s can name a shell variable.
func IsName(s string) bool {
	return s != "" && (s[0] < '0' || s[0] > '9') && !strings.ContainsFunc(s, func(r rune) bool {
		return r != '_' && (r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r))
	})
}

func (g *Grant) parseHost() bool {
	host := g.Scope
	if name, port, err := net.SplitHostPort(host); err == nil {
		n, err := strconv.ParseUint(port, 10, 16)
		if err != nil || n == 0 {
			return false
		}
		host, g.Port = name, int(n)
	}
	g.Scope = Host(host)
	if addr, err := netip.ParseAddr(g.Scope); err == nil {
		return addr.Zone() == "" || isDotted(strings.ToLower(addr.Zone()))
	}
	return g.Scope == "*" || isDotted(strings.TrimPrefix(g.Scope, "*."))
}

// isDotted reports whether name is plain words with one dot between each two.
func isDotted(name string) bool {
	return !strings.Contains("."+name+".", "..") && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}

// Host returns a name or an address in the form that grants hold it.
func Host(host string) string {
	host = strings.TrimSuffix(host, ".")
	if addr, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return addr.Unmap().String()
	}
	return strings.ToLower(host)
}

func isAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// String returns the grant in a form that means the same in any folder.
func (g Grant) String() string {
	if i := strings.LastIndexByte(g.Scope, ':'); g.Kind == FS && (i > 0 && isMode(g.Scope[i+1:]) || strings.TrimSpace(g.Scope) != g.Scope) {
		g.Scope += "/" // so that the end of its name is not taken for a mode, or trimmed
	}
	switch {
	case g.Scope == "":
		return string(g.Kind)
	case g.ReadOnly:
		return "fs:" + g.Scope + ":ro"
	case g.Port != 0:
		return "net:" + net.JoinHostPort(g.Scope, strconv.Itoa(g.Port))
	}
	return string(g.Kind) + ":" + g.Scope
}

// Flag returns the grant as a person in dir would type it.
func (g Grant) Flag(dir string) string {
	if g.Kind == FS {
		g.Scope = Short(g.Scope, dir)
	}
	return g.String()
}

// Covers reports whether g allows all that need does.
func (g Grant) Covers(need Grant) bool {
	if g.Kind != need.Kind && (g.Kind != Env || need.Kind != Secret) {
		return false
	}
	switch g.Kind {
	case FS:
		return Within(need.Scope, g.Scope) && (need.ReadOnly || !g.ReadOnly)
	case Shell:
		return g.Scope == "" || g.Scope == need.Scope
	case Net:
		// A wildcard stands for names only, so that each address is granted by itself.
		suffix, wild := strings.CutPrefix(g.Scope, "*")
		return (g.Port == 0 || g.Port == need.Port) &&
			(g.Scope == need.Scope || wild && strings.HasSuffix(need.Scope, suffix) && !isAddress(need.Scope))
	case MCP:
		return g.Scope == "*" || g.Scope == need.Scope || !strings.Contains(g.Scope, ".") && strings.HasPrefix(need.Scope, g.Scope+".")
	}
	prefix, wild := strings.CutSuffix(g.Scope, "*")
	return g.Scope == need.Scope || wild && strings.HasPrefix(need.Scope, prefix)
}

// Meet returns what both a and b allow, if there is anything.
func Meet(a, b Grant) (Grant, bool) {
	for _, g := range [...]Grant{a, b} {
		g.ReadOnly = a.ReadOnly || b.ReadOnly
		g.Port = max(a.Port, b.Port)
		if a.Kind == Secret || b.Kind == Secret {
			g.Kind = Secret
		}
		if a.Covers(g) && b.Covers(g) {
			return g, true
		}
	}
	return Grant{}, false
}

// Describe says in plain words what the grant allows a person in dir.
func (g Grant) Describe(dir string) string {
	switch g.Kind {
	case FS:
		place := Short(g.Scope, dir)
		switch place {
		case ".":
			place = "the working folder"
		case "~":
			place = "your home folder"
		case "/":
			place = "every file on this machine"
		}
		if g.ReadOnly {
			return "read " + place
		}
		return "read and change " + place
	case Shell:
		if g.Scope == "" {
			return "run any command, confined to the other grants"
		}
		return "run " + g.Scope + ", confined to the other grants"
	case Net:
		host := strings.Replace(g.Scope, "*.", "any host under ", 1)
		if host == "*" {
			host = "any public host"
		}
		if g.Port != 0 {
			host += " on port " + strconv.Itoa(g.Port)
		}
		return "connect to " + host
	case Env:
		return "read the variable " + g.Scope
	case Secret:
		return "use the variable " + g.Scope + " in commands and requests, without showing it to a model"
	}
	if server, tool, ok := strings.Cut(g.Scope, "."); ok {
		return "call the tool " + tool + " of the MCP server " + server
	}
	return "call any tool of the MCP server " + g.Scope
}

// LooksSecret reports whether secret: is the better grant to suggest for a variable.
func LooksSecret(name string) bool {
	for word := range strings.SplitSeq(strings.ToUpper(name), "_") {
		for _, ending := range []string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "KEY", "CREDENTIALS"} {
			if strings.HasSuffix(word, ending) {
				return true
			}
		}
	}
	return false
}

// Describe says in plain words what a grant allows, such as "read ./docs".
// Text that is no grant is returned as it is.
func Describe(capability string) string {
	cwd, _ := os.Getwd() // without it, paths are only spelt out in full
	g, err := Parse(capability, cwd)
	if err != nil {
		return capability
	}
	return g.Describe(cwd)
}
