package repair

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/planedit"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
)

// Limits say how far a step may change. At most, the names in its script, path or
// URL change, and its expressions read other fields.
type Limits struct {
	// Flags lets a script gain or change options, as one that is to print another format must.
	Flags bool
	// Recompute lets an expression take any form that uses the same values. It is for those that no gate depends on.
	Recompute bool
}

// Apply returns a copy of a step with an edit made, or a *[Refusal].
func (l Limits) Apply(old *plantree.Step, e Edit) (*plantree.Step, error) {
	if !Mendable(old) {
		return nil, refuse("it would weaken a gate: a %s step is not for a repair to change", old.Kind)
	}
	next := planedit.Clone([]*plantree.Step{old})[0]
	changed := false
	for _, t := range editable(next) {
		was := *t.Text
		if t.Src = strings.ReplaceAll(t.Src, e.Old, e.New); t.Src == was.Src {
			continue
		}
		changed = true
		err := staysInside(was.Src, t.Src)
		switch {
		case err != nil:
		case t.isExpression:
			err = l.expression(was.Src, t.Src)
		case old.Kind == ir.Run && t.Text == &next.Main:
			err = l.script(was, *t.Text)
		default:
			err = l.template(was, *t.Text)
		}
		if err != nil {
			return nil, err
		}
	}
	if !changed {
		return nil, refuse("it changes nothing: the step does not hold that text")
	}
	if old.Kind == ir.Fetch && origin().FindString(old.Main.Src) != origin().FindString(next.Main.Src) {
		return nil, refuse("it would widen grants: it reaches another host")
	}
	return next, nil
}

var (
	name       = vocab.Pattern(`[\pL\pN_./-]+`)
	option     = vocab.Pattern(` +--?[A-Za-z][\w-]*(=[\w.,-]+)?`)
	subscripts = vocab.Pattern(`(\[["'][\pL\pN_ .-]+["']\])+`)
	// fields matches what reads a field, and with it all that must not be taken for that.
	fields     = vocab.Pattern(`\.get\(["'][\pL\pN_ .-]+["']|\[["'][\pL\pN_ .-]+["']\]|` + planedit.StringPattern + `|\.[A-Za-z_]\w*\(?`)
	origin     = vocab.Pattern(`^\s*(\w+://)?[^/?#]*`)
	subcommand = vocab.Pattern(`^[a-z][a-z-]*$`)
	place      = vocab.Pattern(`[\w.~$/-]+`)
)

func (l Limits) expression(was, is string) error {
	form := func(expr string) string {
		return fields().ReplaceAllStringFunc(expr, func(part string) string {
			if strings.HasPrefix(part, ".get(") {
				return ".get("
			} else if part[0] == '[' || part[0] == '.' && !strings.HasSuffix(part, "(") {
				return ""
			}
			return part
		})
	}
	names := planedit.Names(is)
	switch {
	case form(was) == form(is):
		return nil
	case !l.Recompute:
		return refuse("it could weaken a gate: this expression may only read another field")
	case slices.ContainsFunc(planedit.Names(was), func(used string) bool { return !slices.Contains(names, used) }):
		return refuse("it leaves out a value that the step used")
	}
	return nil
}

func (l Limits) template(was, is plantree.Text) error {
	oldLiterals, oldHoles, _ := was.Split() // it is from a plan that compiles
	literals, holes, err := is.Split()
	if err != nil || len(holes) != len(oldHoles) {
		return refuse("it adds or leaves out a value")
	}
	for i, hole := range holes {
		if err := l.expression(oldHoles[i].Src, hole.Src); err != nil {
			return err
		}
	}
	// A value counts as a name, so that a folder may be put in front of it.
	form := func(literals []string) string {
		text := subscripts().ReplaceAllString(strings.Join(literals, "_"), "[]")
		if l.Flags {
			text = option().ReplaceAllString(text, "")
		}
		return name().ReplaceAllString(text, "_")
	}
	if form(oldLiterals) != form(literals) {
		return refuse("it could weaken a gate: it changes more than names")
	}
	return nil
}

