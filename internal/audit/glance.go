package audit

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/svm/svm/internal/audit/internal/judge"
	"github.com/svm/svm/internal/audit/internal/uses"
	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/transcript"
	"github.com/svm/svm/internal/vocab"
)

var (
	// inquiry matches a task that is about a skill, as opposed to one for it.
	inquiry = vocab.Pattern(`(?i)\b(what|which|why|how does|explain|describe|summari[sz]e|review|critique|proofread|audit|lint|compare|list|show|print|read|look at|` +
		`translate|edit|improve|rewrite|update|fix|shorten|copy|install|typos?)\b( \S+){0,6} \S*skill(s|\.md)?\b|\b(don['’]t|do not|without) (run|follow|execut)`)
	command   = vocab.Pattern(`(?i)\b(use|using|follow|following|run|apply|with|per)( \S+){0,3} \S*skill\b|\b(and|then) (follow|run|do) (it|its|what)\b`)
	installed = vocab.Pattern(`(^|/)\.[^/]+/(.+/)?skills?(-cursor)?/`)
)

// meantToUse decides whether a model that read a SKILL.md was using the skill.
// If it probably was but nothing shows that, the verdicts accuse it of nothing.
func meantToUse(agent string, u *uses.Use, v *version, verdicts *judge.Judgement) bool {
	if slices.ContainsFunc(callsOf(u, verdicts.Turns), func(c *uses.Call) bool { return edits(c, u.Path) }) {
		return false
	}
	done, mandatory := 0, 0
	for _, step := range verdicts.Steps {
		if step.Mandatory {
			mandatory++
		}
		if step.Times > 0 {
			done++
		}
	}
	task := u.Turns[0].Prompt
	told := command().MatchString(task) && !strings.Contains(strings.ToLower(task), "not ")
	followed := done > 1 && 2*done > mandatory
	// These agents have a tool that loads a skill, and the others list the installed ones for the model to read.
	usual := installed().MatchString(u.Path) && agent != transcript.Claude && agent != transcript.Opencode
	switch {
	case followed, told && (u.Others == 0 || done > 0 || strings.Contains(task, v.name)):
		return true
	case inquiry().MatchString(task):
		return false
	case done > 0:
		return usual || sharesWord(task, v.name)
	case !usual || u.Others > 1 || u.Others > 0 && !sharesWord(task, v.name+" "+v.description):
		return false
	case !sharesWord(task, v.name+" "+v.description):
		const why = "the model may only have looked at the skill"
		for i, step := range verdicts.Steps {
			if step.Verdict == evidence.Skipped {
				verdicts.Steps[i].Verdict, verdicts.Steps[i].Why = evidence.Unknown, why
			}
		}
	}
	return true
}

func edits(call *uses.Call, file string) bool {
	if call.Kind == evidence.Write {
		return uses.Resolve(call.Dir, call.Target) == file
	}
	before, _, named := strings.Cut(call.Target, path.Base(path.Dir(file))+"/"+skill.MainFile)
	line := before[strings.LastIndexAny(before, "\n;&|")+1:]
	return call.Kind == evidence.Shell && named && (strings.Contains(line, ">") || strings.Contains(line, " -i") || strings.Contains(line, "tee "))
}

// sharesWord reports whether two texts have the stem of a longer word in common.
func sharesWord(a, b string) bool {
	stems := func(text string) (all []string) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
			if len(word) >= 4 && !vocab.Among(word, "this that with when from what then have into your user skill about") {
				all = append(all, word[:4])
			}
		}
		return all
	}
	others := stems(b)
	return slices.ContainsFunc(stems(a), func(stem string) bool { return slices.Contains(others, stem) })
}
