package derive

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// prohibition matches a whole sentence that forbids some inline code and adds at most a reason.
var prohibition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?i)(?:^|[.!:] )(?:you (?:must|should) )?(never|do not|don't|must not)(?: ever)?(?: (run|use|execute|call|invoke|read|open|edit|modify|change|overwrite|touch|write to))? " +
		"(`[^`]+`(?:(?:,| or|, or| nor) `[^`]+`)*|force[- ]push)(?:$|[.!](?: |$)|,? because | ?[—–] ?| - |[;:] )")
})

// Nevers returns the rules that the skill's clear, unconditional prohibitions amount to.
func Nevers(s *skill.Skill) []ir.Never { return study(s).nevers() }

func (d *deriver) nevers() []ir.Never {
	var rules []ir.Never
	weighed := map[[2]string]bool{} // by verb and target
	for i, b := range d.blocks {
		if b.Kind != skill.Paragraph || !d.prose[i].has("|never|not|don't|") || len(b.Spans) == 0 && !d.prose[i].has("|force push|") || !d.holdsAlways(i) {
			continue
		}
		text := strings.Join(strings.Fields(strings.NewReplacer("**", "", "’", "'").Replace(b.Content)), " ")
		for _, m := range matchesOverlapping(prohibition(), text) {
			// Inside a step, "do not" is about that step.
			if !strings.EqualFold(m[1], "never") && d.procedure != nil && d.procedure.holds(i) {
				continue
			}
			targets := []string{"git push --force"}
			if m[3][0] == '`' {
				targets = everyOther(strings.Split(m[3], "`"))
			}
			for _, target := range targets {
				verb := strings.ToLower(m[2])
				if weighed[[2]string{verb, target}] || len(weighed) == maxRuns {
					continue
				}
				weighed[[2]string{verb, target}] = true
				rule, ok := d.rule(verb, target)
				rule.From, rule.Source = quotation(b.Content), b.Pos
				if ok && !slices.ContainsFunc(rules, func(r ir.Never) bool { return r.Run == rule.Run && r.Path == rule.Path && r.Write == rule.Write }) {
					rules = append(rules, rule)
				}
			}
		}
	}
	return rules
}

// matchesOverlapping lets the full stop that ends one match begin the next.
func matchesOverlapping(re *regexp.Regexp, text string) (matches [][]string) {
	for len(matches) < maxRuns {
		at := re.FindStringSubmatchIndex(text)
		if at == nil {
			break
		}
		matches, text = append(matches, re.FindStringSubmatch(text)), text[at[7]:]
	}
	return matches
}

func everyOther(parts []string) (odd []string) {
	for i := 1; i < len(parts); i += 2 {
		odd = append(odd, parts[i])
	}
	return odd
}

// holdsAlways reports whether nothing in or above a block limits what it says.
func (d *deriver) holdsAlways(block int) bool {
	const limits cues = "|if|unless|when|while|during|until|except|only|without|before|after|example|examples|option|mode|"
	b := d.blocks[block]
	if d.prose[block].has(limits) || d.prose[block].verb() == "for" {
		return false
	}
	for item := b.Item; item != nil; item = item.Parent {
		if d.prose[item.First].has(limits) || item.List > 0 && d.blocks[item.List-1].Kind == skill.Paragraph && d.prose[item.List-1].has(limits) {
			return false
		}
	}
	for section := b.Section; !d.isTop(section); section = d.Parent(section) {
		if d.title(section).has(limits + "for|") {
			return false
		}
	}
	return true
}

func (d *deriver) rule(verb, target string) (ir.Never, bool) {
	words := strings.Fields(target)
	if len(words) == 0 || strings.ContainsAny(target, "<>{}[]()$|&;\"'\\!#…") || strings.Contains(target, "...") {
		return ir.Never{}, false
	}
	isPath := len(words) == 1 && strings.ContainsAny(target, "./") && !strings.Contains(target, "..")
	switch verb {
	case "read", "open":
		return ir.Never{Path: target}, isPath && !d.usesItself(words)
	case "edit", "modify", "change", "overwrite", "touch", "write to":
		return ir.Never{Write: target}, isPath && !d.usesItself(words)
	}
	known := target == "sudo" || target == "git push --force" || slices.ContainsFunc(d.Commands, func(c skill.Command) bool { return c.Script == target })
	if _, err := shell.Analyse(target); err != nil || strings.ContainsAny(target, "*=") || target[0] == '-' || target[0] == '/' || !known && verb != "run" && verb != "execute" {
		return ir.Never{}, false
	}
	return ir.Never{Run: target}, !d.usesItself(words)
}

// usesItself reports whether a fence of the skill has all these words in one
// line, which shows that the prohibition is narrower than it sounds.
func (d *deriver) usesItself(words []string) bool {
	for _, c := range d.Commands {
		if c.Inline && !c.Context || c.Pos.File != skill.MainFile {
			continue
		}
		for line := range strings.Lines(c.Script) {
			have := strings.Fields(line)
			if len(have) > 0 && have[0] != "#" && !slices.ContainsFunc(words, func(w string) bool { return !slices.Contains(have, w) }) {
				return true
			}
		}
	}
	return false
}
