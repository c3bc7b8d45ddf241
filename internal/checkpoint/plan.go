package checkpoint

import (
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/svm/svm/ir"
)

// What a rollback does to a path.
const (
	Restored = "restored"
	Removed  = "removed"
	Moved    = "moved"
)

// A Change is one thing that a rollback does.
type Change struct {
	Path   string `json:"path"`
	Action string `json:"action"`
	From   string `json:"from,omitempty"` // if it is moved back
}

// A Conflict is someone else's work that a rollback would overwrite.
type Conflict struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// A Plan is a rollback that has changed nothing yet.
type Plan struct {
	Changes   []Change
	Conflicts []Conflict
	// Remarks lists what cannot be undone. [Plan.Apply] may add to it.
	Remarks []Remark
	// Kept is set by [Plan.Apply] to a folder with copies of the files that it
	// overwrote and that may not have been the run's.
	Kept string

	log      *Log
	chosen   map[*record]bool
	ignored  map[*record]bool     // chosen, but with nothing to restore
	arrivals map[string][]*record // the chosen moves, oldest first, by the paths that they filled
	atRisk   []string
	joined   map[inode]string // a restored name of each file that had several
}

// Plan works out how to undo the changes of one call and all later ones.
func (l *Log) Plan(call uint32) (*Plan, error) {
	p := &Plan{log: l, chosen: map[*record]bool{}, ignored: map[*record]bool{}, joined: map[inode]string{}, arrivals: map[string][]*record{}}
	if !l.Exists() {
		return p, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.load(); err != nil {
		return nil, storeError(err)
	}
	for _, r := range l.records {
		if r.live && r.Call >= call {
			if p.chosen[r] = true; r.Op == opMove {
				p.arrivals[string(r.To)] = append(p.arrivals[string(r.To)], r)
				if r.Exchange {
					p.arrivals[string(r.Path)] = append(p.arrivals[string(r.Path)], r)
				}
			}
		} else if r.Op == opRemark && r.Remark.Call >= call {
			p.Remarks = append(p.Remarks, *r.Remark)
		}
	}
	p.spare(l.root)
	if err := p.inspect(l.root, false); err != nil {
		return nil, err
	}
	for _, r := range l.records {
		if p.chosen[r] && r.State.Content != nil {
			if err := l.contents.use(r.State, func(io.Reader) error { return nil }); err != nil {
				return nil, ir.Errorf(ir.EStore, "cannot restore %s: %v", r.Path, err).Hintf("nothing was changed; restore %s from a backup", l.dir)
			}
		}
	}
	return p, nil
}

// undone returns the node's records that a plan undoes, oldest first.
func (n *node) undone(p *Plan) []*record {
	return slices.DeleteFunc(slices.Clone(n.records), func(r *record) bool { return !p.chosen[r] })
}

func moves(records []*record) bool {
	return slices.ContainsFunc(records, func(r *record) bool { return r.Op == opMove })
}

func (p *Plan) remark(path, what string) {
	if remark := (Remark{Kind: File, What: path + " " + what}); !slices.Contains(p.Remarks, remark) {
		p.Remarks = append(p.Remarks, remark)
	}
}

// spare takes out of the plan what others still need, such as a folder that one
// step made while an earlier one, which overlapped it, wrote there too. It
// returns the index of the last record at or under n that stays.
func (p *Plan) spare(n *node) (last int) {
	if n.name == ".git" {
		p.spareObjects(n)
	}
	for _, child := range n.children {
		last = max(last, p.spare(child))
	}
	below, moved := last, moves(n.undone(p))
	for _, r := range n.records {
		if r.index < below && !r.State.exists() && !moved {
			delete(p.chosen, r)
		}
		if r.live && !p.chosen[r] {
			last = max(last, r.index)
		}
	}
	return last
}

// holds reports whether a record at or under the node passes a test.
func (n *node) holds(test func(*record) bool) bool {
	for _, child := range n.children {
		if child.holds(test) {
			return true
		}
	}
	return slices.ContainsFunc(n.records, test)
}

func (p *Plan) conflict(path, why string) {
	p.Conflicts, p.atRisk = append(p.Conflicts, Conflict{path, why}), append(p.atRisk, path)
}

// inspect compares the paths under n with how the run left them. inside says
// that n or a folder above it is itself rolled back.
func (p *Plan) inspect(n *node, inside bool) error {
	for _, child := range n.sorted() {
		if !child.holds(func(r *record) bool { return p.chosen[r] }) {
			continue
		}
		path, records := child.path(), child.undone(p)
		if path != filepath.Dir(path) || len(records) > 0 {
			now, _, err := look(path)
			switch {
			case err != nil:
				return ir.Errorf(ir.EStepFailed, "cannot look at %s: %v", path, err)
			case len(records) > 0:
				p.compare(child, records, now, inside)
			case now.exists() && now.Kind != folder:
				if child.holds(func(r *record) bool { return p.chosen[r] && (r.State.exists() || r.node.left.exists()) }) {
					p.Conflicts = append(p.Conflicts, Conflict{path, "is no longer a folder"})
				}
				continue
			}
		}
		if err := p.inspect(child, inside || len(records) > 0); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) compare(n *node, records []*record, now *state, inside bool) {
	path, first, left, moved := n.path(), records[0].State, n.left, moves(records)
	// This counts saves that are already undone: undoing one brought the edit back.
	between := slices.ContainsFunc(n.records, func(r *record) bool {
		return r.index > records[0].index && r.edited && r.State.exists() && !r.State.same(first)
	})
	edited := (left.Late || !left.same(now)) && (moved || !first.same(now))
	plain := !moved && !inside && !slices.ContainsFunc(n.records, func(r *record) bool { return r.State.Kind == folder || r.live && !p.chosen[r] })
	switch {
	case edited && plain && !between && !left.Late && first.same(left):
		// The run's changes came to nothing, as with a lock file, so the edit can stay.
		for _, r := range records {
			p.ignored[r] = true
		}
		return
	case edited && !now.exists():
		p.conflict(path, "was removed after the run")
	case edited && !left.exists():
		p.conflict(path, "was made after the run")
	case edited:
		p.conflict(path, "was changed after the run")
	case between:
		p.conflict(path, "was changed by someone else between the run's steps")
	case left.Unsure && !first.same(now):
		p.atRisk = append(p.atRisk, path)
	}
	if now.Kind == folder && slices.ContainsFunc(records, func(r *record) bool { return r.Op == opSave && r.State.Kind != folder }) && !edited {
		p.findStrangers(n, records)
	}

	switch {
	case !first.exists() && now.exists():
		p.Changes = append(p.Changes, Change{Path: path, Action: Removed})
	case moved && first.exists() && now.exists() && p.origin(records[0]) != path:
		p.Changes = append(p.Changes, Change{Path: p.origin(records[0]), Action: Moved, From: path})
	case !first.same(now):
		p.Changes = append(p.Changes, Change{Path: p.origin(records[0]), Action: Restored})
	}
}

// origin returns where a record's path is once the earlier moves are undone too.
func (p *Plan) origin(r *record) string {
	path := string(r.Path)
	for before := r.index + 1; ; {
		var last *record
		var filled string
		for above := path; above != filepath.Dir(above); above = filepath.Dir(above) {
			moves := p.arrivals[above]
			i, _ := slices.BinarySearchFunc(moves, before, func(move *record, index int) int { return move.index - index })
			if i > 0 && (last == nil || moves[i-1].index > last.index) {
				last, filled = moves[i-1], above
			}
		}
		if last == nil {
			return path
		}
		source := string(last.Path)
		if filled == source {
			source = string(last.To)
		}
		path, before = source+path[len(filled):], last.index
	}
}

// findStrangers looks in a folder that the run made for what the run did not put there.
func (p *Plan) findStrangers(n *node, records []*record) {
	var entries []os.DirEntry
	path := n.path()
	_ = pin(path, func(name string) (err error) { // if it cannot be listed, removing it stops at a stranger
		entries, err = os.ReadDir(name)
		return err
	})
	for _, entry := range entries {
		own := n.child(entry.Name()).undone(p)
		// An entry may be older than the folder if that was removed and made again.
		if len(own) == 0 || !records[0].State.exists() && own[0].State.exists() && !moves(own) && !moves(records) {
			p.conflict(filepath.Join(path, entry.Name()), "was put in a folder that the run made")
		}
	}
}
