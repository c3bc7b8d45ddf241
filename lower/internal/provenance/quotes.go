package provenance

import (
	"cmp"
	"sort"
	"strings"
	"sync"
	"unicode"

	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// quotes finds quotations in a skill.
type quotes struct {
	skill *skill.Skill
	// views are made when first needed: the blocks as they read, and as they are
	// typed, with their list markers and fences.
	views       [2]*view
	block       int           // of the last quotation found
	frontmatter func() string // folded
}

func newQuotes(s *skill.Skill) *quotes {
	return &quotes{skill: s, frontmatter: sync.OnceValue(func() string {
		main := s.File(skill.MainFile).Data
		if len(s.Blocks) > 0 && s.Blocks[0].Pos.File == skill.MainFile {
			main = main[:s.Blocks[0].Start]
		}
		return folded(string(main))
	})}
}

// view is the folded text of all blocks, run together so that a quotation may span them.
type view struct {
	text   string
	starts []int // of each block
	// The last quotation found here, and its offset.
	last   string
	offset int
}

// fold drops what differs between a text and a fair quotation of it.
func fold(b *strings.Builder, text string) {
	for text != "" {
		before, after, link := strings.Cut(text, "](")
		for _, r := range before {
			switch r {
			case '*', '_', '`', '~', '\\', '[', ']', '"', '\'', '‘', '’', '“', '”', '„', '«', '»', '\ufe0f':
			case '–', '—':
				b.WriteByte('-')
			default:
				if !unicode.IsSpace(r) {
					b.WriteRune(unicode.ToLower(r))
				}
			}
		}
		// A link's address is not part of what it says.
		if end := strings.IndexAny(after, ") \n]"); link && end >= 0 && after[end] == ')' {
			after = after[end+1:]
		}
		text = after
	}
}

func folded(text string) string {
	var b strings.Builder
	fold(&b, text)
	return b.String()
}

func (q *quotes) view(i int) *view {
	if q.views[i] == nil {
		v := new(view)
		var b strings.Builder
		for n, block := range q.skill.Blocks {
			if n > 0 && block.Pos.File != q.skill.Blocks[n-1].Pos.File {
				b.WriteByte('\n') // no quotation has one, so none spans two files
			}
			v.starts = append(v.starts, b.Len())
			fold(&b, [...]string{block.Content, block.Text}[i])
		}
		v.text, q.views[i] = b.String(), v
	}
	return q.views[i]
}

func (v *view) blockAt(offset int) int { return sort.SearchInts(v.starts, offset+1) - 1 }

// rewind makes the top of the skill the next place in order.
func (q *quotes) rewind() {
	q.block = 0
	for _, v := range q.views {
		if v != nil {
			v.last, v.offset = "", 0
		}
	}
}

// find returns where the first block of a quotation starts and the line on which its last ends.
func (q *quotes) find(from string, at ir.Pos) (first ir.Pos, last int, ok bool) {
	blocks, quote := q.skill.Blocks, folded(from)
	quote = cmp.Or(strings.TrimRight(quote, ".:;,!"), quote) // a quotation may end where its sentence does not
	for i := 0; i < len(q.views) && quote != "" && len(blocks) > 0; i++ {
		v := q.view(i)
		offset := q.nearest(v, quote, at)
		if offset < 0 {
			offset = q.next(v, quote)
		}
		if offset >= 0 {
			v.last, v.offset, q.block = quote, offset, v.blockAt(offset)
			return blocks[q.block].Pos, blocks[v.blockAt(offset+len(quote)-1)].EndLine, true
		}
	}
	if strings.Contains(q.frontmatter(), quote) {
		return ir.Pos{File: skill.MainFile, Line: 1}, 1, true
	}
	return q.findElided(from, at)
}

// findElided finds a quotation that leaves words out, by its first part, if all its parts are there.
func (q *quotes) findElided(from string, at ir.Pos) (first ir.Pos, last int, ok bool) {
	parts := strings.Split(strings.ReplaceAll(from, "...", "…"), "…")
	if len(parts) == 1 {
		return first, 0, false
	}
	for _, part := range parts {
		if folded(part) == "" {
			continue
		}
		pos, end, found := q.find(part, at)
		if !found {
			return ir.Pos{}, 0, false
		}
		if !ok {
			first, last, ok = pos, end, true
		}
	}
	return first, last, ok
}

// nearest returns the offset of the occurrence in at's file that is nearest to it, or -1.
func (q *quotes) nearest(v *view, quote string, at ir.Pos) int {
	if at.Line == 0 {
		return -1
	}
	blocks := q.skill.Blocks
	start := 0
	for start < len(blocks) && blocks[start].Pos.File != at.File {
		start++
	}
	pivot := start + sort.Search(len(blocks)-start, func(i int) bool {
		return blocks[start+i].Pos.File != at.File || blocks[start+i].EndLine >= at.Line
	})
	split := len(v.text)
	if pivot < len(blocks) {
		split = v.starts[pivot]
	}
	best, least := -1, 0
	consider := func(offset int) {
		b := blocks[v.blockAt(offset)]
		if d := max(b.Pos.Line-at.Line, at.Line-b.EndLine, 0); b.Pos.File == at.File && (best < 0 || d <= least) {
			best, least = offset, d
		}
	}
	if i := strings.Index(v.text[split:], quote); i >= 0 {
		consider(split + i)
	}
	if best < 0 || least > 0 {
		if i := strings.LastIndex(v.text[:min(split+len(quote)-1, len(v.text))], quote); i >= 0 {
			consider(i)
		}
	}
	return best
}

// next returns the offset of the next occurrence in the current file, else of the first of all, or -1.
func (q *quotes) next(v *view, quote string) int {
	from := max(v.starts[q.block], v.offset)
	if v.blockAt(from) != q.block {
		from = v.starts[q.block]
	} else if quote == v.last {
		from++
	}
	if i := strings.Index(v.text[from:], quote); i >= 0 && q.skill.Blocks[v.blockAt(from+i)].Pos.File == q.skill.Blocks[q.block].Pos.File {
		return from + i
	}
	// Several steps may quote one sentence, in any order.
	if i := strings.Index(v.text[v.starts[q.block]:], quote); i >= 0 && v.blockAt(v.starts[q.block]+i) == q.block {
		return v.starts[q.block] + i
	}
	return strings.Index(v.text, quote)
}
