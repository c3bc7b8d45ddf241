package effects

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/toolchain"
)

// plainCommand returns the script's arguments if it is one program in a fresh
// shell, so that bash would add nothing but its own start. Otherwise it returns nil.
func (s *script) plainCommand(guard *shell.Guard) []string {
	state := s.turn.State
	if s.turn.Service || s.turn.Home != "" || state.Folder != "" || len(state.Variables)+len(state.Unset)+len(state.Functions) > 0 {
		return nil
	}
	return guard.Plain(s.turn.Text)
}

// startDirectly starts a plain command without bash. If it returns nil then
// nothing has run, and bash is left to find a way or to say what is wrong.
func (s *script) startDirectly(ctx context.Context, box *sandbox, spec confine.Spec) *confine.Process {
	// The sandbox looks for a program among the real files, and only in absolute folders.
	search := filepath.SplitList(toolchain.Getenv(spec.Env, "PATH"))
	if s.plain == nil || !box.Tier().Isolated() || s.dry != nil || len(search) == 0 ||
		slices.ContainsFunc(search, func(dir string) bool { return !filepath.IsAbs(dir) }) {
		return nil
	}
	spec.Args, spec.Follower = s.plain, true
	spec.Env = append(slices.Clip(spec.Env), "PWD="+spec.Dir, "SHLVL=1")
	process, _ := box.Start(ctx, spec)
	return process
}
