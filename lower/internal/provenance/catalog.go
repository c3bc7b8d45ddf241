package provenance

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// catalog holds the commands that a skill shows. They are read when first needed.
type catalog struct {
	skill    *skill.Skill
	byLine   map[ir.Pos][]int
	byFile   map[string][]int
	shown    [][]statement // of each command
	read     []bool
	spans    []statement // of inline code that was not taken for a command
	compared int
}

// A command is nearly always at or just after the place that its step quotes.
// Once a plan has cost maxCompared comparisons further off, such a one counts as foreign.
const (
	nearby      = 16
	maxCompared = 200_000
)

// affords reports whether n more comparisons may be made.
func (c *catalog) affords(n int) bool {
	c.compared += n
	return c.compared <= maxCompared
}

func newCatalog(s *skill.Skill) *catalog {
	c := &catalog{skill: s, byLine: map[ir.Pos][]int{}, byFile: map[string][]int{}, shown: make([][]statement, len(s.Commands)), read: make([]bool, len(s.Commands))}
	for i, command := range s.Commands {
		line := ir.Pos{File: command.Pos.File, Line: command.Pos.Line}
		c.byLine[line], c.byFile[line.File] = append(c.byLine[line], i), append(c.byFile[line.File], i)
	}
	return c
}

// at returns the commands at a place: the one in its column, else all on its line.
func (c *catalog) at(pos ir.Pos) []int {
	onLine := c.byLine[ir.Pos{File: pos.File, Line: pos.Line}]
	if i := slices.IndexFunc(onLine, func(i int) bool { return c.skill.Commands[i].Pos == pos }); i >= 0 {
		return onLine[i : i+1]
	}
	return onLine
}

var prohibition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(never|do not|don['’]t|must not|avoid)\W*(ever\W+)?(run|running|use|using|call|execute|do)?\W*$`)
})

// forbidden reports whether inline code is shown only to be ruled out.
func forbidden(b skill.Block, span skill.Span) bool {
	return prohibition().MatchString(b.Text[max(0, span.Start-40):span.Start])
}

func (c *catalog) statements(i int) []statement {
	if command := c.skill.Commands[i]; !c.read[i] {
		c.read[i] = true
		if !command.Inline || !forbidden(c.skill.Blocks[command.Block], command.Span) {
			c.shown[i] = readings(command.Script)
		}
	}
	return c.shown[i]
}

// readings returns the statements of a skill's script, in each way that it may be meant.
func readings(script string) []statement {
	for _, name := range skill.FolderNames() {
		script = strings.ReplaceAll(script, name, "\x00")
	}
	src := []rune(script)
	for i, r := range src {
		if r == 0 {
			src[i] = skillDir
		}
	}
	all := lex(src, true)
	if strings.ContainsAny(script, "<{[$") {
		all = append(all, lex(src, false)...) // what looks like a placeholder may be none
	}
	for _, s := range all {
		if only(s[0], '$'+active) && len(s) > 1 { // a prompt
			all = append(all, s[1:])
		}
		// Alternatives: npm test / cargo test.
		for start, i := 0, 1; i <= len(s); i++ {
			if i < len(s) && only(s[i], '/') || i == len(s) && start > 0 {
				if i > start {
					all = append(all, s[start:i])
				}
				start = i + 1
			}
		}
	}
	return all
}

// match returns the skill's commands that a script is made of, and whether it has nothing else.
func (c *catalog) match(script plantree.Text, source ir.Pos, flags flagIndex) (used []int, contained bool) {
	literals, holes, err := script.Split()
	if err != nil {
		return nil, false
	}
	src := []rune(literals[0])
	var brought []string
	for i, h := range holes {
		mark := hole
		if h.Src == "skill_dir" && !flags.declared(h.Src) {
			mark = skillDir
		}
		src = append(append(src, mark), []rune(literals[i+1])...)
		brought = append(brought, flags.in(h.Src)...)
	}
	// The same statement often stands in several fences, so the search starts at
	// the source and stays with a fence for as long as that has what comes next.
	next := 0
	if here := c.at(source); len(here) > 0 {
		next = here[0]
	} else if source.Line > 0 {
		next = c.after(source)
	}
	contained = true
	for _, s := range lex(src, false) {
		if c.plumbing(s) && (len(c.shown) == 0 || !c.has(next, s)) {
			continue
		}
		if i := c.find(s, next); i >= 0 {
			if next = i; !slices.Contains(used, i) {
				used = append(used, i)
			}
		} else if !c.bundled(s) && !c.inSpans(s) {
			contained = false
		}
	}
	// A flag that a hole brings in is as much a change as one written out.
	for _, flag := range brought {
		contained = contained && c.mentions(flag, used)
	}
	return used, contained
}

