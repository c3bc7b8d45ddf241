package derive

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// Sizes of text, in bytes.
const (
	// lookupSize is how much of a long manual is shown, in sections that the task
	// chooses, and recipesSize the same for a cookbook.
	lookupSize  = 8000
	recipesSize = 3000
	// asideSize is how much that is neither step nor rule a prompt carries. More
	// is left to the guide tool, at the risk of a round trip.
	asideSize = 2500
	// spareSize is the size below which naming a section costs as much as showing it.
	spareSize = 120
)

const (
	folderPattern = `\$\{(?:CLAUDE_SKILL_DIR|CLAUDE_PLUGIN_ROOT|SKILL_DIR)\}|\$(?:CLAUDE_SKILL_DIR|CLAUDE_PLUGIN_ROOT)\b|\{(?:baseDir|skill_(?:dir|path))\}|<(?:skill[-_](?:dir|directory|path|root)|path[-_]to[-_](?:this[-_])?skill)>`
	knownPattern  = `\$ARGUMENTS\[(\d{1,3})\]|\$ARGUMENTS\b|\$\{ARGUMENTS\}|\$\{CLAUDE_PROJECT_DIR\}|\$CLAUDE_PROJECT_DIR\b`
)

var (
	folderName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(folderPattern) })
	wellKnown  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(knownPattern) })
	// variable matches the two above, and $1 or $name.
	variable = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(knownPattern + `|(` + folderPattern + `)|\$(\d\b(?:[.,]\d)?|[A-Za-z_]\w*)`)
	})
	numbered = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(\d)\b([.,]\d)?`) })
)

const priceCues cues = "|cost|costs|price|prices|priced|pricing|pay|fee|usd|month|mo|free|budget|spend|cheap|awk|"

// countArguments decides what $N means. Most are awk fields, shell parameters
// or prices, so they count only in a skill that shows that it takes arguments.
func (d *deriver) countArguments() {
	takes := d.ArgumentHint != "" || len(d.Arguments) > 0
	fromZero := len(d.Arguments) > 0
	var first ir.Pos
	for i, b := range d.blocks {
		if !strings.Contains(b.Content, "$") {
			continue
		}
		takes = takes || strings.Contains(b.Content, "$ARGUMENTS")
		fromZero = fromZero || strings.Contains(b.Content, "$ARGUMENTS[")
		for _, m := range numbered().FindAllStringSubmatchIndex(b.Content, -1) {
			if m[4] >= 0 || !d.mayBeArgument(i, b.Content, m[0]) || b.Kind == skill.Fence && (len(d.commands[i]) == 0 || strings.Contains(b.Content, "#!") || strings.Contains(b.Content, "() {")) {
				continue
			}
			if first.Line == 0 {
				first = b.Pos
			}
			if b.Content[m[2]] == '0' {
				fromZero, takes = true, takes || b.Kind == skill.Paragraph
			}
		}
	}
	switch {
	case !takes:
		d.firstArg = -1
	case !fromZero && first.Line > 0:
		d.firstArg = 1
		d.remark(ir.SeverityNote, codeArguments, first, "the skill never uses $0, so $1 is taken to be its first argument; Claude Code counts from $0")
	}
}

// mayBeArgument rules out a $N that is a price or stands in a quoted program.
func (d *deriver) mayBeArgument(block int, text string, at int) bool {
	const nearby = 200
	line := text[max(0, at-nearby):at]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	if b := d.blocks[block]; b.Kind == skill.Fence || strings.Count(line, "`")%2 == 1 {
		code := line[strings.LastIndexByte(line, '`')+1:]
		return strings.Count(code, "'")%2 == 0 && !strings.Contains(code, "awk") && (b.Kind != skill.Fence || !strings.Contains(b.Content, "awk"))
	}
	return d.blocks[block].Kind == skill.Paragraph && !d.prose[block][:min(len(d.prose[block]), 5*nearby)].has(priceCues)
}

