package runner

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/bundle"
	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Export says how a run is packed.
type Export struct {
	Key    string   // a file with the private key to sign with, if any
	Reveal []string // variables that look like secrets and are not
}

// Export writes a stored run to a bundle, which appears whole or not at all.
func (r *Runner) Export(ctx context.Context, id, path string, e Export) (*bundle.Seal, error) {
	proof, err := r.prove(ctx, id)
	if err != nil {
		return nil, err
	}
	src := bundle.Source{Run: proof.Run, Program: proof.Program, Journal: &proof.Journal, Blobs: r.Store.Blobs().Open, Secrets: secretsOf(proof, e.Reveal)}
	if e.Key != "" {
		if src.Key, err = bundle.LoadKey(e.Key); err != nil {
			return nil, err
		}
	}
	if _, err := os.Lstat(path); err == nil && !bundle.Is(path) {
		return nil, ir.Errorf(ir.EUsage, "%s exists, and is not a bundle", path).Hintf("name another file with -o")
	}
	var seal *bundle.Seal
	err = disk.Create(filepath.Dir(path), disk.Options{Mode: 0o600}, func(w io.Writer) (_ string, err error) {
		seal, err = bundle.Write(ctx, w, src)
		return filepath.Base(path), err
	})
	return seal, disk.Explain(ir.EUsage, "write", path, err)
}

// secretsOf returns the values that a run should not hold. Those of secret:
// grants never reach a journal, but one given with env:, or found in a file, may have.
func secretsOf(proof *bundle.Bundle, reveal []string) map[string]string {
	const shortest = 8 // a shorter value would be found by chance
	secrets := map[string]string{}
	granted, _ := grant.ParseSet(proof.Run.Grants, proof.Attempt.Cwd) // they were parsed for the run
	consider := func(name, value string) {
		secret := grant.LooksSecret(name) || granted.Of(grant.Secret).Covers(grant.Grant{Kind: grant.Secret, Scope: name})
		if secret && len(value) >= shortest && !slices.Contains(reveal, name) {
			secrets[name] = value
		}
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		consider(name, value)
	}
	for _, call := range proof.Attempt.Calls {
		if call.Kind != evidence.Env || call.State != evidence.Succeeded || granted.Of(grant.Secret).Covers(grant.Grant{Kind: grant.Secret, Scope: call.Target}) {
			continue
		}
		var body struct{ Reply struct{ Value vm.Bytes } }
		if json.Unmarshal([]byte(proof.Journal[call.Answer.Seq].Body), &body) == nil {
			consider(call.Target, string(body.Reply.Value))
		}
	}
	return secrets
}

// Prove checks a stored run, or the bundle at a path, from its first entry to
// its last. It returns nil if there is neither.
func (r *Runner) Prove(ctx context.Context, target string) (*bundle.Bundle, error) {
	if bundle.Is(target) {
		return bundle.Open(ctx, target, bundle.Options{CacheDir: r.Store.CacheDir()})
	}
	if run, err := r.Store.Run(target); run == nil {
		return nil, err
	}
	proof, err := r.prove(ctx, target)
	if err != nil {
		return nil, err
	}
	blobs, err := bundle.Blobs(ctx, proof.Program, &proof.Journal)
	for _, hash := range blobs {
		var blob io.ReadCloser
		if blob, err = r.Store.Blobs().Open(hash); err == nil {
			_, err = io.Copy(io.Discard, blob) // which checks its hash
			blob.Close()
		}
		if err != nil {
			break
		}
	}
	return proof, err
}

func (r *Runner) prove(ctx context.Context, id string) (*bundle.Bundle, error) {
	run, skill, err := r.findWithSkill(id)
	if err != nil {
		return nil, err
	}
	var journal vm.MemoryJournal
	for e, err := range r.Store.Journal(run).Entries(ctx) {
		if err != nil {
			return nil, err
		}
		journal = append(journal, e)
	}
	if len(journal) == 0 && (run.Error != nil || run.Outcome == store.Running) {
		return nil, ir.Errorf(ir.EUsage, "run %s never began, so it has no journal", id).Hintf("svm trace %s says why", id)
	}
	module, err := skill.module()
	if err != nil {
		return nil, err
	}
	proof, err := bundle.Replay(ctx, module, journal, about(run))
	if err == nil && run.Finished() && !proof.Attempt.Finished {
		err = ir.Errorf(ir.EReplayDiverged, "run %s is recorded as %s, but its journal has lost its end", id, run.Outcome).Hintf("svm doctor checks the store")
	}
	return proof, err
}

// ReplayAny is [Runner.Replay] for a stored run or the bundle at a path.
func (r *Runner) ReplayAny(ctx context.Context, target string) (*Report, error) {
	if !bundle.Is(target) {
		return r.Replay(ctx, target)
	}
	b, err := r.Prove(ctx, target)
	if err != nil {
		return nil, err
	}
	run := &store.Run{ID: b.Run.ID, Detail: store.Detail{Input: vm.Input{Cwd: b.Attempt.Cwd}, RolledBack: b.Run.RolledBack}}
	replayed := report(run, r.newSkill(b.Program, "", Ref{Path: target}), b.Result)
	if replayed.Next != "" { // it cannot go on here, and a stranger's bundle must not word an approval
		replayed.Next = "svm verify " + Quote(target)
	}
	return replayed, nil
}
