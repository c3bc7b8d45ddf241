package template

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/vocab"
)

var (
	textHole = vocab.Pattern(`\{\{ ?[A-Za-z][\w .-]*\}\}|\{[A-Za-z][^{}":\n]{0,80}\}|<[A-Za-z][^<>=:@\n]{0,80}>|\[[A-Za-z][^\[\]"\n]{1,80}\]|\bYYYY-MM-DD\b`)
	// variesInShape is a template that repeats, branches, or leaves more to its reader than its holes.
	variesInShape = vocab.Pattern(`(?im)\.\.\.|…|\{\{[#/]|\{%|\brepeat\b|\bfor each\b|\bif (?:any|applicable)\b|\betc\b\.|\$ARGUMENTS|CLAUDE_|\{baseDir\}|[\[<][a-z][^\]>\n]*\w\n|[\[<{][a-z][^\]>}\n]{81}`)
	sampleData    = vocab.Pattern(`(?i)\b(?:your|my)[-_]|\bexample\.|\.example\b|path/to|xxx|\bfoo\b|\blorem\b`)
	// commandKey holds text that a shell will read.
	commandKey = vocab.Pattern(`(?i)\b(?:run|command|cmd|script|scripts|shell|entrypoint|args)"?\s*:`)
)

// Format returns the format of a text from its fence's language and its file's
// name, either of which may be empty. ok is false for any other kind of text,
// such as HTML or source code, in which a value would not stay data.
func Format(fence, file string) (format string, ok bool) {
	kind := cmp.Or(strings.TrimPrefix(path.Ext(file), "."), fence)
	switch {
	case !vocab.Among(cmp.Or(fence, "text"), "json yaml yml markdown md text txt plaintext"):
		return "", false
	case kind == "json":
		return plantree.FormatJSON, true
	case vocab.Among(kind, "yaml yml"):
		return plantree.FormatYAML, true
	case vocab.Among(kind, "md markdown"):
		return plantree.FormatMarkdown, true
	}
	return "", file == "" && kind == "" || vocab.Among(kind, "text txt plaintext")
}

// LiftText returns a fence as a block that fills it, and writes it to file if
// that is not empty. It is nil unless the holes are all that varies, and each can be data.
func LiftText(format, file, text string) *Lifted {
	if len(text) > maxFence {
		return nil
	}
	t := &textLifter{params: newParams(), format: format, structured: format == plantree.FormatJSON || format == plantree.FormatYAML}
	lifted := &Lifted{}
	lifted.Path, _ = t.lift(file, true)
	for _, f := range t.fields {
		f.Type.Pattern = `^[^/\\.][^/\\]*$` // one part of a path
	}
	var literals []string
	lifted.Body, literals = t.lift(text, false)
	fixed := strings.Join(literals, "")
	lifted.Params, lifted.Fixed, lifted.Marked = t.fields, len(fixed), len(literals) > 1
	lifted.Form = isForm(lifted.Body)
	if _, err := Escape(format, literals); err != nil || len(t.fields) > maxParams || variesInShape().MatchString(fixed) || strings.Contains(text, "{baseDir}") ||
		sampleData().MatchString(fixed) || t.structured && t.inCommand || lifted.Marked && htmlTag().MatchString(fixed) {
		return nil
	}
	return lifted
}

func isForm(body string) bool {
	balance := 0
	for line := range strings.Lines(body) {
		if strings.Contains(line, "${{") {
			balance++
		} else if line = strings.Trim(line, " \n|-:=*"); line != "" && line[0] != '#' {
			balance--
		}
	}
	return balance > 0
}

type textLifter struct {
	*params
	format     string
	structured bool
	inCommand  bool // some hole may be part of a command
}

// lift returns text as a plan's template, and the literals around its holes.
func (t *textLifter) lift(text string, isPath bool) (template string, literals []string) {
	var out strings.Builder
	at := 0
	for _, m := range textHole().FindAllStringIndex(text, -1) {
		hole := span{m[0], m[1]}
		if !t.isHole(text, hole, isPath) {
			continue
		}
		spelling, before := hole.of(text), text[:hole.start]
		line := before[strings.LastIndexByte(before, '\n')+1:]
		name, typ := nameOf(spelling), "string"
		if spelling == "YYYY-MM-DD" || spelling[1:len(spelling)-1] == "YYYY-MM-DD" {
			name = "date"
		}
		if t.structured && strings.HasSuffix(line, ": ") && strings.Count(line, `"`)%2 == 0 && strings.IndexAny(text[hole.end:]+"\n", ",}\n") == 0 {
			typ = typeOf(name)
		}
		t.inCommand = t.inCommand || inCommand(before)
		key := name
		if _, known := t.byKey[name]; known && !isPath && !t.repeats(spelling, name) {
			key += " " + strconv.Itoa(hole.start)
		}
		literals = append(literals, text[at:hole.start])
		out.WriteString(plantree.Escape(text[at:hole.start]) + "${{ " + t.get(key, name, typ).Name + " }}")
		at = hole.end
	}
	return out.String() + plantree.Escape(text[at:]), append(literals, text[at:])
}

// inCommand reports whether the line at the end of text, or one that it is indented under, has a command's key.
func inCommand(text string) bool {
	lines := strings.Split(text, "\n")
	least := len(text) + 1
	for i := len(lines) - 1; i >= 0; i-- {
		if indent := len(lines[i]) - len(strings.TrimLeft(lines[i], " -")); indent < least && (lines[i] != "" || i == len(lines)-1) {
			if least = indent; commandKey().MatchString(lines[i]) {
				return true
			}
		}
	}
	return false
}

// repeats reports whether a placeholder means one value wherever it stands. In
// doubt each place gets a parameter, since the [Description] of two rows differs.
func (t *textLifter) repeats(spelling, name string) bool {
	if strings.HasPrefix(spelling, "{{") || strings.HasSuffix(name, "_name") {
		return true
	}
	return spelling[0] != '[' && (t.structured || vocab.Among(name, "name title project version slug id"))
}

// isHole rules out links, lists, markup and other programs' variables.
func (t *textLifter) isHole(text string, hole span, isPath bool) bool {
	spelling, before, after := hole.of(text), text[:hole.start], text[hole.end:]
	if strings.HasSuffix(before, "$") || strings.HasSuffix(before, "${") || strings.HasSuffix(before, `\`) {
		return false
	}
	switch spelling[0] {
	case '<':
		return !htmlTag().MatchString(spelling) && !strings.Contains(text, "</"+spelling[1:])
	case '[':
		if isPath {
			return true
		}
		inData := t.structured || t.format == plantree.FormatMarkdown && hole.end <= len(frontmatter().FindString(text))
		if inData && (spelling[1] > 'Z' || strings.Contains(spelling, ",")) {
			return false
		}
		isLabel := spelling == strings.ToUpper(spelling) && !strings.ContainsAny(spelling, "_ -") && !vocab.Among(spelling, "[NAME] [DATE] [TITLE] [URL]")
		return !isLabel && !strings.HasSuffix(before, "[") && !strings.HasSuffix(before, "]") && !strings.HasPrefix(after, "(") && !strings.HasPrefix(after, "[") &&
			(before == "" || !isNameByte(before[len(before)-1]))
	}
	return true
}
