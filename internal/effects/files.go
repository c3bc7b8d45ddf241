package effects

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/effects/safefile"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func (s *scope) read(ctx context.Context, args *vm.ReadArgs) (any, error) {
	place, err := s.locate(string(args.Path), true)
	if err != nil {
		return nil, err
	}
	f, err := place.Open()
	if errors.Is(err, fs.ErrNotExist) && !s.call.ByModel {
		return nil, ir.AsError(s.fileError("read", place.Path, err), ir.EStepFailed).Hintf("check the path; a relative one starts at the run's working folder")
	} else if err != nil {
		return nil, s.fileError("read", place.Path, err)
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Size() > s.contentLimit {
		return nil, tooLarge(s.short(place.Path), s.contentLimit)
	}
	part, err := s.collect(ctx, s.short(place.Path), f)
	if err != nil {
		return nil, s.fileError("read", place.Path, err)
	}
	return part, nil
}

func (s *scope) write(ctx context.Context, args *vm.WriteArgs) error {
	place, err := s.locate(string(args.Path), false)
	if err != nil {
		return err
	}
	if os.IsPathSeparator(args.Path[len(args.Path)-1]) {
		return s.fileError("write", place.Path, safefile.ErrFolder)
	}
	content, err := s.payload(args.Content, nil)
	if err != nil {
		return err
	}
	if !args.Append {
		s.keepSecrets(place, content)
	}
	r, err := content.open()
	if err != nil {
		return err
	}
	defer r.Close()
	if err := s.put(place, args.Append, contextReader{ctx, r}); err != nil {
		return s.fileError("write", place.Path, err)
	}
	return nil
}

// keepSecrets puts back the secrets that were redacted when this file was read.
func (s *scope) keepSecrets(place safefile.Place, content *payload) {
	if !slices.ContainsFunc(content.parts, func(p vm.Part) bool { return s.vault.Blanked(string(p.Text)) }) {
		return
	}
	f, err := place.Open()
	if err != nil {
		return // then the marks did not come from it
	}
	defer f.Close()
	original, _ := io.ReadAll(io.LimitReader(f, 2*vm.MaxInline))
	for i, part := range content.parts {
		content.parts[i].Text = vm.Bytes(s.vault.Restore(string(part.Text), string(original)))
	}
}

// locate follows a path's links and checks the file that it comes to.
func (s *scope) locate(name string, readOnly bool) (safefile.Place, error) {
	if name == "" || len(name) > 4096 || strings.ContainsRune(name, 0) {
		return safefile.Place{}, ir.Errorf(ir.EStepFailed, "%.200q is not a path", name)
	}
	given, err := grant.Abs(name, s.config.Cwd)
	if err != nil {
		return safefile.Place{}, err
	}
	need := grant.Grant{Kind: grant.FS, Scope: s.dry.real(given), ReadOnly: readOnly}
	if place, ok := s.ownFile(need); ok {
		return place, nil
	}
	if err := s.closed(need, filepath.Clean(given)); err != nil {
		return safefile.Place{}, err
	}
	if err := s.require(need); err != nil {
		return safefile.Place{}, err
	}
	if !readOnly && s.tools().Err != nil {
		return safefile.Place{}, s.tools().Err
	}
	// Starting from the outermost grant leaves no folder above that a run could replace.
	place := safefile.Place{Top: need.Scope, Path: need.Scope}
	for _, g := range s.grants.Of(grant.FS) {
		if grant.Within(place.Top, g.Scope) {
			place.Top = g.Scope
		}
	}
	return s.dry.divert(place, readOnly)
}

// ownFile finds a file that belongs to the run, and so needs no grant.
func (s *scope) ownFile(need grant.Grant) (safefile.Place, bool) {
	tops := []string{s.home(), s.tmp()}
	if need.ReadOnly {
		tops = append(tops, s.config.SkillDir)
		if s.config.EnvsDir != "" && grant.Within(need.Scope, s.config.EnvsDir) {
			tops = append(tops, s.environment().Expose()...)
		}
	}
	for _, top := range tops {
		if top != "" && grant.Within(need.Scope, top) {
			return safefile.Place{Top: top, Path: need.Scope}, true
		}
	}
	// What a script left in /tmp is in the private folder that it sees there.
	if need.ReadOnly && grant.Within(need.Scope, "/tmp") && !s.grants.Covers(need) {
		private := filepath.Join(s.tmp(), need.Scope[len("/tmp"):])
		if info, err := os.Lstat(private); err == nil && info.Mode().IsRegular() {
			return safefile.Place{Top: s.tmp(), Path: private}, true
		}
	}
	return safefile.Place{}, false
}

