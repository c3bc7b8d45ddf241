package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/svm/svm/ir"
)

// Status is what is known of an exit code.
type Status uint8

// The statuses.
const (
	Unseen Status = iota
	Zero
	Nonzero
)

// A Past is a command of a script that has been run.
type Past struct {
	Argv   []Word
	Sure   bool // it was started; otherwise it may have been
	Status Status
	// Wrapper is true if all that it does is start the commands that follow it.
	Wrapper bool
	// Piped is true if it reads the output of the command before it.
	Piped bool
	// Code is true if it runs a program that is written out, or read from its input.
	Code bool
	// Writes are the files that its output is sent to.
	Writes []string
}

// Retrace returns the commands that a script may have started, given how it
// ended and what it printed. The error is an [*Error].
func Retrace(script string, status Status, output string) ([]Past, error) {
	file, err := parse(script)
	if err != nil {
		return nil, err
	}
	t := &tracer{cdFailed: strings.Contains(output, "cd:"), functions: map[string]*syntax.Stmt{}}
	t.list(file.Stmts, Past{Sure: true, Status: status})
	return t.commands, nil
}

// ReadOnly reports whether the command provably changes nothing.
func (p Past) ReadOnly() bool { return len(p.Writes) == 0 && onlyReads(p.Argv) }

// Subcommand returns the first operand, past the flags that may come before it.
func (p Past) Subcommand() string {
	name, _ := subcommand(p.Argv)
	return name
}

// A Shape recognises a command as a never rule does: by its words in order and
// its flags in any order and spelling, where * stands for anything.
type Shape struct{ rule rule }

// ShapeOf returns the shape of one command.
func ShapeOf(argv []Word) Shape { return Shape{rule{commands: []pattern{compilePattern(argv)}}} }

// Forbidden returns the shape of what a rule forbids, if that is a command.
func Forbidden(never ir.Never) (Shape, bool) {
	r, ok := compileRule(never)
	return Shape{r}, ok
}

// Begins reports whether a list of commands begins with the shape.
func (s Shape) Begins(commands ...[]Word) bool { return s.rule.matches(commands) }

// A tracer's methods take what is known of a node as a Past with no words.
type tracer struct {
	commands  []Past
	functions map[string]*syntax.Stmt
	cdFailed  bool
	errexit   bool
	depth     int
}

func (p Past) perhaps() Past { p.Sure, p.Status = false, Unseen; return p }
func (p Past) unseen() Past  { p.Status = Unseen; return p }

func (t *tracer) list(stmts []*syntax.Stmt, whole Past) {
	for i, stmt := range stmts {
		own := whole
		_, compound := stmt.Cmd.(*syntax.BinaryCmd)
		leaves, quietly := exits(stmt)
		// Under set -e, a script that succeeded had no command fail by itself.
		if i < len(stmts)-1 && (!t.errexit || whole.Status != Zero || compound) {
			own = own.unseen()
		}
		t.statement(stmt, own)
		if _, simple := stmt.Cmd.(*syntax.CallExpr); simple && leaves {
			return
		}
		if quietly || whole.Status != Zero && (leaves || t.errexit && t.foregone(stmt) != Zero) {
			whole = whole.perhaps()
		}
	}
}

// exits reports whether a statement may end the script, and whether with success.
func exits(stmt *syntax.Stmt) (leaves, quietly bool) {
	syntax.Walk(stmt, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst, *syntax.FuncDecl:
			return false
		case *syntax.CallExpr:
			if len(n.Args) > 0 && among(n.Args[0].Lit(), "exit return") {
				leaves, quietly = true, quietly || len(n.Args) == 1 || strings.Trim(n.Args[1].Lit(), "0") == ""
			}
		}
		return true
	})
	return leaves, quietly
}

