package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
)

const (
	// version is the value of a policy file's version key.
	version = 1
	// maxValues bounds the items of a file's lists, counting again what an alias repeats.
	maxValues    = 10_000
	maxValueSize = 4 << 10
	// shortestIdentity is in digits. A skill could be made to fit a shorter prefix.
	shortestIdentity = 16
)

// A reader turns one file's YAML into rules. It keeps the first error, and
// treats every unknown key as one: a misspelt prohibition must not pass.
type reader struct {
	file   string
	dir    string // where relative paths start
	values int
	err    *ir.Error
}

func parse(file string, data []byte, dir string) ([]*rule, error) {
	r := &reader{file: file, dir: dir}
	var doc, more yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(&doc)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	if err == nil {
		if err = decoder.Decode(&more); errors.Is(err, io.EOF) {
			err = nil
		} else if err == nil && more.Content[0].Tag != "!!null" {
			r.fail(&more, "a policy is one YAML document", "remove the --- line and join the rules")
		}
	}
	if err != nil {
		return nil, ir.Errorf(ir.EUsage, "the policy is not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: ")).
			Hintf("indent with plain spaces, leave out Markdown fences, and quote values that begin with *").At(ir.Pos{File: file})
	}
	top := r.fields(doc.Content[0], "version", "rules")
	if v := top["version"]; v == nil {
		r.fail(doc.Content[0], "the policy has no version", "begin the file with version: 1")
	} else if n, _ := strconv.ParseFloat(v.Value, 64); n != version {
		r.fail(v, fmt.Sprintf("this svm reads policies of version %d, not %.20q", version, v.Value), "upgrade svm, or write version: 1")
	}
	var rules []*rule
	for _, node := range r.items(top["rules"]) {
		if rules = append(rules, r.rule(node)); r.err != nil {
			break
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	return rules, nil
}

func (r *reader) pos(n *yaml.Node) ir.Pos { return ir.Pos{File: r.file, Line: n.Line} }

func (r *reader) fail(n *yaml.Node, message, hint string) {
	if r.err == nil {
		r.err = &ir.Error{Code: ir.EUsage, Message: message, Hint: hint, Pos: r.pos(n)}
	}
}

func target(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// items returns a list's items, or none after an error. A single value is a list of one.
func (r *reader) items(n *yaml.Node) []*yaml.Node {
	if n = target(n); n == nil || n.Tag == "!!null" || r.err != nil {
		return nil
	}
	list := []*yaml.Node{n}
	if n.Kind == yaml.SequenceNode {
		list = n.Content
	}
	if r.values += len(list); r.values > maxValues {
		r.fail(n, fmt.Sprintf("the policy has more than %d rules, entries and names", maxValues), "name folders in place of their files, and hosts as *.example.com")
		r.err.Code = ir.ELimit
		return nil
	}
	return list
}

func (r *reader) fields(n *yaml.Node, known ...string) map[string]*yaml.Node {
	hint := "the keys here are " + strings.Join(known, ", ")
	if n = target(n); n.Kind != yaml.MappingNode {
		r.fail(n, "expected keys and values", hint)
		return nil
	}
	found := map[string]*yaml.Node{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		if !slices.Contains(known, key.Value) {
			r.fail(key, fmt.Sprintf("unknown key %.60q", key.Value), hint)
		} else if found[key.Value] != nil {
			r.fail(key, key.Value+" is given twice", "join the two, or begin a new rule with a dash")
		}
		found[key.Value] = target(pair[1])
	}
	return found
}

func (r *reader) text(n *yaml.Node) string {
	n = target(n)
	if n.Kind == yaml.MappingNode && len(n.Content) == 2 && n.Content[1].Kind == yaml.ScalarNode {
		// YAML reads "fs: ./tmp", typed with a space, as a mapping.
		return n.Content[0].Value + ":" + n.Content[1].Value
	}
	if n.Kind != yaml.ScalarNode || n.Tag == "!!null" || strings.TrimSpace(n.Value) == "" {
		r.fail(n, "this value is empty, or is a list or a mapping where text belongs", "give it a value, or leave it out")
	}
	if len(n.Value) > maxValueSize {
		r.fail(n, "this value is longer than 4 KiB", "give each entry a line of its own, after a dash")
		return ""
	}
	return strings.TrimSpace(n.Value)
}

func (r *reader) rule(n *yaml.Node) *rule {
	f := r.fields(n, "skill", "program", "agent", "conversation", "unless", "allow", "deny", "ask", "budget", "reason")
	out := &rule{pos: r.pos(n), when: r.selector(f), deny: r.entries(f["deny"]), ask: r.entries(f["ask"])}
	if f["program"] != nil {
		// Under unless, a program that is no longer recognised falls under the rule.
		r.fail(f["program"], "program belongs under unless, since an edit or a newer svm would end a rule for one program unnoticed",
			"name the skill, or write the rule for every run and exempt the programs that you trust")
	}
	for _, node := range r.items(f["unless"]) {
		except := r.selector(r.fields(node, "skill", "program", "agent", "conversation"))
		if len(target(node).Content) == 0 {
			r.fail(node, "unless names nothing", "name a skill, program, agent or conversation")
		}
		out.unless = append(out.unless, except)
	}
	if f["reason"] != nil {
		out.reason = r.text(f["reason"])
	}
	for _, list := range [][]Entry{out.deny, out.ask} {
		for i := range list {
			list[i].rule = out
		}
	}
	if f["allow"] != nil {
		out.capped, out.allowPos = true, r.pos(f["allow"])
		for _, node := range r.items(f["allow"]) {
			out.allow = append(out.allow, r.grant(node, r.entry(node)))
		}
		out.allow = r.follow(f["allow"], out.allow)
		for _, e := range out.ask {
			// Otherwise the other uses would pass, though they are in neither list.
			if rest := e.remainder(); rest != nil && !out.allow.Covers(*rest) && r.err == nil {
				r.fail(f["allow"], fmt.Sprintf("ask lists %s, and allow does not list %s", e.Text, rest.Flag(r.dir)),
					"add that to allow, or ask about all of it")
			}
			out.allow = append(out.allow, e.Grant)
		}
	}
	if f["budget"] != nil {
		out.budget, out.budgetPos = r.budget(f["budget"]), r.pos(f["budget"])
	}
	if !out.capped && f["deny"] == nil && f["ask"] == nil && f["budget"] == nil {
		r.fail(n, "this rule sets no limit", "give it allow, deny, ask or budget, indented like its other keys")
	}
	return out
}

// follow follows a ceiling's links as those of a run's grants are followed.
func (r *reader) follow(n *yaml.Node, set grant.Set) grant.Set {
	set, err := grant.ParseSet(set.Strings(), r.dir)
	if err != nil {
		e := ir.AsError(err, ir.EUsage)
		r.fail(n, e.Message, e.Hint)
	}
	return set
}

func (r *reader) selector(f map[string]*yaml.Node) selector {
	patterns := func(key string) (list []string) {
		for _, node := range r.items(f[key]) {
			pattern := r.text(node)
			// A slip here would quietly switch the whole rule off.
			if _, err := path.Match(pattern, ""); err != nil || strings.ContainsAny(pattern, ",;“”‘’") ||
				strings.Contains(pattern, " - ") || strings.HasSuffix(pattern, ".") || !norm.NFKC.IsNormalString(pattern) {
				r.fail(node, fmt.Sprintf("%.60q is not a name or a pattern", pattern),
					"use plain letters and quotes, with no full stop; write a list as [a, b]; * stands for any text")
			}
			if key == "program" {
				pattern = r.identity(node, pattern)
			}
			list = append(list, pattern)
		}
		if f[key] != nil && list == nil {
			r.fail(f[key], key+" names nothing", "leave the key out to match everything")
		}
		return list
	}
	return selector{patterns("skill"), patterns("program"), patterns("agent"), patterns("conversation")}
}

// identity returns the pattern for the start of a program's identity.
func (r *reader) identity(n *yaml.Node, text string) string {
	digits := strings.ToLower(strings.TrimSuffix(text, "*"))
	if len(digits) < shortestIdentity || strings.Trim(digits, "0123456789abcdef") != "" {
		r.fail(n, fmt.Sprintf("%.80q is not a program's identity", text), fmt.Sprintf("copy at least %d digits of it from svm inspect --json", shortestIdentity))
	}
	return digits + "*"
}

var (
	// runOn matches a second entry inside the first, as YAML joins lines that lack their dashes or are indented too far.
	runOn      = vocab.Pattern(`[\s;](fs|sh|net|env|secret|mcp):|\s-\s+sh$`)
	punctuated = vocab.Pattern(`(?i)^(fs|sh|mcp)\s*:.*\w[.;]$`)
	// shellPath matches a path that is written for a shell to expand.
	shellPath = vocab.Pattern(`(?i)^fs\s*:\s*([$%"'“”‘’` + "`" + `]|~[^/\\:])|^fs\s*:.*(/\$[{A-Z]|\\ )`)
)

// entry returns the text of an item of allow, deny or ask. It refuses the slips
// that would parse as a path or a command that nobody meant, and so forbid nothing.
func (r *reader) entry(n *yaml.Node) string {
	text := r.text(n)
	switch {
	case strings.Contains(text, ","):
		r.fail(n, fmt.Sprintf("%.100q holds a comma", text), "write a list as [fs:., sh:git]")
	case runOn().MatchString(text):
		r.fail(n, fmt.Sprintf("%.100q holds several entries", text), "write a list as [fs:., sh:git], or give each entry a line and a dash, all indented alike")
	case punctuated().MatchString(text):
		r.fail(n, fmt.Sprintf("%.100q ends like a sentence", text), "remove the mark at its end")
	case shellPath().MatchString(text):
		r.fail(n, fmt.Sprintf("%.100q is written as for a shell", text), "write the path plainly, with no variables, quotes or escapes; ~/ is your home folder")
	}
	return text
}

func (r *reader) grant(n *yaml.Node, text string) grant.Grant {
	g, err := grant.Parse(text, r.dir)
	if err != nil {
		e := ir.AsError(err, ir.EUsage)
		r.fail(n, e.Message, e.Hint)
	}
	return g
}

func (r *reader) entries(list *yaml.Node) (out []Entry) {
	for _, n := range r.items(list) {
		e := Entry{Text: r.entry(n), Pos: r.pos(n)}
		text := e.Text
		if kind, rest, _ := strings.Cut(text, ":"); strings.EqualFold(kind, "fs") {
			text, e.WritesOnly = strings.CutSuffix(text, ":write")
		} else if words := strings.Fields(rest); strings.EqualFold(kind, "sh") && len(words) > 0 && words[0] != "*" {
			text, e.Command = "sh:"+words[0], strings.Join(words, " ")
		}
		if e.Grant = r.grant(n, text); e.Grant.ReadOnly {
			r.fail(n, ":ro is ambiguous in deny and ask", "write fs:PATH for reading and writing, or fs:PATH:write for writing alone")
		}
		if e.Grant.Kind == grant.FS {
			e.Grant.Scope = grant.Real(e.Grant.Scope)
		}
		out = append(out, e)
	}
	return out
}

func (r *reader) budget(n *yaml.Node) Spent {
	f := r.fields(n, "tokens", "cost", "time")
	b := Spent{Tokens: -1, Cost: -1, Time: -1}
	if n := f["tokens"]; n != nil {
		tokens, err := strconv.ParseUint(strings.ReplaceAll(r.text(n), "_", ""), 10, 53)
		if err != nil {
			r.fail(n, fmt.Sprintf("%.40q is not a count of tokens", n.Value), "write a whole number such as 200000")
		}
		b.Tokens = int64(tokens)
	}
	if n := f["cost"]; n != nil {
		cost, err := strconv.ParseFloat(strings.TrimPrefix(r.text(n), "$"), 64)
		if err != nil || cost < 0 || math.IsNaN(cost) || math.IsInf(cost, 0) {
			r.fail(n, fmt.Sprintf("%.40q is not a cost", n.Value), "write US dollars with a decimal point, such as 2.50")
		}
		b.Cost = cost
	}
	if n := f["time"]; n != nil {
		d, err := time.ParseDuration(strings.ReplaceAll(r.text(n), " ", ""))
		if err != nil || d < 0 {
			r.fail(n, fmt.Sprintf("%.40q is not a length of time", n.Value), "write a number and a unit, such as 90s, 10m or 2h")
		}
		b.Time = d
	}
	return b
}
