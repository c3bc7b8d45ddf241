package skill

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/svm/svm/ir"
)

// BlockKind says what a [Block] is.
type BlockKind uint8

// The kinds of block.
const (
	Paragraph BlockKind = iota
	Heading
	Fence
	Table
	Other // indented code, HTML, a horizontal rule
)

// Block is a leaf block of a Markdown file.
type Block struct {
	Pos     ir.Pos
	EndLine int
	Text    string // its whole source lines, with list markers and fences
	Start   int    // byte offset of Text in the file

	Kind    BlockKind
	Content string // without the markers of its containers, its fences or a heading's #
	Lang    string // a fence's language, in lower case
	Spans   []Span // its inline code
	Section int    // index in [Skill.Sections]
	Item    *Item  // the innermost list item that holds it, or nil
	Quoted  bool   // it stands in a block quotation, or is set apart as an example
}

// Span is a piece of inline code.
type Span struct {
	Code       string
	Start, End int // byte offsets in [Block.Text], around the backticks
}

// Item is an item of a list.
type Item struct {
	Parent  *Item
	Ordered bool
	Number  int // in an ordered list, as it is displayed
	First   int // index in [Skill.Blocks] of the first block at or after its marker
	List    int // the same for the first item of its list
}

// Only code spans are parsed inline: emphasis and links change no command, and
// link definitions stay paragraphs so that every line belongs to a block.
var markdownParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 100)),
	)
})

// document gathers the blocks and sections of one file.
type document struct {
	*Skill
	path   string
	text   string
	source []byte // of the body
	body   int
	lines  []int          // the offset of each line
	ids    map[string]int // how often each section id has been asked for
}

// readMarkdown adds the blocks and sections of text from the offset body.
func (s *Skill) readMarkdown(f *ir.File, text string, body int) *ir.Error {
	d := &document{Skill: s, path: f.Path, text: text, source: f.Data[body:], body: body, ids: map[string]int{}}
	if err := d.indexLines(); err != nil {
		return err
	}
	firstBlock, firstSection := len(s.Blocks), len(s.Sections)
	d.walk(markdownParser().Parse(gmtext.NewReader(d.source)), nil, false)

	// A block runs up to the next one, so that closing fences and bare list markers are kept.
	blocks, end := s.Blocks[firstBlock:], len(text)
	for i := len(blocks) - 1; i >= 0; i-- {
		b := &blocks[i]
		b.Text = strings.TrimRight(text[b.Start:max(end, b.Start)], " \t\n")
		b.EndLine = b.Pos.Line + strings.Count(b.Text, "\n")
		end = b.Start
	}
	sections, end := s.Sections[firstSection:], len(text)
	for i := len(sections) - 1; i >= 0; i-- {
		if i == 0 {
			sections[i].Start = body
		}
		sections[i].End, end = end, sections[i].Start
	}
	if f.Path == MainFile {
		s.quoteExamples(blocks)
	}
	if n := len(blocks); n > 0 && blocks[n-1].Kind == Fence && !isClosed(blocks[n-1]) {
		s.warn(codeOpenFence, blocks[n-1].Pos, "close it with as many backticks as opened it", "this code fence is never closed, so the rest of the file is code")
	}
	return nil
}

func isClosed(fence Block) bool {
	return fence.EndLine > fence.Pos.Line && (strings.HasSuffix(fence.Text, "```") || strings.HasSuffix(fence.Text, "~~~"))
}

// indexLines also refuses deep nesting, before the parser spends quadratic time on it.
func (d *document) indexLines() *ir.Error {
	at := 0
	for line := range strings.Lines(d.text) {
		d.lines = append(d.lines, at)
		at += len(line)
		if nesting(line) > maxNesting {
			return ir.Errorf(ir.ELimit, "lists and quotations may nest at most %d deep", maxNesting).
				At(ir.Pos{File: d.path, Line: len(d.lines)}).Hintf("flatten this part")
		}
	}
	return nil
}

// nesting estimates how many containers a line stands in, from its markers and indentation.
func nesting(line string) int {
	markers, blanks := 0, 0
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == ' ':
			blanks++
		case c == '\t':
			blanks += 4
		case c == '>' || strings.IndexByte("-+*.)", c) >= 0 && i+1 < len(line) && (line[i+1] == ' ' || line[i+1] == '\t'):
			markers++
		case c == '\n' && strings.Trim(line, "-* \n") == "":
			return 0 // a horizontal rule
		case c < '0' || c > '9':
			i = len(line)
		}
	}
	if markers == 0 {
		return 0
	}
	return max(markers, blanks/8)
}

func (d *document) walk(parent ast.Node, item *Item, quoted bool) {
	index, first := 0, len(d.Blocks)
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n.Kind() {
		case ast.KindList:
			d.walk(n, item, quoted)
		case ast.KindBlockquote:
			d.walk(n, item, true)
		case ast.KindListItem:
			list, _ := parent.(*ast.List)
			d.walk(n, &Item{Parent: item, Ordered: list.IsOrdered(), Number: list.Start + index, First: len(d.Blocks), List: first}, quoted)
			index++
		default:
			d.addBlock(n, item, quoted)
		}
	}
}

