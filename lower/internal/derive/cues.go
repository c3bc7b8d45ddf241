package derive

import (
	"strings"
	"unicode"

	"github.com/svm/svm/internal/skill"
)

// cues are words and phrases, each between bars.
type cues string

// What prose can say about a command. All of it is English: in a skill written
// in another language no cue orders a command, so the model keeps them all.
const (
	conditionCues cues = `|if|unless|when|whenever|otherwise|else|optional|optionally|alternatively|alternative|alternatives|either|only|
|depending|depends|in case|as needed|as necessary|as appropriate|where applicable|applicable|conditional|fallback|fall back|instead|
|may|might|can|could|consider|prefer|preferred|recommended|option|options|choose one|pick one|one of|first time|one time|first run|skip|
|on request|on demand|on failure|on success|on error|upon|based on|appropriate|whichever|should you|provided|assuming|`
	// branchCues introduce a list of which one item applies.
	branchCues   cues = `|branch on|branch by|branch according|switch on|dispatch on|route by|route on|according to|cases|outcomes|scenarios|situations|`
	exampleCues  cues = `|example|examples|eg|for instance|such as|like|sample|samples|template command|typical|typically|common|pattern is|patterns|demo|e g|`
	repeatCues   cues = `|for each|for every|each|per|repeat|repeatedly|until|loop|periodically|iterate|`
	negationCues cues = `|never|not|don't|avoid|no longer|wrong|bad|incorrect|`
	platformCues cues = `|windows|macos|mac|linux|wsl|`
	// withheldCues take back an order that stands beside them.
	withheldCues cues = `|not run|don't run|never run|not execute|not do this|don't do this|never do this|leave this|leave it to|user runs|user will|deprecated|`
	// handOverCues give a command to someone else, or to a file.
	handOverCues cues = `|tell|suggest|recommend|offer|instruct|remind|advise|user to|user should|user runs|user run|they|them to|subagent|subagents|agent|
|paste|containing|contents|following content|this content|separate terminal|another terminal|new terminal|background|manually|on the server|inside the container|`
	amendCues    cues = `|or|alternatively|otherwise|instead|replace|replacing|substitute|substituting|adjust|adapt|swap|equivalent|omit|append|add the|pass|customize|customise|`
	approvalCues cues = `|ask before|ask first|user before|user first|user whether|them before|for their approval|
|confirm before|confirm with|for confirmation|user confirmation|for approval|user's approval|user's confirmation|user approval|get approval|get confirmation|for permission|for consent|to confirm|user confirms|user approves|after approval|after confirmation|once approved|once confirmed|`
	stopCues    cues = `|stop|abort|halt|exit|bail|quit|refuse|cancel|do not proceed|do not continue|don't proceed|don't continue|go no further|before proceeding|before continuing|ask|`
	failureCues cues = `|fail|fails|failed|failing|failure|failures|error|errors|exit|exits|non zero|nonzero|if not|if it|if this|if there|if any|if no|otherwise|should|must|pass|passes|verify|fix|`

	procedureCues cues = `|workflow|steps|step by step|process|procedure|instructions|execution|your task|task|how to|approach|phases|checklist|protocol|routine|what to do|flow|`
	// asideCues head a part that is not what the skill does on every run.
	asideCues cues = `|example|examples|setup|set up|install|installation|installing|prerequisite|prerequisites|requirements|troubleshooting|debugging|tips|
|pitfalls|mistakes|best practices|faq|concepts|capabilities|principles|patterns|features|advanced|reference|references|resources|configuration|
|validation checklist|verification checklist|quality checklist|review checklist|
|authentication|common|how it works|development|contributing|use cases|guidelines|rules|notes|migration|optional|alternative|fallback|manual|recovery|when|if|`
	// spareCues head a part that a model at work can do without until it asks.
	spareCues cues = `|when to use|when this skill applies|trigger|triggers|trigger terms|see also|related skills|related|further reading|table of contents|
|quick reference|cheat sheet|license|changelog history|version history|credits|installation|`
	ruleCues cues = `|rule|rules|guideline|guidelines|constraints|safety|important|critical|notes|output|format|conventions|principles|requirements|
|parameters|arguments|inputs|context|boundaries|conditions|contract|gates|policy|guardrails|never|always|must|style|`

	// changingVerbs may alter what a later command sees.
	changingVerbs cues = `|add|append|apply|build|bump|bundle|checkout|clean|clone|commit|compile|configure|convert|copy|create|delete|deploy|develop|do|
|download|edit|enable|execute|export|extract|fetch|fill|finish|fix|format|implement|initialise|initialize|insert|install|invoke|launch|make|merge|migrate|
|modify|move|open|patch|perform|populate|prepare|publish|pull|push|put|rebase|refactor|release|remove|rename|replace|restart|restore|run|save|scaffold|
|send|set|stage|start|submit|switch|sync|tag|test|update|upload|write|`
	// makingVerbs do so only if they are applied to one of the artefacts.
	makingVerbs  cues = `|generate|resolve|produce|draft|handle|address|process|`
	artefacts    cues = `|file|files|code|conflict|conflicts|test|tests|folder|directory|project|report|feedback|comments|issues|`
	lookingVerbs cues = `|analyse|analyze|ask|assess|audit|calculate|capture|check|choose|classify|collect|compare|compute|confirm|count|decide|define|
|detect|determine|discover|ensure|evaluate|examine|explore|find|gather|get|identify|inspect|list|load|locate|look|measure|note|parse|pick|plan|present|
|preview|print|query|read|record|report|retrieve|review|scan|search|see|select|show|summarise|summarize|survey|understand|use|validate|verify|view|`
	reportingVerbs cues = `|report|tell|say|announce|mention|inform|return|reply|respond|`
	// openers may stand before the verb of an order.
	openers cues = `|first|then|next|now|finally|always|also|and|please|must|you|immediately|quickly|lastly|`
)

