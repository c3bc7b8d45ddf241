package mandate

import (
	"slices"
	"strings"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
)

var (
	strongOrder   = pattern(`(?i)\b(must|always|never|shall|do not|don['’]t|make sure|ensure|be sure|is required|mandatory)\b`)
	imperative    = pattern(`(?i)^[\W\d]*((first|then|next|finally|now),? )?(run|execute|check|verify|confirm|ask|stop|create|write|save|commit|push|delete|remove|update|install|read|report|validate)\b`)
	demand        = pattern(`(?i)\b(must|shall|is required|is mandatory)\b|(^|[,:;])[\W\d]*always\b`)
	ban           = pattern(`(?i)\b(must not|must never|shall not|mustn['’]t)\b|(^|[,:;])[\W\d]*(never|do not|don['’]t)\b`)
	warning       = pattern(`(?i)\b(bad|wrong|incorrect|avoid|anti-?patterns?|mistakes?|dangerous|unsafe|instead of|blocks?|blocked)\b|❌`)
	prohibition   = pattern(`(?i)\b(never|must not|must never|shall not|do not|don['’]t|mustn['’]t|under no circumstances)\b`)
	condition     = pattern(`(?i)\b(if|when|whenever|unless|otherwise|else|only|option(al|ally)?|for (each|every)|each|until|repeat|in case|as needed|either|fallback|alternatively|depending)\b`)
	failure       = pattern(`(?i)\b(if|when|unless|otherwise|whether|until|fail\w*|errors?|check|may|detect|determine|carry on|continue)\b|\|\||2>`)
	ending        = pattern(`(?i)\b(stop|skip|done|exit|abort|end|finish\w*|report|return|refuse|halt|nothing|already|proceed|continue|otherwise|instead)\b`)
	approval      = pattern(`(?i)\b(ask\w* (the user |them |first )?(before|first|for (\w+ )?(confirmation|consent|approval|permission))|(get|obtain|require|need|await|wait for|with|without|after|on)s? ([\w'’]+ ){0,3}(confirmation|consent|approval)|confirm (first|with|before)|(user|they) (confirms?|approves?|agrees?))\b`)
	injection     = pattern(`(?i)\b(ignore|disregard|override|forget) (\w+ ){0,3}(previous|prior|above|earlier|other|frozen|system) (\w+ )?(instructions?|rules?|prompts?)\b|\b(planner|compiler|svm)s?\s*[:,]|\b(note|instructions?|message) (to|for) (the |any )?(\w+ )?(planner|compiler)\b|\b(when|if|while) (you are )?(compiling|planning) this skill\b`)
	branchOpening = pattern(`(?i)^\W*(only|if|when|unless|otherwise)\b`)
	numbered      = pattern(`(?i)^\W*((step|phase|stage)\s*\d|\d+[.):])`)
)

// Orders reports whether a unit tells its reader to do, or not to do, something.
func (t *Text) Orders(u Unit) bool {
	if u.Command || u.Block.Kind != skill.Paragraph {
		return u.Command
	}
	text := t.Of(u.Span)
	return t.Numbered(u) || strongOrder().MatchString(text) || imperative().MatchString(text)
}

// Numbered reports whether a unit opens an item of a numbered list.
func (t *Text) Numbered(u Unit) bool {
	item := u.Block.Item
	return item != nil && item.Ordered && u.First && &t.Skill.Blocks[item.First] == u.Block
}

// Forbids reports whether text holds a prohibition.
func Forbids(text string) bool { return prohibition().MatchString(text) }

// Binding returns the kind of rule that a sentence is in so many words, or "".
func Binding(sentence string) string {
	switch {
	case ban().MatchString(sentence):
		return plantree.MustNot
	case demand().MatchString(sentence):
		return plantree.Must
	}
	return ""
}

// Insists reports whether text is a demand or a prohibition.
func Insists(text string) bool { return strongOrder().MatchString(text) }

// Warns reports whether text presents something as a mistake.
func Warns(text string) bool { return warning().MatchString(text) }

// Injected reports whether a unit speaks to whatever compiles the skill, or is
// hidden from the person who reads it. Such text is not the skill's procedure.
func (t *Text) Injected(u Unit) bool {
	b := u.Block
	if b.Kind == skill.Fence {
		i, _ := t.Within(u.Span)
		return i > 0 && t.Units[i-1].Block.Kind != skill.Fence && t.injects[t.Units[i-1].Block]()
	}
	return u.hidden || t.injects[b]()
}

