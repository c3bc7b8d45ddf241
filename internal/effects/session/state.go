package session

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const (
	stateVersion = 1
	// MaxState bounds the bytes that one script hands to the next.
	MaxState = 1 << 20
)

// State is how a shell differs from a fresh one. A script can forge it, so it
// holds only data, and is checked each time that it is read.
type State struct {
	Version   int                 `json:"version"`
	Folder    vm.Bytes            `json:"folder,omitempty"`
	Variables map[string]Variable `json:"variables,omitempty"`
	Unset     []string            `json:"unset,omitempty"`
	Functions map[string]Function `json:"functions,omitempty"`
}

// A Variable is a string, which has one value and no keys, or an array.
type Variable struct {
	Flags  string     `json:"flags,omitempty"` // of declare, in this order: a or A, i, l, u, x
	Keys   []vm.Bytes `json:"keys,omitempty"`
	Values []vm.Bytes `json:"values"`
}

// A Function is a definition as bash prints it.
type Function struct {
	Text     vm.Bytes `json:"text"`
	Exported bool     `json:"exported,omitempty"`
}

// ownVariables are kept by bash itself, or change how it reads and runs
// commands. Like shell options, they are not carried from script to script.
const ownVariables = ` _ COLUMNS COMP_WORDBREAKS COPROC DIRSTACK ENV EPOCHREALTIME EPOCHSECONDS EUID EXECIGNORE FUNCNAME FUNCNEST
GLOBIGNORE GROUPS HISTCMD IFS LINENO LINES MAILCHECK OPTARG OPTERR OPTIND PIPESTATUS POSIXLY_CORRECT POSIX_PEDANTIC PPID
PROMPT_COMMAND PS0 PS1 PS2 PS4 PWD RANDOM SECONDS SHELLOPTS SHLVL SRANDOM TMOUT UID `

// ownCommands are the built-ins that the driver and the watch rely on. A
// function of such a name would run before the watch does.
const ownCommands = ` . : [ break builtin command continue declare eval exec exit export false local printf read return set shift
shopt source test trap true type unset `

func carried(name string) bool {
	return grant.IsName(name) && !strings.HasPrefix(name, shell.Reserved) && !strings.HasPrefix(name, "BASH") && !vocab.Among(name, ownVariables)
}

func (v Variable) isArray() bool { return strings.ContainsAny(v.Flags, "aA") }

func (v Variable) valid() bool {
	if v.Flags != keptFlags(v.Flags) || slices.ContainsFunc(slices.Concat(v.Keys, v.Values), hasNUL) {
		return false
	}
	if !v.isArray() {
		return len(v.Values) == 1
	}
	// An index is evaluated, so it has to be a plain number.
	return len(v.Keys) == len(v.Values) && !slices.ContainsFunc(v.Keys, func(key vm.Bytes) bool {
		_, err := strconv.ParseUint(string(key), 10, 62)
		return key == "" || err != nil && !strings.Contains(v.Flags, "A")
	})
}

func hasNUL(text vm.Bytes) bool { return strings.ContainsRune(string(text), 0) }

func keptFlags(flags string) (kept string) {
	for _, flag := range "aAilux" {
		if strings.ContainsRune(flags, flag) && (flag != 'A' || kept == "") {
			kept += string(flag)
		}
	}
	return kept
}

// valid reports whether the text defines the named function and does nothing else.
func (f Function) valid(name string) bool {
	if hasNUL(f.Text) || strings.HasPrefix(name, shell.Reserved) || vocab.Among(name, ownCommands) || strings.ContainsAny(name, "/=") {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(string(f.Text)), "")
	if err != nil || len(file.Stmts) != 1 {
		return false
	}
	only := file.Stmts[0]
	declared, ok := only.Cmd.(*syntax.FuncDecl)
	if !ok || declared.Name == nil || declared.Name.Value != name || only.Background || len(only.Redirs) > 0 {
		return false
	}
	_, ok = declared.Body.Cmd.(*syntax.Block)
	return ok
}

// Decode reads a state, passing its text through expand. No data is a fresh shell.
func Decode(data json.RawMessage, expand func(string) string) (State, error) {
	var s State
	if len(data) == 0 || string(data) == "null" {
		return s, nil
	}
	if err := json.Unmarshal(data, &s); err != nil || s.Version != stateVersion {
		return s, ir.Errorf(ir.EStepFailed, "the shell's saved state is damaged, or from a newer svm").Hintf("start a new run")
	}
	s = s.mapText(expand)
	s.prune()
	return s, nil
}

// Encode returns the state as JSON, with its text passed through conceal.
func (s State) Encode(conceal func(string) string) json.RawMessage {
	s = s.mapText(conceal)
	s.Version = stateVersion
	maps.DeleteFunc(s.Variables, func(name string, _ Variable) bool { return conceal(name) != name })
	maps.DeleteFunc(s.Functions, func(name string, _ Function) bool { return conceal(name) != name })
	data, _ := json.Marshal(s) // holds nothing that can fail to marshal
	return data
}

