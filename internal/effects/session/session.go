// Package session makes a run's scripts feel like one shell, although each is a
// fresh bash: it hands a script its values and the [State] that the last one
// left, and reads the state that it leaves in turn.
package session

import (
	"bytes"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/shell"
)

//go:embed driver.bash
var driverSource string

// Driver returns the argument for bash -c. It reads [Script.Input] from
// descriptor 3, and writes what [Left] reads to descriptor 4.
func Driver() string { return driver() }

var driver = sync.OnceValue(func() string {
	var b, names strings.Builder
	for line := range strings.Lines(driverSource) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			b.WriteString(line + " ")
		}
	}
	// This lists every variable without starting a process.
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_" {
		fmt.Fprintf(&names, `"${!%c@}" `, c)
	}
	return strings.NewReplacer("NAMES", names.String(), "DISARM", shell.Disarm).Replace(b.String())
})

// A Script is one turn of a session. None of its text may hold a NUL.
type Script struct {
	Text   string
	Values [][]string // for the arrays that [shell.Variable] names
	State  State
	// Home, if set, replaces the HOME that bash starts with.
	Home string
	// Service keeps the shell, and so what it started, alive after the script.
	Service bool
	// Stateless skips both reports, which cost more than most scripts do. It is
	// for a script that is known to leave the state as it found it.
	Stateless bool
}

// Input returns what the driver reads.
func (s Script) Input() []byte {
	var b bytes.Buffer
	if s.Stateless {
		b.WriteString("__svm_saved=yes\n") // the driver looks for this first
	}
	for i, words := range s.Values {
		fmt.Fprintf(&b, "%s=(); for ((__svm_at = 0; __svm_at < %d; __svm_at++)); do IFS= read -rd '' __svm_name <&3; %[1]s[__svm_at]=$__svm_name; done\n",
			shell.Variable(i), len(words))
	}
	switch {
	case s.Service:
		b.WriteString("__svm_end() { __svm_linger; }\n")
	case s.Stateless: // it has turned on no tracing to hide, and opening /dev/null takes the sandbox's guard
		b.WriteString(`__svm_end() { __svm_ending && :; builtin exit "$__svm_ends_with"; }` + "\n")
	default:
		b.WriteString("__svm_end() { __svm_exit; }\n")
	}
	// A script that was meant for another folder must not run in this one.
	b.WriteString("__svm_enter() { ")
	if folder := shell.Quote(string(s.State.Folder)); s.State.Folder != "" {
		fmt.Fprintf(&b, "builtin cd -- %s 2>/dev/null || { printf 'svm: the script did not run: %%s, where the last one ended, is gone or not granted; the next starts in %%s\\n' %[1]s \"$PWD\" >&2; exit 1; }; ", folder)
	}
	if old, ok := s.State.Variables["OLDPWD"]; ok && len(old.Values) == 1 {
		b.WriteString("OLDPWD=" + shell.Quote(string(old.Values[0])) + "; ") // cd has just replaced it
	}
	b.WriteString(":; }\n")
	if s.Home != "" {
		b.WriteString("HOME=" + shell.Quote(s.Home) + "\n")
	}
	s.State.restore(&b)
	b.WriteByte(0)
	for _, word := range slices.Concat(s.Values...) {
		b.WriteString(word + "\x00")
	}
	b.WriteString(s.Text + "\x00")
	return b.Bytes()
}

// restore writes bash that recreates a valid state and runs none of it.
func (s State) restore(b *bytes.Buffer) {
	for _, name := range s.Unset {
		b.WriteString("unset -v " + name + "\n")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Variables)) {
		v := s.Variables[name]
		b.WriteString("unset -v " + name + "\n")
		if strings.Contains(v.Flags, "A") {
			b.WriteString("declare -A " + name + "\n")
		}
		if v.isArray() {
			b.WriteString(name + "=(")
			for i, key := range v.Keys {
				fmt.Fprintf(b, " [%s]=%s", shell.Quote(string(key)), shell.Quote(string(v.Values[i])))
			}
			b.WriteString(")\n")
		} else {
			b.WriteString(name + "=" + shell.Quote(string(v.Values[0])) + "\n")
		}
		// Only now: with -i, assigning the value would evaluate it.
		if flags := strings.Trim(v.Flags, "aA"); flags != "" {
			b.WriteString("declare -" + flags + " " + name + "\n")
		}
	}
	if len(s.Functions) == 0 {
		return
	}
	b.WriteString("shopt -s extglob\n")
	for _, name := range slices.Sorted(maps.Keys(s.Functions)) {
		f := s.Functions[name]
		b.WriteString("eval " + shell.Quote(string(f.Text)) + "\n")
		if f.Exported {
			b.WriteString("export -f " + shell.Quote(name) + "\n")
		}
	}
	b.WriteString("shopt -u extglob\n")
}