func analyse(template plantree.Text) (*shell.Info, error) {
	script, _, err := shell.BindText(template)
	if err != nil {
		return nil, err
	}
	return shell.Analyse(script)
}

func (l Limits) script(was, is plantree.Text) error {
	old, err := analyse(was)
	if err != nil {
		return refuse("the step's script cannot be read: %v", err)
	}
	next, err := analyse(is)
	switch {
	case err != nil:
		return refuse("the script cannot be read: %v", err)
	case next.Destructive:
		return refuse("it would add a deletion or a change of permissions, or give one another target")
	case outlives().MatchString(is.Src) && !outlives().MatchString(was.Src):
		return refuse("it would skip the journal: it leaves work running after the step")
	case added(old.Programs, next.Programs) != "":
		return refuse("it would widen grants: it runs %s", added(old.Programs, next.Programs))
	case added(old.Hosts, next.Hosts) != "":
		return refuse("it would widen grants: it reaches %s", added(old.Hosts, next.Hosts))
	case old.ReadOnly && !next.ReadOnly, next.Network && !old.Network, next.SendsData && !old.SendsData, next.Dynamic && !old.Dynamic:
		return refuse("it would widen grants: it may write, send or run what the step did not")
	}
	if err := l.template(was, is); err != nil {
		return err
	}
	if !slices.EqualFunc(old.Commands, next.Commands, l.sameCommand) {
		return refuse("it could weaken a gate or get round a never rule: it changes a command or its options")
	}
	for i, code := range next.Code {
		if i >= len(old.Code) || !slices.Equal(called().FindAllString(old.Code[i].Source, -1), called().FindAllString(code.Source, -1)) {
			return refuse("it could add a deletion or widen grants: its %s program calls or imports something else", code.Language)
		}
	}
	return nil
}

var (
	outlives = vocab.Pattern(`(^|[^&>|<])&($|[^&>])|\b(nohup|setsid|disown|coproc|crontab)\b`)
	called   = vocab.Pattern(`\w+\s*\(|\b(import|from|require\(|as)\s*["']?[\w.:/]+`)
)

// sameCommand reports whether two commands differ only in what they work on.
func (l Limits) sameCommand(old, next []shell.Word) bool {
	fixed := func(argv []shell.Word) (words []string) {
		first := true
		for _, word := range argv[1:] {
			flag, _, _ := strings.Cut(word.Text, "=")
			if isFlag := strings.HasPrefix(flag, "-"); isFlag && !l.Flags {
				words = append(words, flag)
			} else if !isFlag && first {
				words, first = append(words, subcommand().FindString(word.Text)), false
			}
		}
		return append(words, argv[0].Program())
	}
	return slices.Equal(fixed(old), fixed(next))
}

// added returns an item of next that old lacks, or "".
func added(old, next []string) string {
	if i := slices.IndexFunc(next, func(item string) bool { return !slices.Contains(old, item) }); i >= 0 {
		return next[i]
	}
	return ""
}

// staysInside refuses a new name that leads out of the project, or into the files of svm or git.
func staysInside(was, is string) error {
	old := place().FindAllString(was, -1)
	for _, word := range place().FindAllString(is, -1) {
		parts := strings.Split(word, "/")
		// What follows a value or a scheme starts with a slash, and is no absolute path.
		absolute := regexp.MustCompile(`(^|[\s"'=(<>])`+regexp.QuoteMeta(word)).MatchString(is) && (path.IsAbs(word) || word[0] == '~')
		switch {
		case slices.Contains(old, word):
		case slices.Contains(parts, ".svm") || slices.Contains(parts, ".git") || strings.Contains(word, "SVM_"):
			return refuse("it would skip the journal: %s is svm's or git's own", word)
		case slices.Contains(parts, ".."), absolute, strings.Contains(word, "$") && !strings.HasSuffix(word, "$") && !strings.Contains(was, parts[0]):
			return refuse("it would widen grants: %s may lie outside the project", word)
		}
	}
	return nil
}
