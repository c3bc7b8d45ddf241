package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Info is what can be told of a script without running it. Lists of strings
// are sorted and have no repeats.
type Info struct {
	// Commands are the simple commands, in order. One that is started by a
	// wrapper (env, xargs, sudo, find -exec…) or spelt out for eval, trap or
	// sh -c follows the command that starts it.
	Commands [][]Word
	// Certain are the commands that run, and must be found, whenever the script
	// succeeds: not those in a branch, loop or function, beside ||, with their
	// errors discarded, or whose program is in Probed.
	Certain [][]Word
	// Programs are the external programs, each by its last path element.
	Programs []string
	// Grants are the Programs that need sh:PROGRAM: all but filters and wrappers.
	Grants []string
	// Probed are the programs looked for with command -v, which, type or hash.
	Probed []string
	// Functions are those that the script defines.
	Functions []string
	// Dynamic is true if some program or script text is only known at run time.
	Dynamic bool
	// Code holds the programs that are written out for an interpreter.
	Code []Code

	// Assigned are the variables that the script sets. Unassigned are those that
	// it reads first, with no default, other than the ones every shell has.
	// Defaulted are read only with a default, and Demanded as ${NAME:?}.
	Assigned, Unassigned, Defaulted, Demanded []string
	// Positional is true if it reads $1, $@ or the like outside a function.
	Positional bool

	// Hosts are the literal hosts, as HOST or HOST:PORT, that it may contact.
	Hosts []string
	// Paths are the literal paths that it names. Writes are those it is known to change.
	Paths, Writes []string
	// Redirects is true if it sends output to a file, whether or not its name is known.
	Redirects bool

	// ReadOnly is true if it provably changes no file and uses no network,
	// provided that no hole's value begins a word with "-" and that no earlier
	// script has redefined a command. Whatever is unknown makes it false.
	ReadOnly bool
	// Network, Destructive and SendsData are true if it is known to use the
	// network; to delete, discard work, end processes or change permissions;
	// and to upload, publish or post. False proves nothing.
	Network, Destructive, SendsData bool
	// ChangesState is true if it may leave variables, functions, options or a
	// working folder that a later script would notice.
	ChangesState bool

	last []Word // the command that gives the script its exit code
}

// Code is a program written out in a script, as for python -c.
type Code struct {
	Language string // Python, JavaScript, Perl or Ruby
	Source   string
	Certain  bool
}

// Analyse reads a script, which may come from [Bind]. The error is an [*Error].
func Analyse(script string) (*Info, error) {
	file, err := parse(script)
	if err != nil {
		return nil, err
	}
	a := &analyser{info: &Info{ReadOnly: true}, assigned: map[string]bool{}}
	for node := range syntax.Preorder(file) {
		if f, ok := node.(*syntax.FuncDecl); ok && f.Name != nil {
			a.info.Functions = append(a.info.Functions, f.Name.Value)
		}
	}
	a.walk(file, scope{certain: true})
	if len(file.Stmts) > 0 {
		a.info.last = lastCommand(file.Stmts[len(file.Stmts)-1])
	}
	return a.finish(), nil
}

// OneIsAnswer reports whether exit code 1 from the script is an answer and no
// failure, as when its last command is grep or diff.
func (i *Info) OneIsAnswer() bool {
	for argv := i.last; len(argv) > 0; {
		name := argv[0].Program()
		switch {
		case among(name, "grep egrep fgrep zgrep rg ag ack diff cmp test [ [[ which type pgrep pidof lsof"):
			return true
		case name == "command" && len(wrapped(argv)) == 0:
			return true
		case name == "jq":
			return readOptions(argv[1:], "", false).has("-e --exit-status")
		case name == "git":
			sub, args := subcommand(argv)
			o := readOptions(args, "", false)
			return among(sub, "grep check-ignore merge-base show-ref") ||
				among(sub, "diff diff-index diff-files") && o.has("--quiet --exit-code --no-index --check") ||
				sub == "config" && gitReads(sub, args)
		case name == "find" || len(wrapped(argv)) == 0:
			return false
		}
		argv = wrapped(argv)[0]
	}
	return false
}

func lastCommand(stmt *syntax.Stmt) []Word {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		return readWords(cmd.Args)
	case *syntax.TestClause:
		return []Word{literalWord("[[")}
	case *syntax.BinaryCmd:
		return lastCommand(cmd.Y)
	}
	return nil
}

// A scope is what the surroundings of a node mean for it.
type scope struct {
	certain  bool // reached on every path, where failure is not handled
	subshell bool // changes of state do not last
	function bool
	repeats  bool // in a loop or function, so that it may run after what follows it
	depth    int  // of scripts within scripts
}

