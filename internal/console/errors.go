package console

import (
	"errors"
	"strconv"
	"strings"

	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Fail reports an error that left no run to report on.
func (c Console) Fail(err error) ExitCode {
	e := c.withHint(ir.AsError(err, ir.EInternal), "")
	if !c.JSON {
		c.PrintFailure(err)
		return ExitFor(e)
	}
	reply := struct {
		Error       *ir.Error       `json:"error"`
		Diagnostics []ir.Diagnostic `json:"diagnostics,omitempty"`
	}{Error: e}
	if build := (*runner.BuildError)(nil); errors.As(err, &build) {
		reply.Diagnostics = build.Diagnostics
	}
	_ = c.Out.JSON(reply) // holds nothing that can fail to marshal
	return ExitFor(e)
}

// withHint gives an error that names no next step the usual one for its code, or for its run if it has one.
func (c Console) withHint(e *ir.Error, run string) *ir.Error {
	if e == nil || e.Hint != "" {
		return e
	}
	hinted := *e
	switch {
	case e.Code == ir.EInternal:
		return hinted.Hintf("please report it, with the command and what svm version prints")
	case run != "":
		return hinted.Hintf("%s trace %s shows what it did", c.Command, run)
	case e.Code == ir.EStore:
		return hinted.Hintf("svm doctor checks the store")
	case e.Code == ir.EInterrupted || e.Code == ir.EModel:
		return hinted.Hintf("repeat the command")
	case e.File != "":
		return hinted.Hintf("correct that, and repeat the command")
	}
	return hinted.Hintf("see %s --help", c.Command)
}

// ExitFor returns the exit code that goes with an error.
func ExitFor(e *ir.Error) ExitCode {
	switch e.Code {
	case ir.EUsage, ir.EInput, ir.ESkill, ir.EPlan, ir.EModule, ir.ELimit:
		return ExitUsage
	case ir.ERunBusy, ir.EInterrupted:
		return ExitBlocked
	}
	if vm.Blocks(e.Code) {
		return ExitBlocked
	}
	return ExitFailed
}

// PrintFailure prints an error, or all those of a skill that does not compile.
func (c Console) PrintFailure(err error) {
	const most = 20
	build := &runner.BuildError{}
	errors.As(err, &build)
	count := 0
	for _, d := range build.Diagnostics {
		if d.Severity != ir.SeverityError {
			continue
		}
		if count++; count <= most {
			PrintDiagnostic(c.Err, d, build.Sources)
		}
	}
	switch {
	case count == 0:
		PrintError(c.Err, c.withHint(ir.AsError(err, ir.EInternal), ""), build.Sources)
	case count > most:
		c.Err.Printf("and %d more errors\n", count-most)
	}
}

// PrintError prints an error, with its line of source if sources has that.
func PrintError(p *term.Printer, e *ir.Error, sources runner.Sources) {
	PrintDiagnostic(p, ir.Diagnostic{Severity: ir.SeverityError, Code: e.Code, Message: e.Message, Hint: e.Hint, Pos: e.Pos}, sources)
}

// PrintDiagnostic prints a finding, with its line of source if sources has that.
func PrintDiagnostic(p *term.Printer, d ir.Diagnostic, sources runner.Sources) {
	style := term.Yellow
	if d.Severity == ir.SeverityError {
		style = term.Red
	}
	pos, line := sources.Locate(d.Pos)
	if pos.File != "" {
		p.Printf("%s: ", term.Bold.Of(term.OneLine(pos.String())))
	}
	p.Printf("%s %s\n", style.Of(term.OneLine(d.Severity+"["+d.Code+"]:")), Indented(d.Message))
	if strings.TrimSpace(line) != "" {
		printExcerpt(p, line, pos)
	}
	if d.Hint != "" {
		p.Printf("  %s %s\n", term.Cyan.Of("hint:"), Indented(d.Hint))
	}
}

// Indented keeps the later lines of untrusted text from passing for svm's own.
func Indented(text string) string {
	return strings.ReplaceAll(strings.TrimRight(text, "\r\n"), "\n", "\n    ")
}

// printExcerpt shows a line, or the part of a long one around the column.
func printExcerpt(p *term.Printer, line string, pos ir.Pos) {
	const reach = 100
	runes := []rune(strings.ReplaceAll(line, "\t", " "))
	at := min(max(pos.Col-1, 0), len(runes))
	before, after := string(runes[max(at-reach, 0):at]), string(runes[at:min(at+reach, len(runes))])
	if at > reach {
		before = "…" + before
	}
	if at+reach < len(runes) {
		after += "…"
	}
	number := strconv.Itoa(pos.Line)
	p.Printf("  %s %s\n", term.Dim.Of(number+" |"), before+after)
	if pos.Col > 0 {
		gutter, margin := strings.Repeat(" ", len(number)), strings.Repeat(" ", len([]rune(term.Clean(before))))
		p.Printf("  %s %s%s\n", term.Dim.Of(gutter+" |"), margin, term.Red.Of("^"))
	}
}
