package effects

import (
	"context"
	"encoding/json"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// variable is the need to use a variable, which env: and secret: both meet.
func variable(name string) grant.Grant { return grant.Grant{Kind: grant.Secret, Scope: name} }

// secretValues returns the variables that are secret: by a grant, or because
// the policy allows them only so. One that is granted both ways is secret.
func (h *Host) secretValues() map[string]string {
	named := append(h.grants.Of(grant.Secret), h.config.Policy.Narrow(h.grants).Of(grant.Secret)...)
	values := map[string]string{}
	for name, value := range h.environ {
		if named.Covers(variable(name)) {
			values[name] = value
		}
	}
	return values
}

func (s *scope) getenv(args *vm.EnvArgs) (any, error) {
	if !grant.IsName(args.Name) {
		return nil, ir.Errorf(ir.EStepFailed, "%.100q cannot name a variable", args.Name)
	}
	if err := s.require(variable(args.Name)); err != nil {
		return nil, err
	}
	value, set := s.environ[args.Name]
	if !set {
		return nil, nil
	}
	if ref := s.vault.Reference(args.Name); ref != "" {
		return vm.Bytes(ref), nil
	}
	// A step's caps, or a called skill's rules, may allow only secret: for a
	// variable that the run holds in the open, and so has no reference for.
	if open := (grant.Grant{Kind: grant.Env, Scope: args.Name}); value != "" {
		if err := s.require(open); err != nil {
			return nil, err
		}
	}
	return vm.Bytes(s.vault.Conceal(value)), nil
}

// expand replaces references by the secrets' values, if this call may use them.
func (s *scope) expand(text string, escape func(string) string) (string, error) {
	for _, name := range s.vault.Named(text) {
		if err := s.require(variable(name)); err != nil {
			return "", err
		}
	}
	return s.vault.Expand(text, escape), nil
}

// AdoptSecrets honours the references that a run got from the host that it began on.
func (h *Host) AdoptSecrets(ctx context.Context, j vm.Journal) {
	if h.vault.Empty() {
		return
	}
	for event, err := range vm.Events(ctx, h.config.Program, j) {
		var ref string
		if err == nil && event.Kind == vm.EntryEnd && event.Import == ir.ImportEnv && json.Unmarshal(event.Value, &ref) == nil {
			h.vault.Adopt(ref)
		}
	}
}
