package derive

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block/template"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// What an operator adds to a request, in bytes of prompt, besides its words.
const (
	toolCost  = 150
	paramCost = 15
)

// showing says how a slot's prompt comes to hold the skill's text.
type showing int

const (
	rendered showing = iota // the plan has it, and may mark or replace a fence
	chosen                  // it is the skill's own, picked at run time or handed to a caller
)

const (
	runCues   cues = "|run|runs|execute|"
	writeCues cues = "|write|create|save|generate|"
	fillCues  cues = "|template|format|report|output|respond|reply|present|fill|"
	// fixedCues say that all but the holes is meant word for word.
	fixedCues cues = "|template|fill|exactly|exact|verbatim|"
	// partCues say that a fence is only part of a file, or only one way to fill it.
	partCues cues = "|add|append|update|insert|merge|extend|example|e g|like|similar|such as|adapt|adjust|customize|customise|"
)

// offerTemplates makes operators of the programs and texts among blocks, where
// calling one is cheaper than writing it out.
func (d *deriver) offerTemplates(blocks []int, how showing) {
	for _, i := range blocks {
		b := d.blocks[i]
		if b.Kind != skill.Fence || b.Quoted || len(d.commands[i]) > 0 || len(d.plan.Operators) >= maxOperators || d.isSetup(b.Section) {
			continue
		}
		var lead phrase
		if i > 0 && d.blocks[i-1].Section == b.Section {
			lead = d.prose[i-1]
		}
		if lead.has(negationCues) || d.title(b.Section).has(negationCues) {
			continue
		}
		if language := template.Language(b.Lang); language != "" {
			d.offerProgram(i, language, lead, how)
		} else {
			d.offerText(i, lead, how)
		}
	}
}

func (d *deriver) offerProgram(block int, language string, lead phrase, how showing) {
	b := d.blocks[block]
	lifted := template.LiftProgram(language, b.Content, d.hasModule)
	if lifted == nil || scriptRunner(d.fileFor(block, lead)) != "" {
		return // it is to be a file's content
	}
	meant := lifted.Marked || lead.has(runCues)
	// With nothing to supply and no order to run it, it only shows how a library is used.
	if !meant && !slices.ContainsFunc(lifted.Params, func(f ir.Field) bool { return f.Type.Default == nil }) {
		return
	}
	op := &plantree.Operator{Language: language, Run: plantree.Text{Src: template.Script(language, lifted.Body, lifted.Params)}}
	// A reader who may have to adapt a program must see it.
	hide := meant && how == rendered && !lead.has(partCues) && !d.title(b.Section).has("|example|examples|")
	d.offerLifted(block, op, lifted, cmp.Or(nameFrom(d.Sections[b.Section].Title), language), "Runs the code", how, hide)
}

// isMenuOfPrograms reports whether most of the skill's programs are written to be filled in and run.
func (d *deriver) isMenuOfPrograms() bool {
	balance := 0
	for _, b := range d.blocks {
		if language := template.Language(b.Lang); language == "" {
			continue
		} else if lifted := template.LiftProgram(language, b.Content, d.hasModule); lifted != nil && lifted.Marked {
			balance++
		} else {
			balance--
		}
	}
	return balance > 0
}

// hasModule reports whether the skill has a file or folder that an import may mean.
func (d *deriver) hasModule(module string) bool {
	module, _, _ = strings.Cut(module, "/")
	return slices.ContainsFunc(d.Files, func(f ir.File) bool {
		return scriptRunner(f.Path) != "" && slices.Contains(strings.Split(strings.TrimSuffix(f.Path, path.Ext(f.Path)), "/"), module)
	})
}

func (d *deriver) offerText(block int, lead phrase, how showing) {
	b := d.blocks[block]
	file := d.fileFor(block, lead)
	format, ok := template.Format(b.Lang, file)
	if !ok || lead.has(partCues) || file == "" && (format == plantree.FormatJSON || format == plantree.FormatYAML || !(lead+d.title(b.Section)).has(fillCues)) {
		return
	}
	if file == "" {
		format = ""
	}
	lifted := template.LiftText(format, file, b.Content)
	// Prose without holes is a sample of what to write. Settings are meant as they stand.
	if lifted == nil || !lifted.Marked && format != plantree.FormatJSON && format != plantree.FormatYAML {
		return
	}
	if file == "" && !lifted.Form && !(lead + d.title(b.Section)).has(fixedCues) {
		return
	}
	op := &plantree.Operator{Language: plantree.PlainText, Write: plantree.Text{Src: lifted.Path}, Format: format}
	if file == "" {
		d.offerLifted(block, op, lifted, "fill_"+cmp.Or(nameFrom(d.Sections[b.Section].Title), "text"), "Gives, as {{output}}, the text", how, false)
	} else {
		d.offerLifted(block, op, lifted, "write_"+path.Base(file), "Writes "+file+" from the text", how, false)
	}
}

// fileFor returns the one file that the sentence before a fence says to write.
// A name without its folder is no use if the sentence names a folder too.
func (d *deriver) fileFor(block int, lead phrase) string {
	if !lead.has(writeCues) {
		return ""
	}
	var files []string
	for _, span := range d.blocks[block-1].Spans {
		if strings.ContainsAny(span.Code, "./") {
			files = append(files, span.Code)
		}
	}
	if len(files) != 1 || path.Ext(files[0]) == "" || strings.ContainsAny(files[0], "$*~|\n") || path.IsAbs(files[0]) || strings.Contains(files[0], "..") ||
		folderName().MatchString(files[0]) || !strings.Contains(files[0], "/") && lead.has("|directory|folder|") {
		return ""
	}
	return files[0]
}

// offerLifted completes an operator and adds it, if it saves more than it costs.
// Its definition is paid for in a request. A call spares the next request the
// body, and hiding the fence spares it a second time.
func (d *deriver) offerLifted(block int, op *plantree.Operator, lifted *template.Lifted, name, does string, how showing, hide bool) {
	if d.lifts++; d.lifts > maxRuns {
		return
	}
	b := d.blocks[block]
	name = identifier(name)
	op.Description = does + " marked with its name."
	if how == chosen {
		op.Beside = d.ownLine(b.Content)
		op.Description = does + " that has: " + op.Beside
	}
	cost, saving := toolCost+len(name)+len(op.Description), lifted.Fixed
	for _, f := range lifted.Params {
		cost += paramCost + len(f.Name) + len(f.Type.Default)
	}
	if hide {
		saving *= 2
	}
	if saving <= cost || how == chosen && op.Beside == "" {
		return
	}
	op.Name, op.Params, op.Body = d.newName(name), lifted.Params, plantree.Text{Src: lifted.Body}
	op.From, op.Source = quotation(b.Content), b.Pos
	d.plan.Operators, d.offered[op.Name] = append(d.plan.Operators, op), block
	if hide {
		d.stands[block] = "→ " + op.Name + " (for its source, give the guide tool " + d.Sections[b.Section].ID + ")"
	} else if how == rendered {
		d.marks[block] = "[" + op.Name + "]"
	}
}

// ownLine returns the shortest telling line of a fence that SKILL.md has only once, and that a prompt shows unchanged.
func (d *deriver) ownLine(fence string) (best string) {
	const shortest, longest = 16, 80
	all := d.File(skill.MainFile).Data
	for line := range strings.Lines(fence) {
		line = strings.TrimSpace(line)
		if len(line) >= shortest && len(line) <= longest && (best == "" || len(line) < len(best)) && !strings.ContainsAny(line, "$/") && bytes.Count(all, []byte(line)) == 1 {
			best = line
		}
	}
	return best
}