func (s scope) maybe() scope { s.certain = false; return s }
func (s scope) child() scope { s.subshell = true; return s }

const maxDepth = 16

type analyser struct {
	info     *Info
	assigned map[string]bool
	late     []string // variables read where a later assignment may come first
	mayEnd   bool     // the script may already have ended with success
}

func (a *analyser) walkAll(stmts []*syntax.Stmt, s scope) {
	for _, stmt := range stmts {
		a.walk(stmt, s)
	}
}

func (a *analyser) walk(root syntax.Node, s scope) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Stmt:
			a.statement(n, s)
		case *syntax.BinaryCmd:
			a.binary(n, s)
		case *syntax.Subshell:
			a.walkAll(n.Stmts, s.child())
		case *syntax.CmdSubst:
			a.walkAll(n.Stmts, s.child())
		case *syntax.ProcSubst:
			a.walkAll(n.Stmts, s.child())
		case *syntax.FuncDecl:
			a.changeState(s)
			s := s.maybe()
			s.function, s.repeats = true, true
			a.walk(n.Body, s)
		case *syntax.DeclClause:
			a.declaration(n, s)
		case *syntax.Assign:
			a.assignment(n, s)
		default:
			a.variables(node, s)
			return true
		}
		return false
	})
}

func (a *analyser) statement(stmt *syntax.Stmt, s scope) {
	if stmt.Background {
		s = s.child()
	}
	if stmt.Negated {
		s = s.maybe()
	}
	for _, r := range stmt.Redirs {
		if a.redirect(r) {
			s = s.maybe()
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		a.call(cmd, stmt.Redirs, s)
	case *syntax.IfClause, *syntax.CaseClause:
		a.walk(cmd, s.maybe())
	case *syntax.ForClause, *syntax.WhileClause:
		s.repeats = true
		a.walk(cmd, s.maybe())
	default:
		a.walk(cmd, s)
	}
	for _, r := range stmt.Redirs {
		a.walk(r, s)
	}
}

func (a *analyser) binary(cmd *syntax.BinaryCmd, s scope) {
	left, right := s, s
	switch last := lastCommand(cmd.X); {
	case isPipe(cmd):
		left, right = s.child(), s.child()
	case cmd.Op == syntax.OrStmt:
		left, right = s.maybe(), s.maybe()
	case cmd.X.Negated || len(last) == 0 || (&Info{last: last}).OneIsAnswer():
		right = s.maybe()
	}
	a.walk(cmd.X, left)
	a.walk(cmd.Y, right)
}

// redirect notes a redirection and reports whether it discards errors.
func (a *analyser) redirect(r *syntax.Redirect) bool {
	target := readWord(r.Word)
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc, syntax.DplIn:
		return false
	case syntax.DplOut:
		if target.Literal && strings.Trim(target.Text, "0123456789-") == "" {
			return false
		}
	case syntax.RdrIn:
		if !strings.HasPrefix(target.Text, "/dev/tcp/") && !strings.HasPrefix(target.Text, "/dev/udp/") {
			a.path(target, false)
			return false
		}
	}
	if among(target.Text, "/dev/null /dev/stdout /dev/stderr") {
		return target.Text == "/dev/null" && (r.Op == syntax.RdrAll || r.N != nil && r.N.Value == "2")
	}
	a.info.ReadOnly = false
	if parts := strings.Split(target.Text, "/"); len(parts) == 5 && parts[1] == "dev" && among(parts[2], "tcp udp") {
		a.info.Network, a.info.SendsData = true, a.info.SendsData || r.Op != syntax.RdrIn
		a.host(parts[3] + ":" + parts[4])
		return false
	}
	a.info.Redirects = true
	a.path(target, true)
	return false
}

func (a *analyser) call(call *syntax.CallExpr, redirs []*syntax.Redirect, s scope) {
	for _, assign := range call.Assigns {
		if len(call.Args) == 0 {
			a.assignment(assign, s)
			continue
		}
		a.operands(assign, s)
		a.info.ReadOnly = a.info.ReadOnly && assign.Name != nil && isHarmlessSetting(assign.Name.Value)
	}
	if len(call.Args) == 0 {
		return
	}
	for _, arg := range call.Args {
		a.walk(arg, s)
	}
	argv := readWords(call.Args)
	a.command(argv, s, true)
	var input []Word
	for _, r := range redirs {
		if r.Hdoc != nil && r.Word.Lit() != readWord(r.Word).Text {
			input = []Word{literalWord(r.Hdoc.Lit())}
		} else if r.Hdoc != nil {
			input = []Word{readWord(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: r.Hdoc.Parts}}})}
		} else if r.Op == syntax.WordHdoc {
			input = []Word{readWord(r.Word)}
		}
	}
	if _, fromInput := inlineCode(argv); fromInput {
		a.code(argv[0], input, s)
	}
	if among(argv[0].Program(), shells) && runsInput(argv) {
		a.info.Dynamic = a.info.Dynamic || input == nil
		a.script(input, s.child())
	}
}

