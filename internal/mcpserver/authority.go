package mcpserver

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/library"
	"github.com/svm/svm/internal/mcpsettings"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
)

// settings are read for each call, so that a grant that was withdrawn is gone at once.
func (s *Server) settings() (*mcpsettings.Serve, error) {
	all, err := mcpsettings.Load(s.config.Runner.Store.Dir())
	if err != nil {
		return nil, err
	}
	return &all.Serve, nil
}

// checkSettings finds at the start what would otherwise fail each call.
func (s *Server) checkSettings() error {
	if _, err := grant.ParseSet(s.config.Caps, s.config.Dir); err != nil {
		return err
	}
	models, err := s.config.Runner.Models()
	if err == nil && s.config.Model != "" {
		_, err = models.Open(s.config.Model)
	}
	if err != nil {
		return err
	}
	settings, err := s.settings()
	if err != nil {
		return err
	}
	caps := slices.Clone(settings.Caps)
	for skill := range maps.Values(settings.Skills) {
		caps = append(caps, skill.Caps...)
	}
	for agent := range maps.Values(settings.Agents) {
		caps = append(caps, agent.Caps...)
	}
	if _, err := grant.ParseSet(caps, s.config.Dir); err != nil {
		return ir.AsError(err, ir.EUsage).At(ir.Pos{File: mcpsettings.Path(s.config.Runner.Store.Dir())})
	}
	return nil
}

// folder returns the working folder of the agent's runs.
func (c *call) folder(settings *mcpsettings.Serve) string {
	return cmp.Or(mcpsettings.Folder(settings.Agents[c.agent].Dir), c.config.Dir)
}

// sharedGrants returns what all of the agent's runs are given.
func (c *call) sharedGrants(settings *mcpsettings.Serve) []string {
	return slices.Concat(c.config.Caps, settings.Caps, settings.Agents[c.agent].Caps)
}

// grants returns all that a new run of a skill is given.
func (c *call) grants(settings *mcpsettings.Serve, listed *library.Skill, skill *runner.Skill) ([]string, error) {
	caps := c.sharedGrants(settings)
	for key, given := range settings.Skills {
		folder := mcpsettings.Folder(key)
		// A repository could name its skill after one that the user trusts.
		if key == listed.Name && !listed.Project || filepath.IsAbs(folder) && grant.Within(listed.Path, grant.Real(folder)) {
			caps = append(caps, given.Caps...)
		}
	}
	remembered, _, err := c.config.Runner.RecallIn(skill, c.folder(settings))
	slices.Sort(caps)
	return append(caps, remembered...), err
}

const markPrefix = "mcp-"

// mark begins the conversation of each run that a server with these flags starts.
func (s *Server) mark() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %t", slices.Sorted(slices.Values(s.config.Caps)), s.config.Unconfined))
	return fmt.Sprintf("%s%x-", markPrefix, sum[:6])
}

// owns reports whether the agent may see a run and move it. A run keeps its
// grants, so taking up one that a person or a freer server started would widen
// the agent's own.
func (c *call) owns(settings *mcpsettings.Serve, run *store.Run) bool {
	if run.Agent != c.agent || !strings.HasPrefix(run.Conversation, markPrefix) || grant.Real(run.Input.Cwd) != grant.Real(c.folder(settings)) {
		return false
	}
	return strings.HasPrefix(run.Conversation, c.mark()) ||
		!run.Unconfined && runner.Uncovered(run.Grants, c.sharedGrants(settings), run.Input.Cwd) == nil
}

// ownRun returns one of the agent's runs. Another's is refused like one that
// does not exist, so that nothing is learnt of it.
func (c *call) ownRun(settings *mcpsettings.Serve, id string) (*store.Run, error) {
	run, err := c.config.Runner.Store.Run(id)
	if err == nil && (run == nil || !c.owns(settings, run)) {
		err = ir.Errorf(ir.EUsage, "this agent has no run %.140q: there is none, or it is another agent's", id).
			Hintf("resume with no arguments finds your unfinished runs")
	}
	return run, err
}
