package skillenv

import (
	"fmt"
	"slices"

	"github.com/svm/svm/internal/needs"
	"github.com/svm/svm/internal/needs/library"
	"github.com/svm/svm/ir"
)

// Options say where an environment is kept and what goes into it.
type Options struct {
	// EnvsDir is the absolute folder of all environments.
	EnvsDir string
	// Environ is the user's environment, as from os.Environ. It gives PATH and
	// the index, proxy and certificate settings.
	Environ []string
	// All adds the optional libraries. They are also added if there are no others.
	All bool
	// Python and Node are requirements that the user adds. One replaces what the
	// skill says of the same library.
	Python, Node []string
	// Skip names libraries to leave out.
	Skip []string
	// Hosts, as HOST or HOST:PORT, may be reached besides the indexes.
	Hosts []string
	// Rebuild starts afresh, with the newest versions, even if an environment exists.
	Rebuild bool
	// Progress, if set, hears of each stage and of what went wrong without failing.
	Progress func(text string)
}

// Item is a library in a [Proposal].
type Item struct {
	Kind        library.Kind `json:"kind"`
	Requirement string       `json:"requirement"`
	From        string       `json:"from"`
	Note        string       `json:"note,omitempty"`
}

// Proposal is what [Build] would do, for a person to agree to.
type Proposal struct {
	Install []Item `json:"install"`
	LeftOut []Item `json:"left_out"`
	// Hosts are all that the installers can reach.
	Hosts []string `json:"hosts"`
	// Current is the environment that exists, if any.
	Current *Env `json:"environment,omitempty"`

	listed  map[[2]string]bool // the kinds and names in Install
	options Options
	home    string
	sources *sources
}

// Propose says what a program's environment would hold. It runs and changes nothing.
func Propose(program *ir.Program, o Options) (*Proposal, error) {
	libraries := needs.Libraries(program)
	p := &Proposal{Install: []Item{}, LeftOut: []Item{}, Hosts: []string{}, listed: map[[2]string]bool{}, options: o, home: homeOf(o.EnvsDir, program, libraries)}
	var err error
	if p.Current, err = load(p.home); err != nil && !o.Rebuild {
		return nil, err
	}
	if err := p.addAll(o.Python, o.Node, "the command line"); err != nil {
		return nil, err
	}
	all := o.All || !slices.ContainsFunc(libraries, func(l needs.Library) bool { return !l.Optional && l.Name != "" })
	if p.Current != nil && !o.Rebuild {
		// What an earlier call added stays, and is not joined by what that call left out.
		if err := p.addAll(p.Current.Python, p.Current.Node, "the present environment"); err != nil {
			return nil, err
		}
		all = o.All
	}
	for _, l := range libraries {
		item := Item{Kind: l.Kind, Requirement: l.String(), From: l.From}
		if l.Guessed {
			item.Note = "the name is a guess"
		}
		switch {
		case l.Unread != nil:
			item.Requirement, item.Note = l.From, fmt.Sprintf("cannot be read: %.200v", l.Unread)
		case l.Refused != "":
			item.Requirement, item.Note = fmt.Sprintf("%.100s", l.Refused), "only names and versions are installed"
		case p.has(l.Requirement):
			continue
		case p.skips(l.Requirement):
			item.Note = "skipped"
		case l.Optional && !all:
			item.Note = "optional; --all adds it"
		default:
			p.install(l.Requirement, item)
			continue
		}
		p.LeftOut = append(p.LeftOut, item)
	}
	if p.sources, err = findSources(o.Environ, len(p.requirements(library.Python)) > 0, len(p.requirements(library.Node)) > 0, o.Hosts); err != nil {
		return nil, err
	}
	p.Hosts = append(p.Hosts, p.sources.hosts...)
	return p, nil
}

func (p *Proposal) addAll(python, node []string, from string) error {
	for i, text := range slices.Concat(python, node) {
		kind := library.Python
		if i >= len(python) {
			kind = library.Node
		}
		r, ok := library.Parse(kind, text)
		if !ok {
			return ir.Errorf(ir.EUsage, "%q is not a library's name with versions", text).
				Hintf("write it like 'pypdf>=4' or docx@9; addresses and paths are not installed")
		}
		if !p.has(r) && !p.skips(r) {
			p.install(r, Item{Kind: kind, Requirement: r.String(), From: from})
		}
	}
	return nil
}

func (p *Proposal) install(r library.Requirement, item Item) {
	p.Install, p.listed[[2]string{string(r.Kind), r.Name}] = append(p.Install, item), true
}

func (p *Proposal) has(r library.Requirement) bool {
	return p.listed[[2]string{string(r.Kind), r.Name}]
}

func (p *Proposal) skips(r library.Requirement) bool {
	return slices.ContainsFunc(p.options.Skip, func(name string) bool {
		skip, _ := library.Parse(r.Kind, name)
		return skip.Name == r.Name
	})
}

func (p *Proposal) requirements(kind library.Kind) []string {
	var list []string
	for _, item := range p.Install {
		if item.Kind == kind {
			list = append(list, item.Requirement)
		}
	}
	slices.Sort(list)
	return list
}

// Done reports whether there is nothing for [Build] to do.
func (p *Proposal) Done() bool {
	return p.Current == nil && len(p.Install) == 0 || !p.options.Rebuild && p.metBy(p.Current)
}

func (p *Proposal) metBy(e *Env) bool {
	return e != nil && slices.Equal(e.Python, p.requirements(library.Python)) && slices.Equal(e.Node, p.requirements(library.Node))
}