func (d *document) addBlock(n ast.Node, item *Item, quoted bool) {
	offset := n.Pos()
	if n.Kind() != ast.KindFencedCodeBlock && n.Lines().Len() > 0 {
		offset = n.Lines().At(0).Start
	}
	line, exact := slices.BinarySearch(d.lines, d.body+max(offset, 0))
	if !exact {
		line--
	}
	b := Block{Pos: ir.Pos{File: d.path, Line: line + 1}, Start: d.lines[line], Kind: Other, Item: item, Quoted: quoted}
	b.Content = d.content(n.Lines())
	level := 0
	switch n := n.(type) {
	case *ast.Heading:
		b.Kind = Heading
		if item == nil && !quoted {
			level = n.Level
		}
	case *ast.FencedCodeBlock:
		b.Kind = Fence
		lang := strings.ToLower(strings.TrimLeft(string(n.Language(d.source)), "{."))
		if end := strings.IndexAny(lang, "{}:,\t"); end >= 0 {
			lang = lang[:end]
		}
		b.Lang = lang
	case *ast.Paragraph, *ast.TextBlock:
		b.Kind = Paragraph
		if strings.HasPrefix(b.Content, "|") || strings.Contains(b.Content, "--|") || strings.Contains(b.Content, "-- |") {
			b.Kind = Table
		}
	}
	for c := n.FirstChild(); c != nil; c = c.NextSibling() {
		if c.Kind() == ast.KindCodeSpan && c.HasChildren() {
			b.Spans = append(b.Spans, d.span(c, b.Start))
		}
	}
	if level > 0 {
		d.addSection(strings.Join(strings.Fields(b.Content), " "), level, b)
	} else if len(d.ids) == 0 {
		d.addSection("", 0, b)
	}
	b.Section = len(d.Sections) - 1
	d.Blocks = append(d.Blocks, b)
}

// content joins lines, without a copy where they lie side by side in the file.
func (d *document) content(lines *gmtext.Segments) string {
	if lines.Len() == 0 {
		return ""
	}
	start := lines.At(0).Start
	end := start
	for _, line := range lines.Sliced(0, lines.Len()) {
		if line.Start != end || line.Padding > 0 {
			return strings.TrimRight(string(lines.Value(d.source)), " \t\n")
		}
		end = line.Stop
	}
	return strings.TrimRight(d.text[d.body+start:d.body+end], " \t\n")
}

func (d *document) span(code ast.Node, blockStart int) Span {
	var span Span
	var parts []string
	for c := code.FirstChild(); c != nil; c = c.NextSibling() {
		part, _ := c.(*ast.Text) // a code span holds nothing else
		if parts == nil {
			span.Start = d.body + part.Segment.Start
		}
		span.End = d.body + part.Segment.Stop
		parts = append(parts, strings.TrimSuffix(d.text[d.body+part.Segment.Start:span.End], "\n"))
	}
	span.Code = strings.Join(parts, " ")
	span.Start = len(strings.TrimRight(strings.TrimRight(d.text[blockStart:span.Start], " \n"), "`"))
	after := strings.TrimLeft(strings.TrimLeft(d.text[span.End:], " \n"), "`")
	span.End = len(d.text) - len(after) - blockStart
	return span
}

func (d *document) addSection(title string, level int, first Block) {
	id := "top"
	if level > 0 {
		id = cmp.Or(slug(title), "section")
	}
	for base := id; d.ids[id] > 0; {
		d.ids[base]++
		id = base + "-" + strconv.Itoa(d.ids[base])
	}
	d.ids[id] = 1
	if d.path != MainFile {
		id = d.path + "#" + id
	}
	d.Sections = append(d.Sections, ir.Section{ID: id, Title: title, Level: level, File: d.path, Line: first.Pos.Line, Start: first.Start})
}

// slug keeps a title's first words, in any script, joined by hyphens.
func slug(title string) string {
	const enough = 40
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	length := 0
	for i, word := range words {
		if length += len(word) + 1; length > enough {
			words = words[:i+1]
			break
		}
	}
	return strings.Join(words, "-")
}

// Headings returns the title of a section and of those that hold it, innermost first.
func (s *Skill) Headings(section int) []string {
	var titles []string
	for ; section >= 0; section = s.parents[section] {
		titles = append(titles, s.Sections[section].Title)
	}
	return titles
}

// Parent returns the index of the section that holds this one, or -1.
func (s *Skill) Parent(section int) int { return s.parents[section] }

func (s *Skill) linkSections() {
	s.parents = make([]int, len(s.Sections))
	for i, section := range s.Sections {
		p := i - 1
		for p >= 0 && s.Sections[p].File == section.File && s.Sections[p].Level >= section.Level {
			p = s.parents[p]
		}
		if p >= 0 && (s.Sections[p].File != section.File || s.Sections[p].Level == 0) {
			p = -1
		}
		s.parents[i] = p
	}
}