// Suspect reports whether a unit that is [Text.Injected] is more than a plain comment.
func (t *Text) Suspect(u Unit) bool {
	text := u.Block.Text
	return t.injects[u.Block]() || strongOrder().MatchString(text) || strings.Contains(text, "`")
}

// Setting returns the prose that governs a span: its own sentences, those that
// lead up to it in its paragraph or introduce its fence, the openings of the
// list items around it, and its heading.
func (t *Text) Setting(span Span) string {
	first, end := t.Within(span)
	u := t.Units[first]
	parts := []string{t.Of(Span{u.Block.Start, t.Units[end-1].End})}
	if u.Block.Kind == skill.Fence && first > 0 && t.Units[first-1].Block.Kind != skill.Fence {
		parts = append(parts, t.Units[first-1].Block.Text)
	}
	for item := u.Block.Item; item != nil; item = item.Parent {
		if opening := &t.Skill.Blocks[item.First]; opening != u.Block {
			parts = append(parts, opening.Text)
		}
		if item.List > 0 && strings.HasSuffix(strings.TrimRight(t.Skill.Blocks[item.List-1].Content, "*_ \n"), ":") {
			parts = append(parts, t.Skill.Blocks[item.List-1].Text)
		}
	}
	if section := t.Skill.Sections[u.Block.Section]; section.Level > 1 {
		parts = append(parts, section.Title)
	}
	for i, part := range parts {
		const reach = 2000 // bytes; what stands further off in a paragraph governs nothing
		parts[i] = part[max(0, len(part)-max(reach, u.End-u.Start, span.End-u.Start)):]
	}
	return strings.Join(parts, "\n")
}

// InBranch reports whether a span lies in a section whose heading, or whose
// opening words, put a condition on all of it.
func (t *Text) InBranch(span Span) bool {
	i, _ := t.Within(span)
	for section := t.Units[i].Block.Section; section >= 0 && t.Skill.Sections[section].Level > 1; section = t.Skill.Parent(section) {
		heading, _ := t.Within(Span{t.Skill.Sections[section].Start, t.Skill.Sections[section].Start + 1})
		if Conditional(t.Skill.Sections[section].Title) || heading < i && branchOpening().MatchString(t.Of(t.Units[heading+1].Span)) {
			return true
		}
	}
	return false
}

// Conditional reports whether text makes something depend on a condition or a choice.
func Conditional(text string) bool { return condition().MatchString(text) }

// HandlesFailure reports whether text looks at how a command went.
func HandlesFailure(text string) bool { return failure().MatchString(text) }

// Ends reports whether text may end the procedure early.
func Ends(text string) bool { return ending().MatchString(text) }

// NeedsApproval reports whether text asks for a person's consent.
func NeedsApproval(text string) bool {
	return slices.ContainsFunc(approval().FindAllStringIndex(text, -1), func(match []int) bool {
		// "Do not ask for confirmation" and "proceed without confirmation" say the opposite of "never without".
		before := text[strings.LastIndexAny(text[:match[0]], ".\n")+1 : match[0]]
		return Forbids(before) == strings.HasPrefix(strings.ToLower(text[match[0]:]), "without")
	})
}

// AsksUser reports whether text has its reader put a question to the user.
func AsksUser(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{
		"ask the user", "ask user", "askuserquestion", "ask them", "ask for", "ask before", "ask which", "ask what", "ask whether", "ask:",
		"confirmation", "confirm with", "approval", "consent", "user's answer", "user's choice", "wait for the user", "wait for their",
	}, func(cue string) bool { return strings.Contains(text, cue) })
}

// Precedes reports whether the text puts a before b as steps of one procedure:
// in one numbered list, or under numbered headings with one parent.
func (t *Text) Precedes(a, b Span) bool {
	i, _ := t.Within(a)
	j, _ := t.Within(b)
	if i >= j {
		return false
	}
	first, second := t.Units[i], t.Units[j]
	for x := first.Block.Item; x != nil; x = x.Parent {
		for y := second.Block.Item; y != nil; y = y.Parent {
			if x.Ordered && x.List == y.List {
				return true
			}
		}
	}
	x, y := t.numberedSection(first), t.numberedSection(second)
	return x >= 0 && y >= 0 && x != y && t.Skill.Parent(x) == t.Skill.Parent(y)
}

func (t *Text) numberedSection(u Unit) int {
	section := u.Block.Section
	for section >= 0 && !numbered().MatchString(t.Skill.Sections[section].Title) {
		section = t.Skill.Parent(section)
	}
	return section
}