// closed returns why a path is out of reach even under a grant that covers it.
// Rules hold both for the file itself and for the name that it was given by.
func (s *scope) closed(need grant.Grant, given string) *ir.Error {
	if s.hidden(need.Scope) {
		err := ir.Errorf(ir.ECapDenied, "cannot %s: no grant reaches svm's own store or processes", s.doing(need))
		err.Fault = ir.FaultPermission
		return err.Hintf("use a path elsewhere")
	}
	for _, rule := range s.neverPaths {
		if (!rule.writesOnly || !need.ReadOnly) && (rule.glob.Match(need.Scope) || rule.glob.Match(given)) {
			return forbidden(rule.never, s.doing(need))
		}
	}
	if need.ReadOnly {
		return nil
	}
	protected := s.protected().Holding(need.Scope)
	if protected == "" && grant.Fold(filepath.Base(need.Scope)) == ".git" {
		if _, err := os.Lstat(need.Scope); err != nil {
			protected = need.Scope // a new file here would point git to settings elsewhere
		}
	}
	named := slices.ContainsFunc(s.grants, func(g grant.Grant) bool { return g.Covers(need) && grant.Within(g.Scope, protected) })
	if protected == "" && s.protected().Holding(given) != "" {
		protected = need.Scope
		named = slices.Contains(s.grants, need)
	}
	if protected == "" || named {
		return nil
	}
	if d := s.rules.Decide(need); d.Verdict == policy.Deny {
		s.record(d)
		return d.Err()
	}
	return s.lacking(s.short(protected)+" is protected, since other programs run or obey what it holds: only a grant that names it can change it",
		grant.Grant{Kind: grant.FS, Scope: protected})
}

func (h *Host) hidden(path string) bool {
	// Through /proc, svm would read its own memory and environment.
	return grant.Within(path, "/proc") || slices.ContainsFunc(h.config.Hidden, func(top string) bool {
		return grant.Within(grant.Fold(path), grant.Fold(top))
	})
}

// forbidden words a never rule's refusal.
func forbidden(rule ir.Never, doing string) *ir.Error {
	err := ir.Errorf(ir.EPolicyDenied, "the skill's never rule for %q does not let it %s", rule.Run+rule.Path+rule.Write, doing)
	if rule.From != "" {
		err.Message += ": " + rule.From
	}
	err.Fault = ir.FaultPermission
	return err.Hintf("no flag lifts this; do the job another way, or change the rule in the plan")
}

// folderFor returns the path to suggest a grant of. That is the file's folder,
// since its neighbours tend to be needed next, unless that gives away much more.
func (h *Host) folderFor(need grant.Grant) string {
	parent := filepath.Dir(need.Scope)
	if info, err := os.Stat(need.Scope); err == nil && info.IsDir() || need.Scope == h.config.Cwd {
		return need.Scope
	}
	inside := grant.Within(parent, h.config.Cwd)
	if grant.Within(realHome(), parent) || !inside && (need.ReadOnly || filepath.Dir(parent) == filepath.Dir(filepath.Dir(parent))) {
		return need.Scope
	}
	return parent
}

func (h *Host) fileError(verb, path string, err error) error {
	if _, known := errors.AsType[*ir.Error](err); known || errors.Is(err, context.Canceled) {
		return err
	}
	var detail *fs.PathError
	if errors.As(err, &detail) {
		err = detail.Err
	}
	failure := ir.Errorf(ir.EStepFailed, "cannot %s %s: %v", verb, h.short(path), err)
	if errors.Is(err, fs.ErrPermission) {
		failure.Fault, failure.Hint = ir.FaultPermission, "the grant covers it, but its owner and mode do not let this user"
	} else if errors.Is(err, safefile.ErrFolder) {
		failure.Hint = "name a file in it"
	}
	return failure
}