func (s State) mapText(f func(string) string) State {
	each := func(texts []vm.Bytes) (out []vm.Bytes) {
		for _, text := range texts {
			out = append(out, vm.Bytes(f(string(text))))
		}
		return out
	}
	out := State{Folder: vm.Bytes(f(string(s.Folder))), Unset: s.Unset, Variables: map[string]Variable{}, Functions: map[string]Function{}}
	for name, v := range s.Variables {
		out.Variables[name] = Variable{v.Flags, each(v.Keys), each(v.Values)}
	}
	for name, fn := range s.Functions {
		out.Functions[name] = Function{vm.Bytes(f(string(fn.Text))), fn.Exported}
	}
	return out
}

// prune removes what must not be restored, and returns the functions among that.
func (s *State) prune() (dropped []string) {
	if hasNUL(s.Folder) || !strings.HasPrefix(string(s.Folder), "/") {
		s.Folder = ""
	}
	s.Unset = slices.DeleteFunc(s.Unset, func(name string) bool { return !carried(name) })
	maps.DeleteFunc(s.Variables, func(name string, v Variable) bool { return !carried(name) || !v.valid() })
	for name, f := range s.Functions {
		if !f.valid(name) {
			dropped = append(dropped, name)
			delete(s.Functions, name)
		}
	}
	return dropped
}

// Left reads the driver's reports and returns the state that a script left, with
// the names of what could not be kept. It returns false if the script left no
// report, as when it ends with exec.
func Left(reports []byte, home string) (state State, dropped []string, ok bool) {
	r := reader{string(reports)}
	fresh, _ := r.report() // if this one is cut short, so is the next
	if state, ok = r.report(); !ok {
		return State{}, nil, false
	}
	if home != "" {
		fresh.Variables["HOME"] = Variable{Flags: "x", Values: []vm.Bytes{vm.Bytes(home)}}
	}
	if state.Folder == fresh.Folder {
		state.Folder = ""
	}
	for _, name := range slices.Sorted(maps.Keys(fresh.Variables)) {
		was := fresh.Variables[name]
		if v, ok := state.Variables[name]; !ok {
			state.Unset = append(state.Unset, name)
		} else if v.Flags == was.Flags && slices.Equal(v.Keys, was.Keys) && slices.Equal(v.Values, was.Values) {
			delete(state.Variables, name)
		}
	}
	dropped = append(state.prune(), state.fit()...)
	slices.Sort(dropped)
	return state, dropped, true
}

// fit drops the largest variables and functions until the rest fit [MaxState].
func (s *State) fit() (dropped []string) {
	sizes := map[string]int{}
	for name, v := range s.Variables {
		for _, text := range slices.Concat(v.Keys, v.Values) {
			sizes[name] += len(name) + len(text) + 3
		}
	}
	for name, f := range s.Functions {
		sizes[name] += len(f.Text)
	}
	names, total := slices.Sorted(maps.Keys(sizes)), 0
	slices.SortStableFunc(names, func(a, b string) int { return sizes[a] - sizes[b] })
	for _, name := range names {
		if total += sizes[name]; total > MaxState {
			dropped = append(dropped, name)
			delete(s.Variables, name)
			delete(s.Functions, name)
		}
	}
	return dropped
}

// A reader takes NUL-ended fields from the driver's reports.
type reader struct{ rest string }

func (r *reader) field() (text string, ok bool) {
	text, r.rest, ok = strings.Cut(r.rest, "\x00")
	return text, ok
}

func (r *reader) fields(n int) (texts []vm.Bytes, ok bool) {
	for range n {
		text, ok := r.field()
		if !ok {
			return nil, false
		}
		texts = append(texts, vm.Bytes(text))
	}
	return texts, true
}

func (r *reader) report() (State, bool) {
	s := State{Variables: map[string]Variable{}, Functions: map[string]Function{}}
	for {
		head, _ := r.field()
		body, ok := r.field()
		if !ok {
			return s, false
		}
		if head == "folder" {
			s.Folder = vm.Bytes(strings.TrimSuffix(body, "\n"))
			return s, true
		}
		// The head is "declare -FLAGS NAME", and for a variable perhaps "=VALUE".
		declared, _, _ := strings.Cut(head, "=")
		words := append(strings.Fields(declared), "", "", "")
		flags, name := words[1], words[2]
		if strings.Contains(flags, "f") {
			// Bash adds a line that exports the function.
			s.Functions[name] = Function{vm.Bytes(strings.TrimSuffix(body, declared+"\n")), strings.Contains(flags, "x")}
			continue
		}
		count, err := strconv.Atoi(body)
		keys, _ := r.fields(count)
		values, ok := r.fields(count)
		if err != nil || !ok {
			return s, false
		}
		v := Variable{Flags: keptFlags(flags), Values: values}
		if v.isArray() {
			v.Keys = keys
		}
		if !strings.Contains(flags, "n") { // a name reference is evaluated when it is used
			s.Variables[name] = v
		}
	}
}