func (c cues) hold(word string) bool { return word != "" && strings.Contains(string(c), "|"+word+"|") }

// phrase is prose in lower case with a space on each side of every word. A
// full stop or a comma is a word, and each piece of inline code is the word `.
type phrase string

func proseOf(b skill.Block) phrase {
	if b.Kind == skill.Fence || b.Kind == skill.Other {
		return ""
	}
	return phraseOf(b.Content)
}

func phraseOf(text string) phrase {
	out := make([]byte, 1, len(text)+len(text)/8+2)
	out[0] = ' '
	word := func(w string) {
		if out[len(out)-1] != ' ' {
			out = append(out, ' ')
		}
		if w != "" {
			out = append(append(out, w...), ' ')
		}
	}
	inCode := false
	text = strings.ReplaceAll(strings.ToLower(text), "e.g.", "eg")
	for i, r := range text {
		switch {
		case r == '`':
			if i > 0 && text[i-1] == '`' {
				continue
			}
			if inCode = !inCode; inCode {
				word("`")
			}
		case inCode:
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			out = append(out, string(r)...)
		case (r == '\'' || r == '’') && out[len(out)-1] != ' ':
			out = append(out, '\'')
		case strings.ContainsRune(".!?;", r) && (i+1 == len(text) || strings.IndexByte(" \n*)", text[i+1]) >= 0):
			word(".")
		case r == ',' || r == ':' || r == '—' || r == '→' || r == '(':
			word(",")
		default:
			word("")
		}
	}
	word("")
	return phrase(out)
}

func (p phrase) has(c cues) bool {
	if p == "" {
		return false
	}
	for cue := range strings.SplitSeq(string(c), "|") {
		if len(cue) > 1 && strings.Contains(string(p), " "+cue+" ") {
			return true
		}
	}
	return false
}

// asserts is like has, but passes over a cue that is denied, as in "do not stop".
func (p phrase) asserts(c cues) bool {
	if !p.has(c) {
		return false
	}
	for _, clause := range p.split(" . ", " , ") {
		for cue := range strings.SplitSeq(string(c), "|") {
			before, _, found := strings.Cut(string(clause), " "+cue+" ")
			if len(cue) > 1 && found && (!phrase(before+" ").has("|not|don't|never|no|") || clause.has("|if|unless|until|without|")) && !strings.HasSuffix(before, "without") {
				return true
			}
		}
	}
	return false
}

func (p phrase) split(marks ...string) []phrase {
	text := string(p)
	for _, mark := range marks {
		text = strings.ReplaceAll(text, mark, " \n ")
	}
	var parts []phrase
	for part := range strings.SplitSeq(text, "\n") {
		if strings.TrimSpace(part) != "" {
			parts = append(parts, phrase(part))
		}
	}
	return parts
}

func (p phrase) sentences() []phrase { return p.split(" . ") }

// verb returns the first word that is not a step's number or an opener.
func (p phrase) verb() string {
	for word := range strings.FieldsSeq(string(p)) {
		if word != "," && word != "." && (word[0] < '0' || word[0] > '9') && word != "step" && word != "phase" && !openers.hold(word) {
			return word
		}
	}
	return ""
}

func isOrder(verb string) bool {
	return changingVerbs.hold(verb) || makingVerbs.hold(verb) || lookingVerbs.hold(verb) || reportingVerbs.hold(verb)
}

// orders counts the clauses that begin with an imperative.
func (p phrase) orders() int {
	n := 0
	for _, clause := range p.split(" . ", " , ", " then ", " and ") {
		if isOrder(clause.verb()) {
			n++
		}
	}
	return n
}

// changesThings reports whether a clause orders work that a later command might see.
func (p phrase) changesThings() bool {
	for _, clause := range p.split(" . ", " , ", " then ", " and ", " to ", " should ") {
		if verb := clause.verb(); changingVerbs.hold(verb) && !clause.has("|make sure|do not|") || makingVerbs.hold(verb) && clause.has(artefacts) {
			return true
		}
	}
	return false
}

// describes reports whether prose only says what a command does, and asks nothing of its reader.
func (p phrase) describes() bool {
	for _, sentence := range p.sentences() {
		if !cues("|this|it|these|that|").hold(sentence.verb()) {
			return false
		}
	}
	return !p.has(conditionCues) && !p.has("|you|should|must|need|needs|")
}
