package template

import (
	"slices"
	"strconv"
	"strings"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
)

var (
	futureImports = vocab.Pattern(`(?s)^.*(?:^|\n)from __future__ import (?:\([^)]*\))?[^\n]*\n`)
	moduleSyntax  = vocab.Pattern(`(?m)^(import\s*[\w{*"']|export\s)`)
)

// Script returns the bash that runs a program. The source is one fixed word,
// and the values follow it as JSON, from which an added line makes variables.
func Script(language, source string, fields []ir.Field) string {
	var names, pairs []string
	for _, f := range fields {
		names = append(names, plantree.Identifier(f.Name))
	}
	words := anyName().FindAllString(source, -1)
	if slices.Contains(words, "skill_dir") && !slices.Contains(names, "skill_dir") {
		names = append(names, "skill_dir")
	}
	for _, name := range names {
		pairs = append(pairs, strconv.Quote(name)+": "+name)
	}
	command := "python3 -c "
	if language == plantree.Node {
		if strings.HasPrefix(source, "#!") {
			source = "//" + source
		}
		if command = "node -e "; moduleSyntax().MatchString(source) {
			command = "node --input-type=module -e "
		} else if slices.Contains(words, "await") {
			source = "(async () => {" + source + "\n})()"
		}
	}
	switch {
	case len(names) == 0:
		return command + plantree.Escape(shell.Quote(source))
	case language == plantree.Node:
		source = "const {" + strings.Join(names, ", ") + "} = JSON.parse(globalThis.process.argv.pop()); " + source
	default:
		source = prependPython(`globals().update(__import__("json").loads(__import__("sys").argv.pop()))`, source)
	}
	return command + plantree.Escape(shell.Quote(source)) + " ${{ {" + strings.Join(pairs, ", ") + "} }}"
}

// prependPython adds a line as early as Python allows one.
func prependPython(line, source string) string {
	head := futureImports().FindString(source)
	return head + line + "\n" + source[len(head):]
}

// Reserved reports whether a program in the language cannot have a variable of this name.
func Reserved(language, name string) bool {
	if language == plantree.Python {
		return vocab.Among(name, pythonKeywords)
	}
	_, ok := readJavaScript(`"use strict"; let ` + name)
	return !ok
}
