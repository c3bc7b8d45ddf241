package template

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/vocab"
)

// program is what reading a source has found.
type program struct {
	literals  []literal
	undefined []string
	imports   []string
	words     map[string]bool // every name and attribute, outside strings and comments
	acts      bool            // it calls something outside all definitions
	elides    bool            // ... stands for code
}

// literal is a string in a program.
type literal struct {
	span
	texts        []span // its characters, without quotes and interpolations
	quote        string
	interpolates bool // an f-string or a template literal
	joined       bool // Python joins it to a neighbour
	rigid        bool // it can take no value: bytes, a pattern, a format, a key or a tagged template
}

// Words in a program.
const (
	outputs = `print pprint log table write writelines write_text write_bytes writerow writerows writeFile writeFileSync appendFileSync
save savefig dump export to_csv to_excel to_json to_parquet build`
	// waits need a person, a screen or a signal.
	waits = `input getpass show mainloop serve_forever listen createServer createInterface setInterval stdin argv parse_args __file__ __dirname __filename`
	// evaluators make code of a string, so that no value is sure to stay data.
	evaluators = `eval exec compile system popen subprocess execSync execFile execFileSync spawn spawnSync execute executemany executescript
query sql read_sql read_sql_query prepare evaluate Function RegExp runInNewContext runInThisContext __import__ import_module Template from_string`
)

var (
	bareHole   = vocab.Pattern(`[=(,\[:] *(<[A-Za-z][\w -]*>|\{\{ ?[A-Za-z][\w-]* ?\}\}) *(?:[),;\]}#\n]|//|$)`)
	stringHole = vocab.Pattern(`<[A-Za-z][\w ./-]*>|\{\{ ?[A-Za-z][\w-]* ?\}\}|\{[A-Za-z][\w-]*\}|^\[[A-Z][a-z][\w -]*\]$`)
	fileName   = vocab.Pattern(`^[\w./-]+\.(?:pdf|csv|tsv|json|jsonl|ya?ml|xml|txt|md|html|log|xlsx?|docx|pptx|png|jpe?g|gif|svg|mp[34]|wav|zip|parquet|db|fasta|fastq|bam|vcf|h5ad)$`)
	sampleStem = vocab.Pattern(`(?i)^(?:/?path/to/.*|(?:\./)?(?:my|your|some)[\w-]*|(?:\./)?(?:in|input|out|output|file|doc|document|data|example|sample|image|photo|source|existing)(?:[_-]?(?:\d+|file|data))?)$`)
	// sampleText is a value that the reader must replace, but that has no name.
	sampleText = vocab.Pattern(`(?i)\byour[-_ ]|example\.(?:com|org)|path/to|xxx|^\.\.\.$|\$ARGUMENTS|CLAUDE_|\{baseDir\}|<skill`)
	omission   = vocab.Pattern(`(?im)(?:#|//|/\*) *(?:\.\.\.|TODO|.*\byour |.* (?:goes|code|logic) here)|^\s*while (?:True|\(true\))`)
	// otherLanguage is a string that something will parse.
	otherLanguage = vocab.Pattern(`(?i)\{\s*\\?"|\b(?:select\b.*\bfrom|insert into|delete from|update\b.*\bset)\b`)
	urlPath       = vocab.Pattern(`^https?://[^/]+/`)
)

// Language returns [plantree.Python] or [plantree.Node] for a fence's language, or else "".
func Language(fence string) string {
	switch fence {
	case "python", "python3", "py":
		return plantree.Python
	case "javascript", "js", "mjs", "cjs", "node":
		return plantree.Node
	}
	return ""
}

// LiftProgram returns a fence as a block, or nil unless it can run by itself,
// gives some output, and can take each of its placeholders as data. own reports
// whether a module is one of the skill's, which a program could not import.
func LiftProgram(language, source string, own func(module string) bool) *Lifted {
	if len(source) > maxFence || omission().MatchString(source) {
		return nil
	}
	masked, bare := maskBareHoles(source)
	read := readPython
	if language == plantree.Node {
		read = readJavaScript
	}
	p, ok := read(masked)
	if !ok || !p.acts || p.elides || !p.uses(outputs) || p.uses(waits) ||
		slices.ContainsFunc(p.imports, func(m string) bool { return strings.HasPrefix(m, ".") || own(m) }) {
		return nil
	}
	l := &lifter{params: newParams(), program: p, language: language, source: source}
	for word := range p.words {
		l.taken[word] = true
	}
	for _, hole := range bare {
		inString := slices.ContainsFunc(p.literals, func(s literal) bool { return s.holds(hole) })
		if !inString && slices.Contains(p.undefined, hole.of(masked)) && !l.bare(hole) {
			return nil
		}
	}
	for _, name := range p.undefined {
		if !slices.ContainsFunc(l.edits, func(e edit) bool { return e.of(masked) == name }) {
			return nil
		}
	}
	for _, s := range p.literals {
		if !l.literal(s) {
			return nil
		}
	}
	if len(l.fields) > maxParams || len(l.fields) > 0 && p.uses(evaluators) {
		return nil
	}
	body := apply(source, l.edits)
	if l.encodes && language == plantree.Python {
		body = prependPython("from urllib.parse import quote as url_quote", body)
	}
	return &Lifted{Body: body, Params: l.fields, Fixed: len(source), Marked: l.marked}
}

func (p *program) uses(words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return p.words[word] })
}

