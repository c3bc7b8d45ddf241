package block

import (
	"bytes"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/svm/svm/internal/shell"
)

// HeadSize is how much of a file a block looks at to tell its layout.
const HeadSize = 2048

const maxFiles = 8

// Observe fills in Files with the start of each text file in the working folder
// that a successful script named, so that a block can guard a layout that the
// model took on trust. Call it as soon as the run has ended.
func (t *Trace) Observe() {
	root, err := os.OpenRoot(t.Cwd)
	if err != nil {
		return
	}
	defer root.Close()
	t.Files = map[string]string{}
	for _, name := range t.named() {
		// Links are left alone, since grants and never rules judge where they lead.
		info, err := root.Lstat(name)
		if err != nil || !info.Mode().IsRegular() || len(t.Files) == maxFiles {
			continue
		}
		file, err := root.Open(name)
		if err != nil {
			continue
		}
		head, err := io.ReadAll(io.LimitReader(file, HeadSize))
		file.Close()
		whole := head[:bytes.LastIndexByte(head, '\n')+1] // the cut may fall within a character
		if err == nil && utf8.Valid(whole) && bytes.IndexByte(head, 0) < 0 && Secret(string(head)) == "" {
			t.Files[name] = strings.ToValidUTF8(string(head), "")
		}
	}
}

// named returns the words of successful scripts that could be files in the working folder, none of them hidden.
func (t *Trace) named() []string {
	names := map[string]bool{}
	for _, x := range t.Calls {
		info, err := shell.Analyse(x.script())
		if err != nil || !x.Result.OK {
			continue
		}
		words := info.Paths
		for _, argv := range info.Commands {
			for _, word := range argv[1:] {
				words = append(words, word.Text)
			}
		}
		for _, code := range info.Code {
			words = append(words, strings.FieldsFunc(code.Source, func(r rune) bool { return r == '"' || r == '\'' })...)
		}
		for _, word := range words {
			word = strings.TrimPrefix(strings.TrimPrefix(word, t.Cwd+"/"), "./")
			if filepath.IsLocal(word) && !strings.Contains("/"+word, "/.") && !strings.ContainsAny(word, "\n\x00") {
				names[word] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// script returns what an sh call or an operator ran, to be read and not run.
func (x Exchange) script() string {
	if x.Tool == "sh" {
		return x.Display().Arg("script")
	}
	return x.Script
}