// argumentParam returns the script's parameter for the run's nth argument.
func (d *deriver) argumentParam(s *script, n int, spelling string) *param {
	name := "arg" + strconv.Itoa(n)
	if n < len(d.Arguments) {
		name = d.Arguments[n]
	}
	p := s.param(name, false)
	p.spelling, p.argument, p.typ = spelling, n, &ir.Type{Type: ir.Names{"string"}}
	return p
}

// given returns the expression for an argument that nothing else can supply.
func (d *deriver) given(p *param) string { return argumentOr(p.argument, "None") }

func argumentOr(n int, otherwise string) string {
	at := strconv.Itoa(n)
	return "argv[" + at + "] if len(argv) > " + at + " else " + otherwise
}

// prompt builds a template out of literal text and expressions.
type prompt struct {
	done    strings.Builder
	literal strings.Builder
}

func (p *prompt) text(text string) { p.literal.WriteString(text) }

func (p *prompt) hole(expr string) {
	// A dollar sign just before a hole would escape it.
	literal := p.literal.String()
	bare := strings.TrimRight(literal, "$")
	p.done.WriteString(plantree.Escape(bare))
	if bare != literal {
		p.done.WriteString(`${{ "` + literal[len(bare):] + `" }}`)
	}
	p.done.WriteString("${{ " + expr + " }}")
	p.literal.Reset()
}

func (p *prompt) String() string { return p.done.String() + plantree.Escape(p.literal.String()) }

// render returns the template that shows the given blocks as the skill has them.
func (d *deriver) render(blocks []int) string {
	var p prompt
	for n, i := range blocks {
		b := d.blocks[i]
		if n > 0 {
			p.text("\n")
			if blocks[n-1] != i-1 || d.blocks[i-1].EndLine+1 < b.Pos.Line {
				p.text("\n")
			}
		}
		if stand, ok := d.stands[i]; ok {
			p.text(stand)
			continue
		}
		at := 0
		for _, c := range d.commands[i] {
			id := d.context[c]
			if id == "" {
				continue
			}
			if c.Inline {
				d.substitute(&p, i, b.Text[at:c.Span.Start-1])
				at = c.Span.End
			} else {
				at = len(b.Text)
			}
			if c.Inline {
				p.hole("printed(" + id + ")")
				continue
			}
			p.hole(id + ".stdout")
			p.hole(id + ".stderr")
		}
		d.substitute(&p, i, b.Text[min(at, len(b.Text)):])
		if mark := d.marks[i]; mark != "" {
			p.text("\n" + mark)
		}
	}
	return p.String()
}

// substitute writes text with the run's arguments and folders in it.
func (d *deriver) substitute(p *prompt, block int, text string) {
	at := 0
	if !strings.ContainsAny(text, "${<") {
		d.locateFiles(p, text)
		return
	}
	for _, m := range variable().FindAllStringSubmatchIndex(text, -1) {
		written, expr := text[m[0]:m[1]], ""
		argument := -1
		switch {
		case m[2] >= 0:
			argument, _ = strconv.Atoi(text[m[2]:m[3]])
		case m[4] >= 0:
			expr = "skill_dir"
		case m[6] >= 0:
			argument = d.argumentNamed(block, text, m[0], m[1])
		case strings.Contains(written, "ARGUMENTS"):
			expr = `arguments or "$ARGUMENTS"`
		default:
			expr = "cwd"
		}
		if argument >= 0 {
			expr = argumentOr(argument, strconv.Quote(written))
		}
		if expr != "" {
			d.locateFiles(p, text[at:m[0]])
			p.hole(expr)
			at = m[1]
		}
	}
	d.locateFiles(p, text[at:])
}

// argumentNamed returns the place of the argument that $N or $name stands for in prose, or -1.
func (d *deriver) argumentNamed(block int, text string, start, end int) int {
	if strings.HasPrefix(text[end:], "`:") {
		return -1 // the text defines it
	}
	n, err := strconv.Atoi(text[start+1 : end])
	if err != nil {
		return slices.Index(d.Arguments, text[start+1:end])
	}
	if d.firstArg < 0 || d.blocks[block].Kind == skill.Fence || !d.mayBeArgument(block, text, start) {
		return -1
	}
	return max(n-d.firstArg, -1)
}

