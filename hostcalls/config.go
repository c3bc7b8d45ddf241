// Package hostcalls gives a run its effects: files, a confined shell, HTTP and
// variables, each held to the run's grants.
//
// Read the grants with [ParseGrants], and call [Run].
package hostcalls

import (
	"context"
	"io"

	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Config describes one run's world.
type Config struct {
	Grants Grants

	// Cwd is the working folder. The default is the process's.
	Cwd string
	// SkillDir holds the skill's files, which are always readable.
	SkillDir string
	// StateDir holds the run's private home and temporary folders, and is made
	// when a script first needs it. Keep it for as long as the run can go on. By
	// default it is a temporary folder that lasts for the sitting.
	StateDir string
	// Hidden lists what no grant reaches, such as where journals are kept.
	// SkillDir and StateDir may lie inside it.
	Hidden []string

	// Blobs keeps results longer than [vm.MaxInline]. Without it they are refused.
	Blobs Blobs
	// Unconfined lets scripts run with the user's full rights where the system
	// cannot confine them. By default they are refused there.
	Unconfined bool
	// Environ is where granted variables come from, as NAME=value. The default is
	// the process's environment.
	Environ []string

	// Middleware wraps every call; the first is outermost.
	Middleware []Middleware
	// Tools performs the calls to MCP tools that are granted. By default no
	// server is known.
	Tools Handler
}

// Blobs stores content by its SHA-256, in hexadecimal.
type Blobs interface {
	Put(r io.Reader) (hash string, size int64, err error)
	Open(hash string) (io.ReadCloser, error)
}

// A Handler performs a call, as [vm.Effects] describes. A script's exit code
// and a response's status are results; an error says that there is no result.
type Handler func(ctx context.Context, call *vm.Call) (any, error)

// Middleware adds to a [Handler]. It sees secrets only as references.
type Middleware func(next Handler) Handler

func (c Config) of(program *ir.Program) effects.Config {
	full := effects.Config{
		Grants: c.Grants.set, Program: program, Cwd: c.Cwd, SkillDir: c.SkillDir, StateDir: c.StateDir, Hidden: c.Hidden,
		Blobs: c.Blobs, Unconfined: c.Unconfined, Environ: c.Environ, Tools: c.Tools,
	}
	for _, wrap := range c.Middleware {
		full.Middleware = append(full.Middleware, func(next effects.Handler) effects.Handler { return wrap(next) })
	}
	return full
}
