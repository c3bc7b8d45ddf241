// Package effects performs a run's host calls: files, a confined shell, HTTP,
// variables and tools, each held to the run's grants and policy.
//
// Make a [Host] with [New], call [Host.Preflight], and hand the Host to a run as
// its [vm.Effects]. Package hostcalls offers a part of this to other programs.
package effects

import (
	"context"
	"io"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Config describes one run's world. Paths are absolute.
type Config struct {
	Grants  grant.Set
	Program *ir.Program
	// Skill is how the user named the skill, for hints.
	Skill string
	// Cwd is the working folder. The default is the process's.
	Cwd string
	// SkillDir holds the skill's files, which are always readable.
	SkillDir string
	// StateDir holds the run's private home and temporary folders, and is made
	// when a script first needs it. Keep it for as long as the run can go on. By
	// default it is a temporary folder that Close removes.
	StateDir string
	// CheckpointDir receives the earlier state of each file that the run changes,
	// for a rollback. No grant may reach it. By default nothing is kept.
	CheckpointDir string
	// DryRunDir makes this a dry run, and receives its changes in place of the real
	// files. It lies inside StateDir. Requests and tools are withheld, and scripts
	// have no network.
	DryRunDir string
	// EnvsDir holds the skills' own environments. By default there are none.
	EnvsDir string
	// CacheDir holds build caches, such as Go's, that outlive the run. Each
	// program has its own. By default they go with the private home.
	CacheDir string
	// Hidden lists what no grant reaches, such as svm's store. The folders above
	// may lie inside it.
	Hidden []string
	// Blobs keeps results longer than [vm.MaxInline]. Without it they are refused.
	Blobs Blobs
	// Unconfined lets scripts run with the user's full rights where the system
	// cannot confine them, unless a policy limits files or hosts. By default they
	// are refused there.
	Unconfined bool
	// Policy sets ceilings over the grants. By default there are none.
	Policy *policy.Rules
	// Environ is where granted variables come from, as NAME=value. The default is
	// the process's environment.
	Environ []string
	// Variables replace those of Environ for the run alone. Unlike Environ, they
	// have no say in which tools svm looks for and shares, so they may be a stranger's.
	Variables map[string]string
	// Results caches what pure scripts give. By default each is run.
	Results Results
	// Middleware wraps every call; the first is outermost.
	Middleware []Middleware
	// Tools performs the calls to MCP tools that are granted. By default no
	// server is known.
	Tools Handler
	// CloseTools, if set, ends what Tools started when the Host is closed.
	CloseTools func()
}

// Blobs stores content by its SHA-256, in hexadecimal.
type Blobs interface {
	Put(r io.Reader) (hash string, size int64, err error)
	Open(hash string) (io.ReadCloser, error)
}

// A Handler performs a call, as [vm.Effects] describes. A script's exit code
// and a response's status are results; an error says that there is no result.
type Handler = func(ctx context.Context, call *vm.Call) (any, error)

// Middleware adds to a [Handler]. It sees secrets only as references.
type Middleware func(next Handler) Handler