// locateFiles writes text with the skill's folder before each path of a bundled
// file, since commands run in the user's folder. The guide tool reads Markdown
// by its short path.
func (d *deriver) locateFiles(p *prompt, text string) {
	const stops = " \t\n`\"'()[],;="
	at := 0
	for from := 0; ; {
		slash := strings.IndexByte(text[from:], '/')
		if slash < 0 {
			break
		}
		start := from + strings.LastIndexAny(text[from:from+slash], stops) + 1
		end := len(text)
		if n := strings.IndexAny(text[from+slash:], stops); n >= 0 {
			end = from + slash + n
		}
		if name := strings.TrimRight(strings.TrimPrefix(text[start:end], "./"), ".:*"); d.File(name) != nil && !strings.HasSuffix(name, ".md") && (strings.Contains(name, "/") || scriptRunner(name) != "") {
			p.text(text[at:start])
			p.hole("skill_dir")
			p.text("/" + strings.TrimPrefix(text[start:end], "./"))
			at = end
		}
		from = end
	}
	p.text(text[at:])
}

// essentials divides blocks into those that a prompt shows and the sections that it only names.
func (d *deriver) essentials(within span) (kept, left []int) {
	budget := asideSize
	for i := within.start; i < within.end; {
		section := d.blocks[i].Section
		whole := d.sections[section]
		if whole.start == i && whole.end <= within.end && d.canLeave(section, &budget) {
			left, i = append(left, section), whole.end
			continue
		}
		kept, i = append(kept, i), i+1
	}
	return kept, left
}

// canLeave reports whether a section can wait until the model asks for it.
func (d *deriver) canLeave(section int, budget *int) bool {
	whole, title, p := d.sections[section], d.title(section), d.procedure
	size := d.blocks[whole.end-1].Start + len(d.blocks[whole.end-1].Text) - d.blocks[whole.start].Start
	if d.isTop(section) || size < spareSize || p != nil && whole.start < p.end && p.start < whole.end {
		return false
	}
	for i := whole.start; i < whole.end; i++ {
		if slices.ContainsFunc(d.commands[i], func(c *skill.Command) bool { return c.Context }) {
			return false
		}
	}
	// In a menu the quick reference may be all there is.
	if title.has(spareCues) && (p != nil || !title.has("|quick reference|cheat sheet|")) {
		return true
	}
	if p == nil || d.shape != ir.ShapeWorkflow || whole.start < p.start || !d.isTop(d.Parent(section)) || title.has(ruleCues) || d.stepsMention(title) {
		return false
	}
	if size > *budget || title.has("|example|examples|") && size > asideSize/2 {
		return true
	}
	*budget -= size
	return false
}

func (d *deriver) stepsMention(title phrase) bool {
	if d.stepProse == "" {
		d.stepProse = d.proseIn(d.procedure.span)
	}
	return strings.Contains(string(d.stepProse), string(title))
}

func (d *deriver) proseIn(s span) phrase {
	var all strings.Builder
	for _, p := range d.prose[s.start:max(s.start, s.end)] {
		if p != "" {
			all.WriteString(string(p) + ". ")
		}
	}
	return phrase(all.String())
}

func (d *deriver) listing(sections []int) string {
	if len(sections) == 0 {
		return ""
	}
	var ids []string
	for _, i := range sections {
		ids = append(ids, d.Sections[i].ID)
	}
	return "Further sections, by the guide tool: " + strings.Join(ids, ", ")
}

func (d *deriver) size(blocks []int) int {
	n := 0
	for _, i := range blocks {
		if stand, ok := d.stands[i]; ok {
			n += len(stand)
		} else {
			n += len(d.blocks[i].Text)
		}
	}
	return n
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(t string) bool { return t == "" }), "\n\n")
}

func (s span) blocks() []int {
	var all []int
	for i := s.start; i < s.end; i++ {
		all = append(all, i)
	}
	return all
}
