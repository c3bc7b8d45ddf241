package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/planedit"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
)

// call returns the steps that do what the slot's tool would do for a step of a block.
func (n *inliner) call(step *plantree.Step) ([]*plantree.Step, error) {
	switch step.Kind {
	case ir.Fetch:
		step.Retry = nil // there is no tool behind it that tries again
	case ir.Read:
		if own := strings.TrimPrefix(step.Main.Src, "./"); n.Program.File(own) != nil {
			step.Fallback = []*plantree.Step{{Kind: ir.Read, ID: step.ID + "_own", Main: src("${{ skill_dir }}/" + own)}}
		}
	case ir.Tool:
		name := strings.TrimPrefix(step.Main.Src, block.Server+".")
		if name == "edit" {
			return edit(step), nil
		}
		i := slices.IndexFunc(n.Operators, func(op *plantree.Operator) bool { return op.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("the plan has no operator %s", name)
		}
		return operate(step, n.Operators[i]), nil
	}
	return []*plantree.Step{step}, nil
}

func argument(step *plantree.Step, name string) string {
	if i := slices.IndexFunc(step.Args, func(b plantree.Binding) bool { return b.Name == name }); i >= 0 {
		return step.Args[i].Value.Src
	}
	return ""
}

func edit(step *plantree.Step) []*plantree.Step {
	path, file, texts := src("${{ "+argument(step, "path")+" }}"), step.ID+"_file", step.ID+"_texts"
	old, replacement := "("+argument(step, "old")+")", "("+argument(step, "new")+")"
	crlf := fmt.Sprintf(`"\r" not in %s + %s and 0 < %[3]s.text.count("\n") and %[3]s.text.count("\n") == %[3]s.text.count("\r\n")`, old, replacement, file)
	return []*plantree.Step{
		{Kind: ir.Read, ID: file, Main: path},
		set(texts, fmt.Sprintf(`[t.replace("\n", "\r\n") if %s else t for t in [%s, %s]]`, crlf, old, replacement)),
		check(step.ID+"_once", fmt.Sprintf("%s[0] and %s.text.count(%[1]s[0]) == 1", texts, file), "the text to replace does not occur exactly once"),
		{Kind: ir.Write, ID: step.ID, Main: path, Text: src(fmt.Sprintf("${{ %s.text.replace(%s[0], %[2]s[1]) }}", file, texts))},
	}
}

// operate returns the steps that check an operator's arguments and do its work.
func operate(step *plantree.Step, op *plantree.Operator) (steps []*plantree.Step) {
	names := map[string]string{}
	for _, param := range op.Params {
		name := plantree.Identifier(param.Name)
		names[name] = step.ID + "_arg_" + name
		value := argument(step, param.Name)
		if value == "" {
			steps = append(steps, set(names[name], literal(param.Type.Default)))
		} else {
			steps = append(steps, typed(names[name], "("+value+")", param.Type, param.Name)...)
		}
		if last := steps[len(steps)-1]; allowsDash(param.Type) {
			last.Main.Src = "flags(" + last.Main.Src + ")"
		}
	}
	work := &plantree.Step{Kind: ir.Run, ID: step.ID, Main: op.Run, From: op.From, Source: op.Source, Needs: op.Needs}
	switch {
	case op.Write.Src != "":
		work.Kind, work.Main, work.Text, work.Format = ir.Write, op.Write, op.Body, op.Format
	case op.Language == plantree.PlainText:
		work.Kind, work.Main = ir.Set, src(output(textOf(op.Body)))
	}
	planedit.Expressions(work, func(expr string) string {
		return planedit.Rename(expr, func(name string) string { return cmp.Or(names[name], name) })
	})
	if steps = append(steps, work); work.Kind == ir.Write {
		work.ID += "_write"
		steps = append(steps, set(step.ID, output(`""`)))
	}
	return steps
}

func output(text string) string { return `{"stdout": ` + text + `, "stderr": "", "code": 0}` }

// changes reports whether a model that takes over must be told of a step.
func changes(step *plantree.Step) bool {
	if step.Kind != ir.Run {
		return step.Kind == ir.Write || step.Kind == ir.Fetch
	}
	script, _, err := shell.BindText(step.Main)
	if err != nil {
		return true
	}
	info, err := shell.Analyse(script)
	return err != nil || !info.ReadOnly || info.ChangesState
}