// after returns the first command below a place in its file, or else the first of all.
func (c *catalog) after(pos ir.Pos) int {
	inFile := c.byFile[pos.File]
	i, _ := slices.BinarySearchFunc(inFile, pos.Line, func(i, line int) int { return c.skill.Commands[i].Pos.Line - line })
	if i == len(inFile) {
		return 0
	}
	return inFile[i]
}

func (c *catalog) find(s statement, first int) int {
	for n := range c.shown {
		if n >= nearby && !c.affords(1) {
			break
		}
		if i := (first + n) % len(c.shown); c.has(i, s) {
			return i
		}
	}
	return -1
}

func (c *catalog) has(command int, s statement) bool { return among(s, c.statements(command)) }

func inSkillDir(w word) bool { return len(w) > 2 && w[0] == skillDir && w[1] == '/' }

func among(s statement, all []statement) bool {
	// A packed script may have lost its executable bit, and so need its interpreter.
	interpreted := len(s) > 1 && isInterpreter(s[0]) && inSkillDir(s[1])
	// The skill's own scripts take whatever further arguments their user gives.
	if last := len(s) - 1; last > 0 && only(s[last], hole) && (interpreted || inSkillDir(s[0])) &&
		!slices.ContainsFunc(s, func(w word) bool { return only(w, '|'+active) }) && among(s[:last], all) {
		return true
	}
	return slices.ContainsFunc(all, func(shown statement) bool {
		if only(shown[0], placeholder) && !slices.Contains(s[0], hole) {
			return false // <command> is no leave to run any command
		}
		return wordMatches(s[0], shown[0], isCode(shown, 0)) && matches(s, shown) || interpreted && matches(s[1:], shown)
	})
}

// inSpans looks in the rest of the inline code, since a program that is not
// known, or that has no arguments, is not listed among the skill's commands.
func (c *catalog) inSpans(s statement) bool {
	if c.spans == nil {
		c.spans = []statement{}
		for _, b := range c.skill.Blocks {
			for _, span := range b.Spans {
				if !forbidden(b, span) {
					c.spans = append(c.spans, readings(span.Code)...)
				}
			}
		}
		// Inline code that starts with a placeholder or a variable is a mention, and names no program.
		c.spans = slices.DeleteFunc(c.spans, func(s statement) bool { return at(s[0], 0) >= placeholder })
	}
	return (len(c.spans) <= nearby || c.affords(len(c.spans))) && among(s, c.spans)
}

// plumbing reports whether a statement only prepares for the skill's commands:
// it enters the skill's folder, or gives a value to a variable that they read.
func (c *catalog) plumbing(s statement) bool {
	if len(s) == 2 && string(s[0]) == "cd" && only(s[1], skillDir) {
		return true
	}
	if len(s) == 2 && string(s[0]) == "export" {
		s = s[1:]
	}
	w := s[0]
	if len(s) != 1 || len(w) < 3 || w[len(w)-2] != '=' || w[len(w)-1] != hole && w[len(w)-1] != skillDir {
		return false
	}
	name := string(w[:len(w)-2])
	return name != "PATH" && slices.ContainsFunc(c.skill.Commands, func(command skill.Command) bool {
		return hasWord(command.Script, "$"+name) || hasWord(command.Script, "${"+name)
	})
}

// bundled reports whether a statement starts one of the skill's own scripts, with nothing but holes for arguments.
func (c *catalog) bundled(s statement) bool {
	if len(s) > 2 && (string(s[0]) == "uv" || string(s[0]) == "deno") && string(s[1]) == "run" {
		s = s[2:]
	} else if len(s) > 1 && isInterpreter(s[0]) {
		s = s[1:]
	}
	if !inSkillDir(s[0]) || slices.ContainsFunc(s[1:], func(w word) bool { return !only(w, hole) }) {
		return false
	}
	path := string(s[0][2:])
	return c.skill.File(path) != nil ||
		slices.ContainsFunc(c.skill.Commands, func(command skill.Command) bool { return hasWord(command.Script, path) })
}

// mentions reports whether a flag stands in one of the commands or, for a
// bundled script that has none, anywhere in the skill.
func (c *catalog) mentions(flag string, commands []int) bool {
	if len(commands) == 0 {
		return slices.ContainsFunc(c.skill.Files, func(f ir.File) bool { return bytes.Contains(f.Data, []byte(flag)) })
	}
	return slices.ContainsFunc(commands, func(i int) bool { return hasWord(c.skill.Commands[i].Script, flag) })
}

// hasWord reports whether text has w, and not just as part of a longer name or flag.
func hasWord(text, w string) bool {
	joins := func(b byte) bool { return b == '-' || isNameRune(rune(b)) }
	for from := 0; ; {
		i := strings.Index(text[from:], w)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(w)
		if (start == 0 || w[0] == '$' || !joins(text[start-1])) && (end == len(text) || !joins(text[end])) {
			return true
		}
		from = start + 1
	}
}
