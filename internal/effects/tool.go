package effects

import (
	"context"
	"encoding/json"

	"github.com/svm/svm/internal/effects/secrets"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// tool hands a granted call to [Config.Tools]. Secrets are put into its
// arguments, and taken out of its result.
func (s *scope) tool(ctx context.Context, call vm.Call, args vm.ToolArgs) (any, error) {
	if err := s.require(grant.Grant{Kind: grant.MCP, Scope: args.Server + "." + args.Tool}); err != nil {
		return nil, err
	}
	if s.dry != nil {
		return s.withhold("a call to the tool " + args.Server + "." + args.Tool)
	}
	if s.config.Tools == nil {
		return nil, &ir.Error{Code: ir.EEnvDepMissing, Fault: ir.FaultDependency, Message: "no MCP server named " + args.Server + " is configured"}
	}
	expanded, err := s.expand(string(args.Args), secrets.EscapeJSON)
	if err != nil {
		return nil, err
	}
	args.Args, call.Args = json.RawMessage(expanded), &args
	result, err := s.config.Tools(ctx, &call)
	if err != nil || s.vault.Empty() {
		return result, err
	}
	data, err := json.Marshal(result)
	if err != nil {
		return nil, err
	}
	clean := s.vault.Redact(string(data))
	if !json.Valid([]byte(clean)) {
		return clean, nil // the secret was a number in it
	}
	return json.RawMessage(clean), nil
}
