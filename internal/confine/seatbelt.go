//go:build unix

package confine

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// seatbeltBase is what programs need on macOS beside files. It leaves out the
// services that act for their caller: the keychain, the pasteboard, Launch
// Services, Apple events and name resolution.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork)
(allow process-info* signal (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc" "kern.ngroups" "kern.usrstack64" "kern.version"
    "sysctl.proc_cputype" "sysctl.proc_translated" "vm.loadavg"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.opendirectoryd.membership"
  "com.apple.bsd.dirhelper" "com.apple.logd"))
(allow ipc-posix-sem)
(allow file-read* (literal "/" "/dev/random" "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null" "/dev/zero") (subpath "/dev/fd"))
(allow file-read-metadata (literal "/dev" "/dev/stdin" "/dev/stdout" "/dev/stderr"))
`

// seatbeltProfile renders a view in Seatbelt's language, where the last rule
// that matches decides. Children can connect only to proxyPort, unless that is 0.
func seatbeltProfile(v *view, dir string, proxyPort int) string {
	var b strings.Builder
	b.WriteString(seatbeltBase)
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	rules := v.sorted()
	for _, r := range rules {
		under := "(subpath " + seatbeltString(r.path) + ")"
		switch r.access {
		case readable:
			line("(allow file-read* %s)\n(deny file-write* %[1]s)", under)
		case writable:
			line("(allow file-read* file-write* %s)", under)
			v.seatbeltProtection(r.path, line)
		case scratch:
			line("(allow file-read* file-write* %s)", under)
			line("(allow network-bind network-inbound (local unix-socket %s))", under)
			line("(allow network-outbound (remote unix-socket %s))", under)
		default:
			line("(deny file-read* file-write* %s)", under)
		}
	}
	line("(allow system-socket (socket-domain AF_UNIX))")

	// Paths resolve only if the folders on the way can be examined, and rules
	// by path hold only if those folders stay where they are.
	onTheWay := map[string]bool{}
	for _, p := range slices.Concat(slices.Collect(maps.Keys(v.rules)), slices.Collect(maps.Keys(v.links)), v.fixed(), []string{dir + "/."}) {
		_, isLink := v.links[p]
		onTheWay[p] = onTheWay[p] || isLink
		for p = parent(p); p != "/"; p = parent(p) {
			onTheWay[p] = true
		}
	}
	for _, p := range slices.Sorted(maps.Keys(onTheWay)) {
		if onTheWay[p] {
			line("(allow file-read-metadata (literal %s))", seatbeltString(p))
			if v.at(p).access == writable {
				line("(deny file-write-unlink file-write-create (literal %s))", seatbeltString(p))
			}
		}
	}
	if proxyPort != 0 {
		line(`(allow network-outbound (remote tcp "localhost:%d"))`, proxyPort)
	}
	return b.String()
}

// seatbeltProtection denies what is protected inside one grant. A deeper grant
// comes later in the profile, and so lifts the protection of what it names.
func (v *view) seatbeltProtection(root string, line func(string, ...any)) {
	for _, p := range v.fixed() {
		if p != root && within(p, root) {
			line("(deny file-write* (subpath %s))", seatbeltString(p))
		}
	}
	names := v.names
	if v.git {
		names = append(slices.Clip(names), ".git/hooks", ".git/config", ".git/config.worktree", ".git/commondir",
			".git/modules/*/hooks", ".git/modules/*/config", ".git/worktrees/*/config.worktree", ".git/worktrees/*/commondir")
	}
	anywhere := "^" + regexp.QuoteMeta(strings.TrimSuffix(root, "/")) + "/(.*/)?"
	leads := map[string]bool{}
	for _, name := range names {
		line("(deny file-write* (regex %s))", seatbeltString(anywhere+anyCase(name)+"(/|$)"))
		for lead := path.Dir(name); lead != "."; lead = path.Dir(lead) {
			// The grant may itself be the first part of the name, as .git is.
			if strings.HasSuffix(root, "/"+lead) {
				rest := anyCase(strings.TrimPrefix(name, lead))
				line("(deny file-write* (regex %s))", seatbeltString("^"+regexp.QuoteMeta(root)+rest+"(/|$)"))
			}
			if !strings.Contains(lead, "*") && !leads[lead] {
				leads[lead] = true
				line("(deny file-write-unlink file-write-create (regex %s))", seatbeltString(anywhere+anyCase(lead)+"$"))
			}
		}
	}
}

// anyCase returns a regular expression for a name in any case, where * is any path.
func anyCase(name string) string {
	var b strings.Builder
	for _, c := range strings.ToLower(name) {
		switch {
		case 'a' <= c && c <= 'z':
			fmt.Fprintf(&b, "[%c%c]", c, c-'a'+'A')
		case c == '*':
			b.WriteString(".+")
		default:
			b.WriteString(regexp.QuoteMeta(string(c)))
		}
	}
	return b.String()
}

func seatbeltString(s string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(s) + `"`
}
