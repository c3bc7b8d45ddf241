package skill

import (
	"regexp"
	"strings"
	"sync"
)

var exampleTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)<(/?)([\w-]*(?:example|sample|bad|good|wrong|template|details)[\w-]*)(?: [^<>]*)?>`)
})

// quoteExamples marks as quoted the blocks of one file that its author has set
// apart in a way that Markdown does not know: between tags such as <example>,
// or in a fence that another within it has closed too early.
func (s *Skill) quoteExamples(blocks []Block) {
	changes := make([]int, len(blocks)+1) // in the number of examples that a block stands in
	opened, outer := map[string]int{}, -1
	for i, b := range blocks {
		switch {
		case b.Kind == Fence && outer >= 0 && b.Lang == "": // it was meant to close the outer one
			s.warn(codeOpenFence, blocks[outer].Pos, "open and close the outer one with four backticks", "this code fence holds another, whose end closes it too early")
			changes[outer+1]++
			changes[i+1]--
			outer = -1
		case b.Kind == Fence && outer < 0 && holdsOpenFence(b):
			outer = i
		case b.Kind != Fence && strings.Contains(b.Text, "<"):
			for _, m := range exampleTag().FindAllStringSubmatch(b.Text, -1) {
				first, open := opened[m[2]]
				if m[1] == "" && !open {
					opened[m[2]] = i
				} else if m[1] != "" && open {
					changes[first]++
					changes[i+1]--
					delete(opened, m[2])
				}
			}
		}
	}
	depth := 0
	for i := range blocks {
		depth += changes[i]
		blocks[i].Quoted = blocks[i].Quoted || depth > 0
	}
}

// holdsOpenFence reports whether the last fence line within a fence of three backticks opens another.
func holdsOpenFence(b Block) bool {
	at := strings.LastIndex(b.Content, "```")
	if opening, _, _ := strings.Cut(b.Text, "\n"); at < 0 || strings.Count(opening, "`") != 3 {
		return false
	}
	line, _ := lineAt(b.Content, strings.LastIndexByte(b.Content[:at], '\n')+1)
	lang, opens := strings.CutPrefix(strings.TrimSpace(line), "```")
	return opens && lang != ""
}
