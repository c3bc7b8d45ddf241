// Package planedit changes plans that people keep: it finds and renames what is
// in them, and writes a change back with the rest of the file as it was.
package planedit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
)

// Patch returns the text of plan, which is a changed form of the one written. The
// comments and layout of all that did not change stay. If the two cannot be lined
// up, as when a change falls in an anchor, it is formatted afresh and kept is false.
func Patch(written []byte, plan *plantree.Plan) (text []byte, kept bool) {
	next := planfile.Format(plan)
	old, _ := planfile.Parse("plan", written)
	if old == nil {
		return next, false
	}
	body, marked := strings.CutPrefix(string(written), "\ufeff")
	patched := strings.Join(merge(linesOf(body), linesOf(string(planfile.Format(old))), linesOf(string(next))), "\n") + "\n"
	if strings.Contains(body, "\r\n") {
		patched = strings.ReplaceAll(patched, "\n", "\r\n")
	}
	if marked {
		patched = "\ufeff" + patched
	}
	if again, _ := planfile.Parse("plan", []byte(patched)); again == nil || !bytes.Equal(planfile.Format(again), next) {
		return next, false
	}
	return []byte(patched), true
}

func linesOf(text string) []string {
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
}

// An item is one key of a mapping, or one element of a list, in block style.
type item struct {
	lead  []string // the comments and blank lines above it
	lines []string
	key   string // a dash, in a list
}

const dash = "-"

func (i item) same(other item) bool { return slices.Equal(i.lines, other.lines) }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isContent(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#' && line != "---"
}

// margin returns the indent of the first line with content.
func margin(lines []string) int {
	if i := slices.IndexFunc(lines, isContent); i >= 0 {
		return indentOf(lines[i])
	}
	return 0
}

// split divides a collection in block style. It gives no items for anything else.
func split(lines []string) (items []item, tail []string) {
	left := margin(lines)
	for _, line := range lines {
		text := strings.TrimSpace(line)
		key, _, isKey := strings.Cut(text, ":")
		if text == dash || strings.HasPrefix(text, dash+" ") {
			key, isKey = dash, true
		}
		switch last := len(items) - 1; {
		case !isContent(line) && (text == "" || last < 0 || indentOf(line) <= left):
			tail = append(tail, line)
		case last >= 0 && (indentOf(line) > left || !isKey || key == dash && items[last].key != dash):
			items[last].lines, tail = slices.Concat(items[last].lines, tail, []string{line}), nil
		case !isKey || strings.ContainsAny(text[:1], "{[*&"):
			return nil, nil
		default:
			items, tail = append(items, item{tail, []string{line}, strings.Trim(key, `"' `)}), nil
		}
	}
	return items, tail
}

// moved returns lines with their margin at left.
func moved(lines []string, left int) []string {
	from, out := margin(lines), make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			out[i] = strings.Repeat(" ", left) + line[min(from, indentOf(line)):]
		}
	}
	return out
}

// merge makes in written the change from base, which is written as svm formats it, to next.
func merge(written, base, next []string) []string {
	w, tail := split(written)
	b, _ := split(base)
	n, _ := split(next)
	left := margin(written)
	switch {
	case w == nil || b == nil || n == nil || (w[0].key == dash) != (n[0].key == dash) || w[0].key == dash && len(w) != len(b):
		return moved(next, left)
	case w[0].key == dash:
		w = mergeList(w, b, n, left)
	default:
		w = mergeMapping(w, b, n, left)
	}
	var out []string
	for _, i := range w {
		out = append(append(out, i.lead...), i.lines...)
	}
	return append(out, tail...)
}

func place(items []item, key string) int {
	return slices.IndexFunc(items, func(i item) bool { return i.key == key })
}

func mergeMapping(w, b, n []item, left int) []item {
	w = slices.DeleteFunc(w, func(i item) bool { return place(b, i.key) >= 0 && place(n, i.key) < 0 })
	after := 0
	for _, next := range n {
		at, was := place(w, next.key), place(b, next.key)
		switch {
		case was >= 0 && b[was].same(next):
		case at < 0:
			w, at = slices.Insert(w, after, item{lines: moved(next.lines, left), key: next.key}), after
		case was >= 0 && opens(w[at]) && opens(b[was]) && opens(next):
			w[at].lines = append(w[at].lines[:1:1], merge(w[at].lines[1:], b[was].lines[1:], next.lines[1:])...)
		case next.key == "output" && len(w[at].lines) == 1 && len(next.lines) == 2: // in its short form
			w[at].lines = moved([]string{strings.Replace(strings.TrimSpace(next.lines[1]), "value", next.key, 1)}, left)
		default:
			w[at].lines = moved(next.lines, left)
		}
		if at >= 0 {
			after = at + 1
		}
	}
	return w
}

// opens reports whether a key's value starts on the next line.
func opens(i item) bool {
	_, rest, _ := strings.Cut(i.lines[0], ":")
	return len(i.lines) > 1 && !isContent(rest)
}

// mergeList takes it that elements were changed or added, and none removed or moved.
func mergeList(w, b, n []item, left int) (out []item) {
	spaced := len(w) > 1 && slices.Contains(w[1].lead, "")
	for i := range b {
		if len(n) < len(b)-i {
			break
		}
		candidates := n[:len(n)-(len(b)-i-1)]
		at := slices.IndexFunc(candidates, b[i].same)
		if at < 0 {
			at = likest(candidates, b[i])
			w[i].lines = dashed(merge(undashed(w[i].lines), undashed(b[i].lines), undashed(n[at].lines)), left)
		}
		out, n = append(append(out, added(n[:at], left, spaced)...), w[i]), n[at+1:]
	}
	return append(out, added(n, left, spaced)...)
}

func added(items []item, left int, spaced bool) (out []item) {
	for _, i := range items {
		fresh := item{lines: moved(i.lines, left)}
		if spaced {
			fresh.lead = []string{""}
		}
		out = append(out, fresh)
	}
	return out
}

// likest returns the element that has most keys, and above all the id, in common with one that changed.
func likest(items []item, changed item) (best int) {
	own, _ := split(undashed(changed.lines))
	most := 0
	for i, other := range items {
		keys, _ := split(undashed(other.lines))
		score := 0
		for _, key := range keys {
			switch at := place(own, key.key); {
			case at < 0:
			case key.key == "id" && key.same(own[at]):
				return i
			case key.same(own[at]):
				score += 2
			case key.key != "id":
				score++
			}
		}
		if score > most {
			best, most = i, score
		}
	}
	return best
}

func undashed(lines []string) []string {
	return append([]string{strings.Replace(lines[0], dash, " ", 1)}, lines[1:]...)
}

func dashed(lines []string, left int) []string {
	if indentOf(lines[0]) > left+1 {
		lines[0] = lines[0][:left] + dash + lines[0][left+1:]
	}
	return lines
}
