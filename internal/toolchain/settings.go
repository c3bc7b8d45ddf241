package toolchain

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/svm/svm/internal/disk"
)

// MaxSettings bounds the bytes of a tool's settings file.
const MaxSettings = 1 << 20

// readSettings returns a file's text, or nothing if it is absent, special or too large.
func readSettings(path string) string {
	data, _ := disk.ReadRegular(path, MaxSettings)
	return string(disk.Text(data))
}

// Settings reads files of key = value lines, such as .npmrc. The last of a key wins.
func Settings(files ...string) map[string]string {
	values := map[string]string{}
	for _, file := range files {
		for line := range strings.Lines(readSettings(file)) {
			if key, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && !strings.ContainsAny(key, "#;[") {
				values[strings.TrimSpace(key)] = unquote(value)
			}
		}
	}
	return values
}

// unquote returns a value without its quotes, or else without a comment after it.
func unquote(value string) string {
	value = strings.TrimSpace(value)
	for _, quote := range []string{`"`, "'"} {
		if rest, ok := strings.CutPrefix(value, quote); ok && strings.Contains(rest, quote) {
			return rest[:strings.LastIndex(rest, quote)]
		}
	}
	for _, comment := range []string{" ;", " #", "\t;", "\t#"} {
		value, _, _ = strings.Cut(value, comment)
	}
	return strings.TrimSpace(value)
}

// PipSettings returns what the user's files set for pip install, by the keys' usual names.
func PipSettings(env []string) map[string]string {
	home := Getenv(env, "HOME")
	config := cmp.Or(Getenv(env, "XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	sections := map[string]map[string][]string{"[global]": {}, "[install]": {}}
	for _, file := range []string{
		"/etc/xdg/pip/pip.conf", "/etc/pip.conf", filepath.Join(home, ".pip", "pip.conf"),
		filepath.Join(home, "Library", "Application Support", "pip", "pip.conf"), filepath.Join(config, "pip", "pip.conf"), Getenv(env, "PIP_CONFIG_FILE"),
	} {
		var section map[string][]string
		key, keyIndent := "", 0
		for line := range strings.Lines(strings.ReplaceAll(readSettings(file), "\r", "\n")) {
			text := strings.TrimSpace(line)
			indent, at := len(line)-len(strings.TrimLeft(line, " \t")), strings.IndexAny(text, "=:")
			switch {
			case text == "" || text[0] == '#' || text[0] == ';':
			case key != "" && indent > keyIndent: // the value goes on
				section[key] = append(section[key], unquote(text))
			case text[0] == '[':
				section, key = sections[text[:strings.IndexByte(text, ']')+1]], ""
			case at > 0 && section != nil:
				key = strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text[:at])), "_", "-"), "--")
				section[key], keyIndent = []string{unquote(text[at+1:])}, indent
			}
		}
	}
	values := map[string]string{}
	for _, name := range []string{"[global]", "[install]"} {
		for key, lines := range sections[name] {
			values[key] = strings.TrimSpace(strings.Join(lines, " "))
		}
	}
	return values
}
