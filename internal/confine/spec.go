// Package confine starts child processes that the operating system holds to
// a set of paths and to one way out to the network.
//
// A run makes one [Sandbox] with [New] and calls [Sandbox.Start] for each step,
// each with its own [Spec]. Steps may overlap. Nothing is executed again and
// no hook in main is needed. docs/sandbox.md states what holds on each system.
package confine

import (
	"context"
	"io"
	"net"
	"os"
	"time"
)

// A Tier is a set of operating system features that confinement rests on.
type Tier string

// The tiers. The zero Tier asks for the best one that confines.
const (
	Full       Tier = "full"       // Linux: namespaces, Landlock and seccomp
	Namespaces Tier = "namespaces" // Linux without Landlock
	Landlock   Tier = "landlock"   // Linux without namespaces, as in most containers
	Seatbelt   Tier = "seatbelt"   // macOS
	Unconfined Tier = "unconfined" // no boundary; never chosen unless asked for
)

// Witnessed reports whether a [Witness] hears of changes in this tier.
func (t Tier) Witnessed() bool { return t != Seatbelt && t != Unconfined }

// Isolated reports whether each step has a namespace of processes to itself.
func (t Tier) Isolated() bool { return t == Full || t == Namespaces }

// Network is the children's only way out. A *proxy.Server is one.
type Network interface {
	// Serve answers HTTP proxy requests until the listener is closed.
	Serve(net.Listener) error
	// DialContext connects to an address if it is granted. The sandbox calls it
	// when a child connects to a loopback port that the run does not listen on.
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// Options are what the steps of a run share.
type Options struct {
	// Home and Tmp are the run's private folders. New creates them and the
	// caller removes them. Children can write both at their own paths, even
	// inside a hidden folder. Where mounts allow, Tmp is /tmp as well.
	Home, Tmp string
	// Network serves the children's connections. Nil means no way out.
	Network Network
	// Tier forces a tier, or with Unconfined gives up the boundary.
	Tier Tier
	// Overlay, if set, keeps the children's changes away from the real files.
	Overlay *Overlay

	landlockLimit int // lets tests use no more of Landlock than an older kernel has
}

// An Overlay lays private folders over real ones for as long as a sandbox lasts.
// It needs Linux with namespaces, and [New] fails without it.
type Overlay struct {
	// Folders are canonical, and none lies inside another.
	Folders []string
	// Upper takes the changes, in overlayfs's format. It has a folder for each
	// of Folders, at that one's own path below it.
	Upper string
	// Work is for the kernel. It is on Upper's file system, and the sandbox empties it.
	Work string
	// Real lists canonical folders that stay as they are, and can be changed for real.
	Real []string
}

// A Witness is told of each change to a writable path before it is made. It
// makes the change by calling do, or refuses with an error of its own. Paths are
// canonical; one that is empty stands for a place outside the writable paths.
type Witness interface {
	// Write is for making something, opening a file to write, and giving it another name.
	Write(path string, do func() error) error
	// Adjust is for changing a mode, an owner, times or extended attributes.
	Adjust(path string, do func() error) error
	Remove(path string, do func() error) error
	Move(from, to string, exchange bool, do func() error) error
}

// Paths say what a child may touch beside the system's own programs and
// libraries. They are absolute and may pass through links. Those in Write,
// Read and Expose are skipped if they do not exist, or lead elsewhere than when
// the sandbox first saw them. A path that is new to it is trusted, so resolve a
// narrower path and check it against the run's grants before passing it.
type Paths struct {
	Write []string // files and folders to read and write
	Read  []string // files and folders to read; Write wins where they overlap
	// Hide lists what can be neither read nor written, even inside Write or
	// Read. Only Home, Tmp and Expose show through.
	Hide []string
	// Expose lists read-only paths that may lie inside Hide, such as a skill's
	// files unpacked in the store. They stay read-only inside Write.
	Expose []string
	// Protect lists what cannot be created, changed, removed or moved inside
	// Write, whether or not it exists, nor replaced by moving a parent. A
	// relative entry, such as ".claude/settings.json", holds at any depth. A
	// Write entry at or below a protected path lifts the protection there.
	Protect []string
	// ProtectGit protects the hooks of every repository inside Write and the
	// settings that make git run a program. Other settings, such as remotes and
	// upstream branches, can still be changed with git, and git init and git
	// clone work. Leave .git/hooks and .git/config out of Protect to get that.
	ProtectGit bool
}

// Limits bound one step with all its descendants. Zero means no limit.
type Limits struct {
	Time      time.Duration
	Memory    int64 // resident bytes
	Processes int
}

// Spec describes one child.
type Spec struct {
	Paths
	// Args are the program and its arguments. A bare name is looked up in Env's PATH.
	Args []string
	// Env is the whole environment, as NAME=value; the last of a name wins. The
	// sandbox sets HOME, TMPDIR and the proxy variables over it.
	Env []string
	// Dir is the working folder. If no path covers it, it looks empty or unreadable.
	Dir string
	// Stdin, Stdout and Stderr are as in os/exec; nil is the null device.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// ExtraFiles become descriptors 3 and up. The caller closes them after Start.
	ExtraFiles []*os.File
	Limits     Limits
	// Follower keeps the child from leading its session and its group, as a shell
	// would, if the tier is [Tier.Isolated]. A leader cannot start another of either.
	Follower bool
	// Witness hears of the child's changes, if the tier is [Tier.Witnessed].
	Witness Witness
}

// Result is how a child ended.
type Result struct {
	// Code is the exit code, or 128 plus the number of the fatal signal.
	Code int
	// Refused lists the first few writes that were refused, where the system
	// tells, so that an error can name the grant that would allow them.
	Refused []Refusal
}

// A Refusal is a path that a child was not allowed to change.
type Refusal struct {
	Path      string
	Protected bool // inside a writable path, but protected
}

// Report says what holds on this machine.
type Report struct {
	Tier       Tier        `json:"tier"`             // Unconfined if New would refuse
	Reason     string      `json:"reason,omitempty"` // why no better tier is available
	Guarantees []Guarantee `json:"guarantees"`
}

// A Guarantee is one claim about confined children.
type Guarantee struct {
	Name   string `json:"name"`
	Holds  bool   `json:"holds"`
	Detail string `json:"detail"`
}
