package effects

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/checkpoint/shadow"
	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/effects/safefile"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// WithheldNote is the kind of the [vm.Note] on a call that a dry run did not
// perform. Its data says, as a string, what the call would have done.
const WithheldNote = "withheld"

// A dryRun sends a run's changes to a shadow. If the run may start scripts, the
// shadow is mounted over the granted folders, and host calls go through that
// mount too. A nil dryRun is a real run.
type dryRun struct {
	host   *Host
	shadow shadow.Shadow
	mounts bool

	mu      sync.Mutex
	box     *sandbox // nil until mounted
	folders []string // under the mount
	closed  bool
}

func newDryRun(h *Host) *dryRun {
	if h.config.DryRunDir == "" {
		return nil
	}
	return &dryRun{host: h, shadow: shadow.Shadow(filepath.Join(h.config.DryRunDir, "upper-1")), mounts: h.Offers(ir.ImportShell)}
}

// sandbox returns the one sandbox of a dry run, which has no network.
func (d *dryRun) sandbox() (*sandbox, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, ir.Errorf(ir.ECancelled, "the run's host is closed")
	}
	if d.box != nil {
		return d.box, nil
	}
	h := d.host
	if err := h.install(); err != nil {
		return nil, err
	}
	overlay := &confine.Overlay{Upper: string(d.shadow), Work: filepath.Join(h.config.DryRunDir, "work")}
	for _, g := range h.grants.Of(grant.FS) {
		if !g.ReadOnly && !h.hidden(g.Scope) {
			overlay.Folders = append(overlay.Folders, nearestFolder(g.Scope))
		}
	}
	overlay.Folders = outermost(overlay.Folders)
	overlay.Real = outermost(slices.DeleteFunc(slices.Concat(h.config.Hidden, []string{h.config.StateDir, h.cache()}), func(path string) bool {
		return path == "" || nearestFolder(path) != path
	}))
	var err error
	for _, folder := range overlay.Folders {
		err = cmp.Or(err, d.shadow.CopyUp(folder))
	}
	var box *confine.Sandbox
	if err == nil {
		box, err = h.newSandbox(confine.Options{Home: h.home(), Tmp: h.tmp(), Overlay: overlay})
	}
	if err != nil {
		return nil, ir.Errorf(ir.EUnconfined, "a dry run cannot keep scripts away from the real files here: %v", err).
			Hintf("grant narrower folders, or no sh; or run it for real and undo it with svm rollback")
	}
	d.box, d.folders = &sandbox{Sandbox: box, running: map[*script]bool{}}, overlay.Folders
	return d.box, nil
}

// nearestFolder returns the folder at path or, if there is none, above it.
func nearestFolder(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil && info.IsDir() && grant.Real(path) == path {
			break
		}
	}
	return path
}

func outermost(paths []string) (tops []string) {
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if !slices.ContainsFunc(tops, func(top string) bool { return grant.Within(path, top) }) {
			tops = append(tops, path)
		}
	}
	return tops
}

// prepare mounts the shadow if the run needs that. It comes before all else.
func (d *dryRun) prepare() (err error) {
	if d != nil && d.mounts {
		_, err = d.sandbox()
	}
	return err
}

func (d *dryRun) close() error {
	if d == nil {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed = true; d.box == nil {
		return nil
	}
	return d.box.Close()
}

// reach returns the name by which svm finds a path without links as the run sees it.
func (d *dryRun) reach(path string) string {
	switch {
	case d == nil:
	case d.mounts:
		return d.box.Root() + path
	case d.shadow.Has(path):
		return d.shadow.Path(path)
	}
	return path
}

// real follows the links of a path as the run sees them.
func (d *dryRun) real(path string) string {
	if d == nil || !d.mounts {
		return grant.Real(path)
	}
	return grant.RealUnder(d.box.Root(), path)
}

// find is reach for a path that may have links.
func (d *dryRun) find(path string) string {
	if d == nil {
		return path
	}
	return d.reach(d.real(path))
}

// divert leads a host call's file to the shadow.
func (d *dryRun) divert(place safefile.Place, readOnly bool) (safefile.Place, error) {
	if d == nil {
		return place, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch i := slices.IndexFunc(d.folders, func(folder string) bool { return grant.Within(place.Path, folder) }); {
	case i >= 0:
		// A link could take the place of anything below the mount, and lead out of it.
		place.Top, place.Via = d.folders[i], d.reach
	case readOnly && (d.mounts || !d.shadow.Has(place.Path)):
	case d.mounts:
		return place, d.host.fileError("write", place.Path, errors.New("it lies outside the dry run's folders"))
	default:
		if err := d.shadow.CopyUp(place.Path); err != nil {
			return place, d.host.fileError("write", place.Path, err)
		}
		place.Via = d.shadow.Path
	}
	return place, nil
}

// withhold stands in for a request or a tool, once that has passed its checks.
// The step gets the empty result of a skipped effect, and a model the reason.
func (s *scope) withhold(what string) (any, error) {
	s.call.Note(WithheldNote, s.vault.Redact(what))
	if s.call.ByModel {
		return nil, ir.Errorf(ir.EStepFailed, "this is a dry run, which makes no requests and calls no tools").Hintf("go on without it")
	}
	return nil, nil
}

// explain says why a script that needs the network failed, and reports whether it had to.
func (d *dryRun) explain(s *script, result *vm.ShellResult) bool {
	if d == nil || !s.info().Network {
		return false
	}
	s.call.Note(WithheldNote, "the script's use of the network")
	if result.Code != 0 {
		result.Hint = "a dry run has no network"
	}
	return true
}

// A FileChange is something that a dry run would do to a path.
type FileChange = shadow.Change

// DryRunChanges compares a dry run's files with the real ones. Paths in the
// working folder are relative to it, and secrets are redacted.
func (h *Host) DryRunChanges() []FileChange {
	name := func(path string) string { return h.vault.Redact(strings.TrimPrefix(h.short(path), "./")) }
	return h.dry.shadow.Changes(filepath.VolumeName(h.config.Cwd)+string(filepath.Separator), name, h.vault.Redact)
}