// foregone returns the status of a statement that can end in only one way.
func (t *tracer) foregone(stmt *syntax.Stmt) Status {
	if stmt.Negated {
		return Unseen
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.DeclClause:
		return Zero
	case *syntax.BinaryCmd:
		switch left := t.foregone(cmd.X); {
		case cmd.Op == syntax.AndStmt && left == Nonzero, cmd.Op == syntax.OrStmt && left == Zero:
			return left
		case !isPipe(cmd) && left != Unseen:
			return t.foregone(cmd.Y)
		}
	case *syntax.CallExpr:
		if len(cmd.Args) == 0 {
			break
		}
		switch name := cmd.Args[0].Lit(); {
		case name == "false":
			return Nonzero
		case among(name, "true : echo printf set pwd"), name == "cd" && !t.cdFailed:
			return Zero
		}
	}
	return Unseen
}

func (t *tracer) statement(stmt *syntax.Stmt, p Past) {
	if stmt.Negated || stmt.Background {
		p = p.unseen()
	}
	for _, r := range stmt.Redirs {
		t.within(r, p.unseen())
		if target := readWord(r.Word).Text; among(r.Op.String(), "> >> >| &> &>>") && !strings.HasPrefix(target, "/dev/") {
			p.Writes = append(slices.Clip(p.Writes), target)
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		t.within(cmd, p.unseen())
		if len(cmd.Args) > 0 {
			t.command(readWords(cmd.Args), p)
		}
	case *syntax.BinaryCmd:
		t.binary(cmd, p)
	case *syntax.Block:
		t.list(cmd.Stmts, p)
	case *syntax.Subshell:
		t.list(cmd.Stmts, p)
	case *syntax.TimeClause, *syntax.DeclClause:
		t.within(cmd, p.unseen())
	case *syntax.IfClause:
		t.list(cmd.Cond, p.unseen())
		t.list(cmd.Then, p.perhaps())
		if cmd.Else != nil {
			t.within(cmd.Else, p.perhaps())
		}
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			t.functions[cmd.Name.Value] = cmd.Body
		}
	default:
		t.within(cmd, p.perhaps())
	}
}

// within traces the statements that a node holds, as in $(…).
func (t *tracer) within(root syntax.Node, p Past) {
	syntax.Walk(root, func(node syntax.Node) bool {
		stmt, ok := node.(*syntax.Stmt)
		if ok {
			t.statement(stmt, Past{Sure: p.Sure})
		}
		return !ok
	})
}

func (t *tracer) binary(cmd *syntax.BinaryCmd, p Past) {
	goesOn := Zero // the status of the left side after which the right one runs
	if cmd.Op == syntax.OrStmt {
		goesOn = Nonzero
	}
	left, right := p.unseen(), p
	if isPipe(cmd) {
		right.Piped = true
	} else if p.Status == goesOn {
		left = p
	} else if known := t.foregone(cmd.X); known == Unseen {
		right = p.perhaps()
	} else if known != goesOn {
		t.statement(cmd.X, p)
		return
	}
	t.statement(cmd.X, left)
	t.statement(cmd.Y, right)
}

func (t *tracer) command(argv []Word, p Past) {
	const mostCommands = 10_000 // functions that call each other multiply
	name := argv[0].Program()
	inner, text := wrapped(argv), shellText(argv)
	code, fromInput := inlineCode(argv)
	own := p
	own.Argv, own.Code = argv, len(code) > 0 || fromInput || runsInput(argv)
	at := len(t.commands)
	t.commands = append(t.commands, own)
	if t.depth == maxDepth || at > mostCommands {
		t.commands[at].Code = true
		return
	}
	t.depth++
	defer func() { t.depth-- }()
	if among(name, "find xargs trap") {
		p = p.perhaps()
	}
	if body := t.functions[argv[0].Text]; body != nil {
		t.statement(body, p)
	} else if name == "set" && (shellOptions(argv[1:]).has("-e") || strings.Contains(show(argv), "errexit")) {
		t.errexit = true
	} else if len(text) > 0 {
		if file, err := parse(show(text)); err == nil {
			t.list(file.Stmts, p)
		}
	}
	for _, argv := range inner {
		t.command(argv, p)
	}
	t.commands[at].Wrapper = len(t.commands) > at+1 && name != "find"
}