// maskBareHoles makes a name of each placeholder that stands where a value does, so that the source parses.
func maskBareHoles(source string) (masked string, holes []span) {
	out := []byte(source)
	for at := 0; ; {
		m := bareHole().FindStringSubmatchIndex(source[at:])
		if m == nil {
			return string(out), holes
		}
		hole := span{at + m[2], at + m[3]}
		for i := hole.start; i < hole.end; i++ {
			if !isNameByte(out[i]) {
				out[i] = '_'
			}
		}
		holes, at = append(holes, hole), hole.end
	}
}

// lifter rewrites one program.
type lifter struct {
	*params
	*program
	language, source string
	edits            []edit
	marked, encodes  bool
}

func (l *lifter) bare(hole span) bool {
	name := nameOf(hole.of(l.source))
	l.edits, l.marked = append(l.edits, edit{hole, l.get(name, name, typeOf(name)).Name}), true
	return !vocab.Among(lastWord(name), "code expr expression condition function callback handler class here list dict object array options args")
}

// literal lifts the placeholders of a string, and reports whether all can be data.
func (l *lifter) literal(s literal) bool {
	first := s.texts[0].of(l.source)
	if len(s.texts) == 1 && !s.rigid && !s.joined && fileName().MatchString(first) {
		l.file(s, first)
		return true
	}
	var holes []span
	for _, text := range s.texts {
		content := text.of(l.source)
		if sampleText().MatchString(stringHole().ReplaceAllString(content, "")) || strings.Contains(content, "{baseDir}") || strings.Contains(content, "<skill") {
			return false
		}
		for _, m := range stringHole().FindAllStringIndex(content, -1) {
			if hole := (span{text.start + m[0], text.start + m[1]}); l.isHole(hole) {
				holes = append(holes, hole)
			}
		}
	}
	if len(holes) == 0 {
		return true
	}
	whole := s.of(l.source)
	if s.rigid || htmlTag().MatchString(whole) || otherLanguage().MatchString(whole) || l.language == plantree.Python && l.uses("format format_map") {
		return false
	}
	l.marked = true
	values := make([]string, len(holes))
	for i, hole := range holes {
		// In an f-string, {{name}} is also how {name} is printed.
		if l.source[hole.start-1] == '\\' || l.language == plantree.Python && s.interpolates && l.source[hole.start] == '{' {
			return false
		}
		name := nameOf(hole.of(l.source))
		f := l.get(name, name, "string")
		if values[i] = f.Name; len(s.texts) == 1 && hole == s.texts[0] && !s.joined && f.Type.Is("string") {
			l.replace(s, f.Name)
			return true
		}
		if urlPath().MatchString(l.source[s.texts[0].start:hole.start]) {
			l.encodes = true
			values[i] = map[string]string{plantree.Python: "url_quote", plantree.Node: "encodeURIComponent"}[l.language] + "(" + f.Name + ")"
		}
	}
	l.interpolate(s, holes, values)
	return true
}

// replace puts a name in a string's place, apart from any keyword that touches it.
func (l *lifter) replace(s literal, name string) {
	if s.end < len(l.source) && isNameByte(l.source[s.end]) {
		name += " "
	}
	l.edits = append(l.edits, edit{s.span, l.gapBefore(s) + name})
}

func (l *lifter) gapBefore(s literal) string {
	if s.start > 0 && isNameByte(l.source[s.start-1]) {
		return " "
	}
	return ""
}

// isHole rules out markup, named groups, shell variables and fields for Python's format.
func (l *lifter) isHole(hole span) bool {
	before, spelling := l.source[:hole.start], hole.of(l.source)
	if spelling[0] == '<' {
		return !strings.HasSuffix(before, "?P") && !strings.HasSuffix(before, "(?") && !htmlTag().MatchString(spelling) &&
			!strings.Contains(l.source, "</"+spelling[1:])
	}
	isField := l.language == plantree.Python && l.words["format"] && l.words[strings.Trim(spelling, "{}")]
	return !strings.HasSuffix(before, "$") && !isField
}

// file makes a parameter of a file's name. One that is not plainly a sample is the default.
func (l *lifter) file(s literal, name string) {
	f := l.get("file "+name, nameOf(path.Base(name)), "string")
	if !sampleStem().MatchString(strings.TrimSuffix(name, path.Ext(name))) {
		f.Type.Default, _ = json.Marshal(name) // a string always marshals
	}
	l.replace(s, f.Name)
}

// interpolate puts an expression in place of each hole of a string.
func (l *lifter) interpolate(s literal, holes []span, values []string) {
	before, after := "{", "}"
	switch {
	case l.language == plantree.Node && s.interpolates:
		before = "${"
	case l.language == plantree.Node:
		before, after = s.quote+" + ", " + "+s.quote
		l.edits = append(l.edits, edit{span{s.start, s.start}, "("}, edit{span{s.end - 1, s.end}, s.quote + ")"})
	case !s.interpolates:
		// It becomes an f-string, in which its other braces are doubled.
		l.edits = append(l.edits, edit{span{s.start, s.texts[0].start}, l.gapBefore(s) + "f" + s.quote})
		for i := s.texts[0].start; i < s.texts[0].end; i++ {
			brace := span{i, i + 1}
			if c := l.source[i]; (c == '{' || c == '}') && !slices.ContainsFunc(holes, func(h span) bool { return h.holds(brace) }) {
				l.edits = append(l.edits, edit{brace, string([]byte{c, c})})
			}
		}
	}
	for i, hole := range holes {
		l.edits = append(l.edits, edit{hole, before + values[i] + after})
	}
}

func isNameByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= 0x80
}
