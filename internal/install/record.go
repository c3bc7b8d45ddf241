package install

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/install/edit"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
)

const (
	recordVersion = 1
	maxRecord     = 256 << 20
)

// A record is what is installed, and all that is needed to take it back.
type record struct {
	Version int                     `json:"svm"`
	Agents  map[string]*agentRecord `json:"agents"`
	// Granted holds, by program, the remembered grants that installing added.
	Granted map[string][]string `json:"granted"`
}

type agentRecord struct {
	Skills []*Installed `json:"skills"`
	Ledger edit.Ledger  `json:"ledger"`
}

// Installed is a skill that one agent runs through svm.
type Installed struct {
	Name    string   `json:"name"`
	Path    string   `json:"path"`              // of the original, without links
	Project string   `json:"project,omitempty"` // where it is offered, if not everywhere
	Program string   `json:"program"`
	Caps    []string `json:"caps"` // relative paths start at each run's folder
	Tools   int      `json:"tools"`
	Places  []place  `json:"places,omitempty"` // where it is hidden; none if the agent never saw it
	Stub    string   `json:"stub,omitempty"`

	agreed bool // its grants are part of the plan in hand, so they may be given
}

func recordPath(s *store.Store) string { return filepath.Join(s.Dir(), "installed.json") }

func readRecord(s *store.Store) (*record, error) {
	r := &record{Version: recordVersion}
	data, err := disk.ReadRegular(recordPath(s), maxRecord)
	if err == nil {
		err = json.Unmarshal(data, r)
	}
	switch {
	case r.Version > recordVersion:
		return nil, ir.Errorf(ir.EStore, "%s has format %d", recordPath(s), r.Version).Hintf("use a newer svm")
	case err == nil && !r.sound():
		err = errors.New("it lacks entries that svm writes")
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, ir.Errorf(ir.EStore, "cannot read the record of what is installed, %s: %v", recordPath(s), err).
			Hintf("restore it from a backup, or remove it and svm's entries in the agents' settings")
	}
	if r.Agents == nil {
		r.Agents = map[string]*agentRecord{}
	}
	if r.Granted == nil {
		r.Granted = map[string][]string{}
	}
	return r, nil
}

func (r *record) sound() bool {
	for _, a := range r.Agents {
		if a == nil || slices.Contains(a.Skills, nil) || !a.Ledger.Sound() {
			return false
		}
	}
	return true
}

func (r *record) of(a *agent) agentRecord {
	if kept := r.Agents[a.name]; kept != nil {
		return *kept
	}
	return agentRecord{}
}

func (r *record) write(s *store.Store) error {
	var err error
	if len(r.Agents)+len(r.Granted) > 0 {
		data, _ := json.MarshalIndent(r, "", " ") // holds nothing that can fail to marshal
		err = edit.Replace(recordPath(s), append(data, '\n'))
	} else if disk.Exists(recordPath(s)) {
		err = os.Remove(recordPath(s))
	}
	if err != nil {
		return ir.Errorf(ir.EStore, "cannot write %s: %v", recordPath(s), err).Hintf("check the folder's permissions and free space")
	}
	return nil
}

// grant makes the remembered grants follow the installed skills. Those that the
// user remembered in another way are left as they are.
func (r *record) grant(s *store.Store) error {
	wanted := map[string]*Installed{}
	for _, a := range r.Agents {
		for _, skill := range a.Skills {
			if wanted[skill.Program] == nil || skill.agreed {
				wanted[skill.Program] = skill
			}
		}
	}
	all, err := s.Grants()
	if err != nil {
		return err
	}
	held := map[string]store.Remembered{}
	for _, g := range all {
		held[g.Program] = g
	}
	for program, added := range r.Granted {
		if g := held[program]; wanted[program] == nil {
			if g.Caps = without(g.Caps, added); len(g.Caps) == 0 {
				err = s.Forget(program)
			} else {
				err = s.Remember(g)
			}
			if err != nil {
				return err
			}
			delete(r.Granted, program)
		}
	}
	var fresh []store.Remembered
	for program, skill := range wanted {
		if added := without(skill.Caps, held[program].Caps); len(added) > 0 && skill.agreed {
			r.Granted[program] = append(without(r.Granted[program], added), added...)
			fresh = append(fresh, store.Remembered{Program: program, Skill: skill.Name, Origin: skill.Path, Caps: append(held[program].Caps, added...)})
		}
	}
	if err := r.write(s); err != nil { // first, so that no grant is ever unaccounted for
		return err
	}
	for _, g := range fresh {
		if err := s.Remember(g); err != nil {
			return err
		}
	}
	return nil
}

func without(list, drop []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(drop, item) })
}
