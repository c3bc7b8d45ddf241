package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/evidence/gather"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
)

const maxPermissions = 60

// permissions holds what a skill asks for and was granted against what its calls used.
type permissions struct {
	AllowedTools []string
	Scripts      bool // some ran, and may have used files and hosts unseen
	rows         []*permission
}

type permission struct {
	Name           string
	Asked, Granted bool
	Used, Refused  int
}

// Unseen reports whether a script could have used the permission without a trace in the evidence.
func (p *permission) Unseen() bool {
	return !strings.HasPrefix(p.Name, "sh") && !strings.HasPrefix(p.Name, "mcp")
}

func (p *permissions) row(name string) *permission {
	i := slices.IndexFunc(p.rows, func(r *permission) bool { return r.Name == name })
	if i < 0 && len(p.rows) >= maxPermissions && name != "others" {
		return p.row("others")
	} else if i < 0 {
		i, p.rows = len(p.rows), append(p.rows, &permission{Name: name})
	}
	return p.rows[i]
}

// ask notes what a program asks for, and returns that as grants in cwd.
func (p *permissions) ask(program *ir.Program, cwd string) (asked []grant.Grant) {
	p.AllowedTools, cwd = program.Manifest.AllowedTools, cmp.Or(cwd, "/project")
	for _, entry := range program.Manifest.Entries {
		for _, want := range entry.Wants {
			if g, err := grant.Parse(want.Cap, cwd); err == nil {
				p.row(g.Flag(cwd)).Asked, asked = true, append(asked, g)
			}
		}
	}
	return asked
}

func (p *permissions) add(item gather.Item) {
	cwd := cmp.Or(item.Cwd, "/project")
	asked := p.ask(item.Program, cwd)
	var granted grant.Set
	for _, text := range item.Grants {
		if g, err := grant.Parse(text, cwd); err == nil {
			granted = append(granted, g)
		}
	}
	listed := map[string]grant.Grant{}
	for _, g := range slices.Concat(asked, granted) {
		row := p.row(g.Flag(cwd))
		row.Granted, listed[row.Name] = row.Granted || granted.Covers(g), g
	}
	for _, call := range item.Calls {
		p.Scripts = p.Scripts || call.Kind == evidence.Shell
		used := map[string]bool{}
		for _, need := range call.Needs(cwd) {
			for name, g := range listed {
				used[name] = used[name] || g.Covers(need)
			}
			if !grant.Set(asked).Covers(need) {
				used[need.Flag(cwd)] = true
				row := p.row(need.Flag(cwd))
				row.Granted = row.Granted || granted.Covers(need)
			}
		}
		for name, is := range used {
			if is && call.State == evidence.Refused {
				p.row(name).Refused++
			} else if is {
				p.row(name).Used++
			}
		}
	}
}

// Rows returns what was asked for first.
func (p *permissions) Rows() []*permission {
	rank := map[bool]int{false: 1}
	return slices.SortedFunc(slices.Values(p.rows), func(a, b *permission) int {
		return cmp.Or(rank[a.Asked]-rank[b.Asked], strings.Compare(a.Name, b.Name))
	})
}