func (a *analyser) code(interpreter Word, words []Word, s scope) {
	for _, word := range words {
		a.info.Code = append(a.info.Code, Code{language(interpreter.Program()), word.Text, s.certain && !a.mayEnd})
	}
}

// command notes one command. direct is false under a wrapper, which cannot call a function.
func (a *analyser) command(argv []Word, s scope, direct bool) {
	info, name := a.info, argv[0].Program()
	info.Commands = append(info.Commands, argv)
	switch {
	case name == "" || name == "{}":
		info.Dynamic, info.ReadOnly = true, false
		a.changeState(s)
		return
	case direct && slices.Contains(info.Functions, argv[0].Text):
		return
	case among(argv[0].Text, builtins):
		a.builtin(argv, s)
	default:
		info.Programs = append(info.Programs, name)
		if s.certain && !a.mayEnd {
			info.Certain = append(info.Certain, argv)
		}
		s = s.child()
	}
	if among(name, "which type hash") || name == "command" && len(wrapped(argv)) == 0 {
		for _, word := range readOptions(argv[1:], "", false).operands {
			info.Probed = append(info.Probed, word.Program())
		}
	}
	info.ReadOnly = info.ReadOnly && onlyReads(argv)
	a.effects(argv)
	code, _ := inlineCode(argv)
	a.code(argv[0], code, s)
	if among(name, "find xargs trap") {
		s = s.maybe()
	}
	a.script(shellText(argv), s)
	if s.depth++; s.depth > maxDepth {
		info.Dynamic, info.ReadOnly = true, false
		return
	}
	for _, inner := range wrapped(argv) {
		a.command(inner, s, false)
	}
}

// script analyses words that a command will parse as shell.
func (a *analyser) script(words []Word, s scope) {
	if len(words) == 0 {
		return
	}
	texts, literal := make([]string, len(words)), true
	for i, word := range words {
		texts[i], literal = word.Text, literal && word.Literal
	}
	s.depth++
	s.function = s.function || s.subshell // a child shell has its own $1
	file, err := parse(strings.Join(texts, " "))
	if err != nil || !literal || s.depth > maxDepth {
		a.info.Dynamic, a.info.ReadOnly = true, false
		a.changeState(s)
	}
	if err == nil && s.depth <= maxDepth {
		for node := range syntax.Preorder(file) {
			if f, ok := node.(*syntax.FuncDecl); ok && f.Name != nil {
				a.info.Functions = append(a.info.Functions, f.Name.Value)
			}
		}
		a.walk(file, s)
	}
}

func (a *analyser) builtin(argv []Word, s scope) {
	name := argv[0].Text
	for _, word := range namesSet(argv) {
		if name != "unset" {
			a.assign(word.Text, s)
		}
	}
	switch {
	case among(name, "source ."):
		a.info.Dynamic = true
		a.changeState(s)
	case among(name, "cd pushd popd set shopt umask ulimit alias unalias unset enable"), among(name, declarers):
		a.changeState(s)
	case name == "exit" && (len(argv) == 1 || argv[1].Text == "0"):
		a.mayEnd = true
	}
}

func (a *analyser) changeState(s scope) { a.info.ChangesState = a.info.ChangesState || !s.subshell }

func (a *analyser) finish() *Info {
	info := a.info
	for name := range a.assigned {
		info.Assigned = append(info.Assigned, name)
	}
	for _, name := range a.late {
		if !a.assigned[name] {
			info.Unassigned = append(info.Unassigned, name)
		}
	}
	info.Defaulted = slices.DeleteFunc(info.Defaulted, func(name string) bool { return slices.Contains(info.Unassigned, name) })
	info.Certain = slices.DeleteFunc(info.Certain, func(argv []Word) bool { return slices.Contains(info.Probed, argv[0].Program()) })
	for _, name := range info.Programs {
		if !among(name, free) && !among(name, builtins) {
			info.Grants = append(info.Grants, name)
		}
	}
	for _, list := range []*[]string{
		&info.Programs, &info.Grants, &info.Probed, &info.Functions, &info.Assigned, &info.Unassigned,
		&info.Defaulted, &info.Demanded, &info.Hosts, &info.Paths, &info.Writes,
	} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return info
}
