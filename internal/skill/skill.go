// Package skill reads a skill: its files, its frontmatter, and the blocks,
// sections and commands of its Markdown.
//
// [Load] reads a folder and [Parse] reads files that are already in memory.
// Neither runs anything.
package skill

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/svm/svm/ir"
)

// MainFile is the name of a skill's main file in [Skill.Files], however it is spelled on disk.
const MainFile = "SKILL.md"

// CallsFolder is where a module keeps the files of the skills that it calls.
const CallsFolder = ".calls/"

// Limits on a skill.
const (
	maxFiles       = 10_000    // files and folders
	maxDepth       = 32        // folders within folders
	maxFileSize    = 32 << 20  // bytes in one file
	maxTotalSize   = 128 << 20 // bytes in all files
	maxMarkdown    = 2 << 20   // bytes in one Markdown file
	maxAllMarkdown = 16 << 20  // bytes of Markdown that are divided into sections
	maxFrontmatter = 64 << 10  // bytes
	maxNesting     = 256       // lists and quotations within each other
	maxRepeats     = 50        // diagnostics with one code
)

// Codes of the reader's diagnostics.
const (
	codeFrontmatter = "W_FRONTMATTER"
	codeFileName    = "W_FILE_NAME"
	codeNotPacked   = "W_NOT_PACKED"
	codeUnread      = "W_MARKDOWN_UNREAD"
	codeOpenFence   = "W_OPEN_FENCE"
	codeReference   = "W_BROKEN_REFERENCE"
	codeExample     = "W_CONTEXT_EXAMPLE"
)

// Skill is a skill that has been read.
type Skill struct {
	Name        string
	Description string
	// Files are sorted by path. Markdown is UTF-8 with LF line ends.
	Files        []ir.File
	AllowedTools []string
	Needs        ir.Needs // what the frontmatter requires
	Arguments    []string // names that the frontmatter gives to the positional arguments
	ArgumentHint string

	// Sections, Blocks and Commands are in reading order, those of SKILL.md first.
	Sections    []ir.Section
	Blocks      []Block
	Commands    []Command
	Diagnostics []ir.Diagnostic

	parents  []int          // of each section
	reported map[string]int // diagnostics by code
}

// File returns the file at path, or nil.
func (s *Skill) File(path string) *ir.File {
	i, ok := slices.BinarySearchFunc(s.Files, path, func(f ir.File, path string) int { return cmp.Compare(f.Path, path) })
	if !ok {
		return nil
	}
	return &s.Files[i]
}

// Parse reads a skill from its files, which it does not change. The folder's
// name stands in for a name that the frontmatter lacks.
func Parse(folderName string, files []ir.File) (*Skill, error) {
	s := &Skill{Files: slices.Clone(files)}
	if err := s.arrangeFiles(); err != nil {
		return nil, err
	}
	if err := s.readMain(folderName); err != nil {
		return nil, err
	}
	budget := maxAllMarkdown
	for i := range s.Files {
		if f := &s.Files[i]; f.Path != MainFile && isMarkdown(f.Path) {
			budget -= len(f.Data)
			s.readFurther(f, budget >= 0)
		}
	}
	s.linkSections()
	s.findCommands()
	s.checkReferences()
	return s, nil
}

// arrangeFiles checks the paths, gives the main file its proper name and sorts.
func (s *Skill) arrangeFiles() error {
	byPath := func(a, b ir.File) int { return cmp.Compare(a.Path, b.Path) }
	slices.SortFunc(s.Files, byPath)
	for i, f := range s.Files {
		if !fs.ValidPath(f.Path) || f.Path == "." || i > 0 && f.Path == s.Files[i-1].Path {
			return ir.Errorf(ir.ESkill, "%q is not a distinct path inside the skill's folder", f.Path)
		}
	}
	// Capitals sort first, so the proper spelling wins if there are several.
	main := slices.IndexFunc(s.Files, func(f ir.File) bool { return isMain(f.Path) })
	if main < 0 {
		return ir.Errorf(ir.ESkill, "the skill has no %s", MainFile)
	}
	if name := s.Files[main].Path; name != MainFile {
		s.warn(codeFileName, ir.Pos{File: name}, "rename it: other tools look only for "+MainFile, "%s is read as %s", name, MainFile)
		s.Files[main].Path = MainFile
		slices.SortFunc(s.Files, byPath)
	}
	return nil
}

func (s *Skill) readMain(folderName string) error {
	f := s.File(MainFile)
	text, err := decode(f)
	if err != nil {
		return err
	}
	if text = plainSpaces(text); strings.TrimSpace(text) == "" {
		return ir.Errorf(ir.ESkill, "the file is empty").At(ir.Pos{File: MainFile}).Hintf("write the skill's instructions in it")
	}
	if err := checkSize(MainFile, text); err != nil {
		return err
	}
	f.Data = []byte(text)
	body, err := s.readFrontmatter(text)
	if err != nil {
		return err
	}
	if err := s.readMarkdown(f, text, body); err != nil {
		return err
	}
	s.Name = cmp.Or(s.Name, folderName)
	if i := slices.IndexFunc(s.Blocks, func(b Block) bool { return b.Kind == Paragraph }); i >= 0 && s.Description == "" {
		s.Description = strings.Join(strings.Fields(s.Blocks[i].Content), " ")
	}
	return nil
}

// readFurther reads a Markdown file other than the main one. A fault in it
// does not stop the skill, since the file is packed all the same.
func (s *Skill) readFurther(f *ir.File, affordable bool) {
	text, err := decode(f)
	if err == nil {
		f.Data = []byte(text)
		err = checkSize(f.Path, text)
	}
	if err == nil && !affordable {
		err = ir.Errorf(ir.ELimit, "the skill has more than %s of Markdown", size(maxAllMarkdown)).At(ir.Pos{File: f.Path})
	}
	if err == nil {
		err = s.readMarkdown(f, text, plainFrontmatterEnd(text))
	}
	if err != nil {
		s.warn(codeUnread, err.Pos, err.Hint, "packed, but not divided into sections: %s", err.Message)
	}
}

func (s *Skill) warn(code string, pos ir.Pos, hint, format string, args ...any) {
	s.report(ir.Diagnostic{Severity: ir.SeverityWarning, Code: code, Pos: pos, Hint: hint, Message: fmt.Sprintf(format, args...)})
}

func (s *Skill) report(d ir.Diagnostic) {
	if s.reported == nil {
		s.reported = map[string]int{}
	}
	s.reported[d.Code]++
	switch n := s.reported[d.Code]; {
	case n == maxRepeats:
		d.Message += " (further remarks of this kind are left out)"
	case n > maxRepeats:
		return
	}
	s.Diagnostics = append(s.Diagnostics, d)
}

func isMain(name string) bool { return len(name) == len(MainFile) && strings.EqualFold(name, MainFile) }

func isMarkdown(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".md" || ext == ".markdown" || ext == ".mdx"
}

func size(bytes int) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d KiB", bytes>>10)
	}
	return fmt.Sprintf("%d MiB", bytes>>20)
}
